"""What one loaded API has on Python's side: its connections and its callbacks."""

from __future__ import annotations

import sys
from _thread import allocate_lock
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from . import _core
from ._errors import ToolspanError
from ._fork import PerProcess
from ._request import Proposal
from ._types import AuditRecord, Failure, LogEntry
from ._warn import warn_of_log

if TYPE_CHECKING:
    from logging import Logger
    from pathlib import Path

    from ._clients import Clients
    from ._upload import Upload

Body: TypeAlias = "bytes | Upload | None"
Context: TypeAlias = Mapping[str, Any]
Approver: TypeAlias = Callable[[Proposal, Context], bool | Awaitable[bool | None] | None]
OnAudit: TypeAlias = Callable[[AuditRecord], object]
OnRefreshToken: TypeAlias = Callable[[str, Context], object]
Resolver: TypeAlias = Callable[[str], str | Awaitable[str | None] | None]


class Response(NamedTuple):
    """An answer, as far as it arrived."""

    status: int | None = None
    headers: Sequence[tuple[bytes, bytes]] = ()
    body: bytes = b""
    failure: tuple[Failure, str] | None = None
    """Why it ended early."""
    peer: str | None = None
    """The address that answered."""
    spooled: int | None = None
    """The body's length, if it went to a file."""


_INFO = 20


class Host:
    OPTIONS = ("client", "approver", "on_audit", "before_write", "on_refresh_token")
    logs_calls = False

    def __init__(self, options: Mapping[str, Any], folder: Path | None = None) -> None:
        self.folder = folder
        """Set for a catalog: what its `file:` references start from."""
        self.resolver: Resolver | None = _callback(options, "resolver")
        self.approver: Approver | None = _callback(options, "approver")
        self.on_refresh_token: OnRefreshToken | None = _callback(options, "on_refresh_token")
        self.on_audit: OnAudit | None = _callback(options, "on_audit")
        self.before_write: OnAudit | None = _callback(options, "before_write")
        is_audited = self.on_audit is not None or self.before_write is not None
        self.audit = _core.new_audit() if is_audited else None
        self._settings = options.get("client"), options.get("verify_ssl"), options.get("client_cert")
        self.has_background_work = False
        self._clients: Clients | None = None
        self._lock = PerProcess(allocate_lock)
        client, verify_ssl, client_cert = self._settings
        # A mistake in one of them should show now, and not at the first call.
        if client is not None or client_cert is not None or not isinstance(verify_ssl, bool | None):
            self.clients()

    def clients(self) -> Clients:
        """The HTTP library is imported only once something is to be sent."""
        if self._clients:
            return self._clients
        with self._lock.get():
            if self._clients is None:
                from ._clients import Clients

                self._clients = Clients(*self._settings)
            return self._clients

    @property
    def has_async_client(self) -> bool:
        """The caller's own, which only its event loop can use."""
        return hasattr(self._settings[0], "aclose")

    def close(self) -> None:
        if self.audit and (flushing := _core.flush_audit(self.audit)):
            from ._driver import drive, steps

            drive(steps(flushing, self, {}))
        if self.has_background_work:
            from ._background import finish

            finish(self)
        if self._clients:
            self._clients.close()

    async def aclose(self) -> None:
        if self.audit and (flushing := _core.flush_audit(self.audit)):
            from ._driver import adrive, steps

            await adrive(steps(flushing, self, {}))
        if self.has_background_work:
            from ._background import afinish

            await afinish(self)
        if self._clients:
            await self._clients.aclose()


def _callback(options: Mapping[str, Any], name: str) -> Any:
    if options.get(name) is not None and not callable(options[name]):
        raise ToolspanError(f"The option `{name}` must be a function", "invalid_option")
    return options.get(name)


@cache
def _logger() -> Logger:
    import logging

    return logging.getLogger("toolspan")


def wants_log() -> bool:
    """Nobody can be listening in a program that has not imported `logging`."""
    return "logging" in sys.modules and _logger().isEnabledFor(_INFO)


def log(entry: LogEntry) -> None:
    line = "%s %s -> %s in %.0f ms (attempt %d) headers=%s body=%d bytes %r%s"
    facts = entry.method, entry.url, entry.status or "no answer", entry.seconds * 1000, entry.attempt
    details = entry.headers, entry.size, entry.preview, f" error={entry.error!r}" if entry.error else ""
    try:
        _logger().info(line, *facts, *details, extra={"exchange": entry})
    except Exception as error:
        warn_of_log(error)
