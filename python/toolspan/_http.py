"""One exchange over httpx2: sent once, with no redirect or cookie, and read up to a limit and a deadline."""

from __future__ import annotations

import asyncio
import logging
import ssl
import time
from contextvars import ContextVar
from typing import Any

import httpx2

from ._deadline import deadline, hold_to_deadline, time_left
from ._host import Reply
from ._types import Failure

_FAULTS = (httpx2.HTTPError, httpx2.InvalidURL, OSError)
_ANYWHERE = (b"accept", b"accept-encoding", b"user-agent")
_CONNECT_SECONDS = 10.0
"""As in Node. A connection that fails is tried again, so it should not use up all the time."""

_masked_url: ContextVar[str | None] = ContextVar("masked_url", default=None)


def _mask_url(record: logging.LogRecord) -> bool:
    """httpx2 logs each URL, key and all."""
    if (masked := _masked_url.get()) is not None and isinstance(record.args, tuple):
        record.args = tuple(masked if isinstance(part, httpx2.URL) else part for part in record.args)
    return True


def _drop_details(record: logging.LogRecord) -> bool:
    """The layers below it log headers, after the name of the event."""
    if _masked_url.get() is not None:
        record.msg, record.args = str(record.msg).partition(" ")[0], ()
    return True


logging.getLogger("httpx2").addFilter(_mask_url)
for _layer in ("http11", "http2", "proxy", "socks"):
    logging.getLogger(f"httpcore2.{_layer}").addFilter(_drop_details)
for _layer in ("hpack", "table"):
    logging.getLogger(f"hpack.{_layer}").addFilter(_drop_details)


class _Exchange:
    """Gathers what arrives, and turns a fault of the network into part of the reply."""

    def __init__(self, outgoing: dict[str, Any], body: bytes | None) -> None:
        self.outgoing, self.body = outgoing, body
        self.request: httpx2.Request | None = None
        self.response: httpx2.Response | None = None
        self.chunks: list[bytes] = []
        self.room: int = outgoing["limit"]
        self.failure: tuple[Failure, str] | None = None

    def arguments(self, client: httpx2.Client | httpx2.AsyncClient, **extensions: object) -> dict[str, Any]:
        """The request is built apart from the client, so the client's cookies stay out of it."""
        request, is_home = self.outgoing["request"], self.outgoing["home"]
        headers = {}
        for name, value in client.headers.raw:
            if is_home or name.lower() in _ANYWHERE:
                headers[name.lower()] = name, value
        for name, value in request["headers"]:
            headers[name.lower().encode()] = name.encode(), value.encode()
        seconds = self.outgoing["timeout"]
        timeouts = {
            "connect": min(seconds, _CONNECT_SECONDS),
            "read": seconds,
            "write": seconds,
            "pool": seconds,
        }
        self.request = httpx2.Request(
            request["method"],
            request["url"],
            headers=list(headers.values()),
            content=self.body,
            extensions={"timeout": timeouts, **extensions},
        )
        # A call's own credential must not be overwritten by the client's.
        uses_client_auth = is_home and b"authorization" not in headers
        auth = httpx2.USE_CLIENT_DEFAULT if uses_client_auth else None
        return {"request": self.request, "stream": True, "follow_redirects": False, "auth": auth}

    def is_full_after(self, chunk: bytes) -> bool:
        self.chunks.append(chunk)
        self.room -= len(chunk)
        return self.room < 0

    def __enter__(self) -> _Exchange:
        self._token = _masked_url.set(self.outgoing["masked"])
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> bool:
        _masked_url.reset(self._token)
        if isinstance(error, _FAULTS):
            self.failure = (
                _classify(error) if self.request else "refused",
                str(error) or type(error).__name__,
            )
        return isinstance(error, _FAULTS)

    def reply(self) -> Reply:
        if self.response is None:
            return None, [], b"", self.failure
        return self.response.status_code, self.response.headers.raw, b"".join(self.chunks), self.failure


def _classify(error: BaseException) -> Failure:
    if isinstance(error, httpx2.ConnectError):
        cause: BaseException | None = error
        while cause and not isinstance(cause, ssl.SSLCertVerificationError):
            cause = cause.__cause__ or cause.__context__
        return "tls" if cause else "connect"
    if isinstance(error, httpx2.ProxyError | httpx2.ConnectTimeout | httpx2.PoolTimeout):
        return "connect"
    if isinstance(error, httpx2.TimeoutException | TimeoutError):
        return "timeout"
    return (
        "refused" if isinstance(error, httpx2.LocalProtocolError | httpx2.UnsupportedProtocol) else "broken"
    )


def send(client: httpx2.Client, outgoing: dict[str, Any], body: bytes | None) -> Reply:
    token = deadline.set(time.monotonic() + outgoing["timeout"])
    try:
        with _Exchange(outgoing, body) as exchange:
            response = exchange.response = client.send(**exchange.arguments(client, trace=hold_to_deadline))
            try:
                for chunk in response.iter_bytes():
                    if exchange.is_full_after(chunk):
                        break
                    # For transports with no socket, and connections that the caller's own code opened.
                    time_left()
            finally:
                response.close()
    finally:
        deadline.reset(token)
    return exchange.reply()


async def asend(client: httpx2.AsyncClient, outgoing: dict[str, Any], body: bytes | None) -> Reply:
    with _Exchange(outgoing, body) as exchange:
        async with asyncio.timeout(outgoing["timeout"]):
            response = exchange.response = await client.send(**exchange.arguments(client))
            try:
                async for chunk in response.aiter_bytes():
                    if exchange.is_full_after(chunk):
                        break
            finally:
                await response.aclose()
    return exchange.reply()
