"""Keeps the HTTP library's own log from showing a secret, and from breaking off one of our exchanges."""

from __future__ import annotations

import logging
from contextvars import ContextVar

import httpx2

from ._warn import warn_of_log

masked_url: ContextVar[str | None] = ContextVar("masked_url", default=None)
"""Set while one of our requests is under way."""

_LOGGERS = (
    "httpx2",
    *(f"httpcore2.{layer}" for layer in ("connection", "http11", "http2", "proxy", "socks")),
    "hpack.hpack",
    "hpack.table",
)


def _mask(record: logging.LogRecord, masked: str) -> None:
    if record.name == "httpx2":
        # It logs each URL, key and all.
        if isinstance(record.args, tuple):
            record.args = tuple(masked if isinstance(part, httpx2.URL) else part for part in record.args)
    elif record.name != "httpcore2.connection":
        # The layers below it log headers, after the name of the event.
        record.msg, record.args = str(record.msg).partition(" ")[0], ()


def _intercept(record: logging.LogRecord) -> bool:
    """Hands the record on from here, where a handler's exception cannot lose the answer that has come."""
    if (masked := masked_url.get()) is None:
        return True
    _mask(record, masked)
    token = masked_url.set(None)
    try:
        logging.getLogger(record.name).handle(record)
    except Exception as error:
        warn_of_log(error)
    finally:
        masked_url.reset(token)
    return False


for _name in _LOGGERS:
    logging.getLogger(_name).filters.insert(0, _intercept)
