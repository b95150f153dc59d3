"""One exchange over httpx2: sent once, with no redirect or cookie, and read up to a limit and a deadline."""

from __future__ import annotations

import asyncio
import logging
import socket
import ssl
import threading
import time
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

import httpx2

from ._host import Reply
from ._types import Failure

_FAULTS = (httpx2.HTTPError, httpx2.InvalidURL, OSError)
_ANYWHERE = (b"accept", b"accept-encoding", b"user-agent")

_masked_url: ContextVar[str | None] = ContextVar("masked_url", default=None)


def _hide_secrets(record: logging.LogRecord) -> bool:
    """httpx2 logs each URL, key and all, and httpcore2 each response's headers."""
    if (masked := _masked_url.get()) is not None:
        if isinstance(record.args, tuple) and record.args:
            record.args = tuple(masked if isinstance(part, httpx2.URL) else part for part in record.args)
        else:
            record.msg = str(record.msg).partition(" ")[0]
    return True


for _logger in ("httpx2", "httpcore2.http11", "httpcore2.http2", "httpcore2.proxy"):
    logging.getLogger(_logger).addFilter(_hide_secrets)


class _Remaining(dict[str, float]):
    """httpx2's timeouts are per step. This gives each step what is left of the whole."""

    def __init__(self, seconds: float) -> None:
        super().__init__(connect=seconds, read=seconds, write=seconds, pool=seconds)
        self.deadline = time.monotonic() + seconds

    def get(self, *_: object) -> float:  # type: ignore[override]
        return max(self.deadline - time.monotonic(), 0.001)


class _Exchange:
    """Gathers what arrives, and turns a fault of the network into part of the reply."""

    def __init__(self, outgoing: dict[str, Any], body: bytes | None) -> None:
        self.outgoing, self.body = outgoing, body
        self.timeouts = _Remaining(outgoing["timeout"])
        self.request: httpx2.Request | None = None
        self.response: httpx2.Response | None = None
        self.chunks: list[bytes] = []
        self.room: int = outgoing["limit"]
        self.failure: tuple[Failure, str] | None = None

    def arguments(self, client: httpx2.Client | httpx2.AsyncClient) -> dict[str, Any]:
        """The request is built apart from the client, so the client's cookies stay out of it."""
        request, is_home = self.outgoing["request"], self.outgoing["home"]
        headers = {
            name.lower(): (name, value)
            for name, value in client.headers.raw
            if is_home or name.lower() in _ANYWHERE
        }
        headers |= {
            name.lower().encode(): (name.encode(), value.encode()) for name, value in request["headers"]
        }
        self.request = httpx2.Request(
            request["method"],
            request["url"],
            headers=list(headers.values()),
            content=self.body,
            extensions={"timeout": self.timeouts},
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
            self.failure = self.failure or (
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
    if isinstance(error, httpx2.ProxyError):
        return "connect"
    if isinstance(error, httpx2.TimeoutException | TimeoutError):
        return "timeout"
    return (
        "refused" if isinstance(error, httpx2.LocalProtocolError | httpx2.UnsupportedProtocol) else "broken"
    )


def send(client: httpx2.Client, outgoing: dict[str, Any], body: bytes | None) -> Reply:
    with _Exchange(outgoing, body) as exchange:
        response = exchange.response = client.send(**exchange.arguments(client))
        watchdog = None
        try:
            for chunk in response.iter_bytes():
                if exchange.is_full_after(chunk):
                    break
                if time.monotonic() > exchange.timeouts.deadline:
                    raise TimeoutError
                watchdog = watchdog or _watch(exchange, response)
        finally:
            if watchdog:
                watchdog.cancel()
            response.close()
    return exchange.reply()


def _watch(exchange: _Exchange, response: httpx2.Response) -> threading.Timer | None:
    """Each further read of a body would get the whole timeout anew, so the socket is shut at the deadline."""
    stream = response.extensions.get("network_stream")
    if stream is None or response.http_version == "HTTP/2":
        return None
    if response.headers.get("content-length") == str(response.num_bytes_downloaded):
        return None

    def interrupt() -> None:
        exchange.failure = "timeout", ""
        with suppress(OSError):
            socket.socket.shutdown(stream.get_extra_info("socket"), socket.SHUT_RDWR)

    watchdog = threading.Timer(exchange.timeouts.get(), interrupt)
    watchdog.daemon = True
    watchdog.start()
    return watchdog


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
