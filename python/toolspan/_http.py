"""One exchange over httpx2: sent once, with no redirect or cookie, and read up to a limit and a deadline."""

from __future__ import annotations

import asyncio
import socket
import ssl
from collections.abc import AsyncIterable, Callable, Iterable
from typing import Any

import httpx2

from ._addresses import PrivateAddressError, PublicOnly, peer_of
from ._compression import check_decoded
from ._deadline import Deadline, deadline, hold_to_deadline, time_left
from ._host import Body, Response
from ._http_log import masked_url
from ._pools import AnyClient
from ._spool import Spool, SpoolError
from ._types import Failure

_FAULTS = (httpx2.HTTPError, httpx2.InvalidURL, OSError, PrivateAddressError, SpoolError)
_ANYWHERE = (b"accept", b"accept-encoding", b"user-agent")
_LIBRARY_AGENT = b"python-httpx"
_CONNECT_SECONDS = 10.0
"""As in Node. A connection that fails is tried again, so it should not use up all the time."""


class _Exchange:
    """Gathers what arrives, and turns a fault of the network into part of the reply."""

    def __init__(self, client: AnyClient, outgoing: dict[str, Any], body: Body) -> None:
        self.client, self.outgoing, self.body = client, outgoing, body
        self.request: httpx2.Request | None = None
        self.response: httpx2.Response | None = None
        self.peer: str | None = None
        self.chunks: list[bytes] = []
        self.room: int = outgoing["limit"]
        self.failure: tuple[Failure, str] | None = None
        self.deadline = Deadline(outgoing["timeout"], outgoing["stride"])
        self.spool: Spool | None = None
        """Set once the answer has turned out to be one that it takes."""

    def arguments(self) -> dict[str, Any]:
        """The request is built apart from the client, so the client's cookies stay out of it."""
        request, is_api_origin = self.outgoing["request"], self.outgoing["is_api_origin"]
        headers = {b"user-agent": (b"User-Agent", self.outgoing["user_agent"].encode())}
        for name, value in self.client.headers.raw:
            key = name.lower()
            if key == b"user-agent" and value.startswith(_LIBRARY_AGENT):
                continue
            if is_api_origin or key in _ANYWHERE:
                headers[key] = name, value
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
            content=self._content(),
            extensions={"timeout": timeouts},
        )
        if trace := self._trace(self.request.url):
            self.request.extensions["trace"] = trace
        # A call's own credential must not be overwritten by the client's.
        uses_client_auth = is_api_origin and b"authorization" not in headers
        auth = httpx2.USE_CLIENT_DEFAULT if uses_client_auth else None
        return {"request": self.request, "stream": True, "follow_redirects": False, "auth": auth}

    def _content(self) -> bytes | Iterable[bytes] | AsyncIterable[bytes] | None:
        if self.body is None or isinstance(self.body, bytes):
            return self.body
        from ._upload import AsyncContent, Content

        kind = AsyncContent if isinstance(self.client, httpx2.AsyncClient) else Content
        return kind(self.body, self.deadline.advance)

    def _trace(self, url: httpx2.URL) -> Callable[[str, dict[str, Any]], object] | None:
        is_async = isinstance(self.client, httpx2.AsyncClient)
        if not self.outgoing["public_only"]:
            return None if is_async else hold_to_deadline
        guard = PublicOnly(self.client, url)

        def trace(event: str, details: dict[str, Any]) -> None:
            guard.trace(event, details)
            hold_to_deadline(event, details)

        return guard.atrace if is_async else trace

    def begin(self, response: httpx2.Response) -> httpx2.Response:
        self.response, self.peer = response, peer_of(self.client, response)
        if (spool := self.outgoing["spool"]) and spool.begin(response):
            self.spool = spool
        return response

    def is_full_after(self, chunk: bytes) -> bool:
        self.chunks.append(chunk)
        self.room -= len(chunk)
        if self.spool:
            self.deadline.advance(len(chunk))
        return self.room < 0 or bool(self.spool and self.spool.is_full)

    def spill(self) -> bool:
        """Moves what has come to the spool. True if there is room for more."""
        if not self.spool or self.spool.is_full:
            return False
        self.spool.write(self.chunks)
        self.chunks, self.room = [], self.outgoing["stride"]
        return not self.spool.is_full

    @property
    def has_spilled(self) -> bool:
        return self.spool is not None and self.spool.size is not None

    def __enter__(self) -> _Exchange:
        self._token = masked_url.set(self.outgoing["masked"])
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> bool:
        masked_url.reset(self._token)
        if isinstance(error, _FAULTS):
            self.failure = (
                _classify(error) if self.request else "refused",
                str(error) or type(error).__name__,
            )
        return isinstance(error, _FAULTS)

    def reply(self) -> Response:
        if self.response is None:
            return Response(failure=self.failure)
        status, headers = self.response.status_code, self.response.headers.raw
        if self.spool and self.has_spilled:
            return Response(status, headers, b"", self.failure, self.peer, self.spool.size)
        return Response(status, headers, b"".join(self.chunks), self.failure, self.peer)


def _classify(error: BaseException) -> Failure:
    if isinstance(error, PrivateAddressError):
        return "private"
    if isinstance(error, httpx2.ConnectError):
        cause: BaseException | None = error
        while cause and not isinstance(cause, ssl.SSLCertVerificationError):
            cause = cause.__cause__ or cause.__context__
        return "tls" if cause else "connect"
    if isinstance(error, httpx2.ProxyError | httpx2.ConnectTimeout | httpx2.PoolTimeout | socket.gaierror):
        return "connect"
    if isinstance(error, httpx2.TimeoutException | TimeoutError):
        return "timeout"
    if isinstance(error, httpx2.LocalProtocolError | httpx2.UnsupportedProtocol | SpoolError):
        return "refused"
    return "broken"


def send(client: httpx2.Client, outgoing: dict[str, Any], body: Body) -> Response:
    exchange = _Exchange(client, outgoing, body)
    token = deadline.set(exchange.deadline)
    try:
        with exchange:
            response = exchange.begin(client.send(**exchange.arguments()))
            try:
                for chunk in response.iter_bytes():
                    if exchange.is_full_after(chunk) and not exchange.spill():
                        break
                    # For transports with no socket, and connections that the caller's own code opened.
                    time_left()
                else:
                    check_decoded(response)
            finally:
                response.close()
            if exchange.has_spilled:
                exchange.spill()
    finally:
        deadline.reset(token)
    return exchange.reply()


async def asend(client: httpx2.AsyncClient, outgoing: dict[str, Any], body: Body) -> Response:
    with _Exchange(client, outgoing, body) as exchange:
        async with exchange.deadline.timer():
            response = exchange.begin(await client.send(**exchange.arguments()))
            try:
                async for chunk in response.aiter_bytes():
                    if exchange.is_full_after(chunk) and not await asyncio.to_thread(exchange.spill):
                        break
                else:
                    check_decoded(response)
            finally:
                await response.aclose()
        if exchange.has_spilled:
            await asyncio.to_thread(exchange.spill)
    return exchange.reply()
