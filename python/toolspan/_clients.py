"""The httpx2 clients of one API: the caller's own, or ours, made when first needed."""

from __future__ import annotations

import asyncio
import copy
import os
import ssl
import threading
import weakref
from collections.abc import AsyncGenerator
from http.cookiejar import CookieJar
from typing import Any, TypeVar

import httpx2

from . import _borrowed, _http
from ._errors import ToolspanError
from ._fork import PerProcess, Process, leave_alone, this_process
from ._host import Body, Response
from ._tls import Tls, Trust

_LIMITS = httpx2.Limits(max_connections=None, max_keepalive_connections=100)
_Client = TypeVar("_Client", httpx2.Client, httpx2.AsyncClient)


class _NoCookies(CookieJar):
    def extract_cookies(self, *_: object) -> None:
        """A cookie that one user's call was given must not go out with another's."""


class Clients:
    def __init__(
        self, given: object, verify: bool | str | os.PathLike[str] | None, client_cert: object
    ) -> None:
        if not isinstance(given, httpx2.Client | httpx2.AsyncClient | None):
            raise ToolspanError(
                "The option `client` must be an httpx2.Client or AsyncClient", "invalid_option"
            )
        if given is not None and (verify not in (None, True) or client_cert is not None):
            option = "verify_ssl" if client_cert is None else "client_cert"
            raise ToolspanError(f"`{option}` cannot change your own `client`; set it there", "invalid_option")
        self._given = given
        if given is not None:
            _borrowed.note(given)
        self._trust = Trust(verify, client_cert)
        self._own: PerProcess[dict[Tls, _OwnClients]] = PerProcess(dict)

    def with_new_connections(self) -> Clients:
        """It trusts the same authorities, though their file may have gone or the working folder changed."""
        other = copy.copy(self)
        other._own = PerProcess(dict)
        return other

    def send(self, outgoing: dict[str, Any], body: Body) -> Response:
        if isinstance(self._given, httpx2.AsyncClient):
            raise ToolspanError("With an AsyncClient as `client`, use `aload` and `acall`", "misuse")
        if self._given:
            return _borrowed.send(self._given, outgoing, body)
        try:
            own = self._own_for(outgoing)
        except ToolspanError as error:
            return Response(failure=("refused", str(error)))
        return _http.send(own.blocking(), outgoing, body)

    async def asend(self, outgoing: dict[str, Any], body: Body) -> Response:
        if isinstance(self._given, httpx2.Client):
            return await asyncio.to_thread(self.send, outgoing, body)
        if self._given:
            return await _borrowed.asend(self._given, outgoing, body)
        try:
            own = self._own_for(outgoing)
        except ToolspanError as error:
            return Response(failure=("refused", str(error)))
        return await _http.asend(await own.of_this_loop(), outgoing, body)

    def _own_for(self, outgoing: dict[str, Any]) -> _OwnClients:
        """A connection that was made in one way must not serve a request that asks for another."""
        known, tls = self._own.get(), Tls.of(outgoing)
        if tls not in known:
            known.setdefault(tls, _OwnClients(self._trust.context(tls)))
        return known[tls]

    def close(self) -> None:
        for own in list(self._own.get().values()):
            own.close()

    async def aclose(self) -> None:
        for own in list(self._own.get().values()):
            await own.aclose()


class _OwnClients:
    """The clients that toolspan has made in one process, for one way of using TLS."""

    def __init__(self, tls: ssl.SSLContext | bool) -> None:
        self._tls = tls
        self._lock = threading.Lock()
        self._sync: tuple[httpx2.Client, weakref.finalize[..., _OwnClients]] | None = None
        # A connection belongs to the event loop that opened it.
        self._async: dict[asyncio.AbstractEventLoop, tuple[httpx2.AsyncClient, AsyncGenerator[None]]] = {}

    def _new(self, kind: type[_Client]) -> _Client:
        try:
            return kind(verify=self._tls, limits=_LIMITS, cookies=_NoCookies())
        except (ImportError, ValueError, httpx2.InvalidURL):
            # The library's own message may quote the proxy's URL, password and all.
            raise ToolspanError(
                "A proxy in the environment is not a valid URL, or is SOCKS and needs `httpx2[socks]`",
                "invalid_option",
            ) from None

    def blocking(self) -> httpx2.Client:
        with self._lock:
            if self._sync is None:
                client = self._new(httpx2.Client)
                self._sync = client, weakref.finalize(self, _close, client, this_process())
            return self._sync[0]

    async def of_this_loop(self) -> httpx2.AsyncClient:
        loop = asyncio.get_running_loop()
        if loop not in self._async:
            client = self._new(httpx2.AsyncClient)
            closer = _closing(client, this_process())
            with self._lock:
                self._async = {known: entry for known, entry in self._async.items() if not known.is_closed()}
                self._async[loop] = client, closer
            await anext(closer)
        return self._async[loop][0]

    def close(self) -> None:
        with self._lock:
            closing, self._sync = self._sync, None
        if closing:
            closing[1]()

    async def aclose(self) -> None:
        self.close()
        with self._lock:
            closing = self._async.pop(asyncio.get_running_loop(), None)
        if closing:
            await closing[1].aclose()


def _close(client: httpx2.Client, owner: Process) -> None:
    if owner == this_process():
        client.close()
    else:
        leave_alone(client)


async def _closing(client: httpx2.AsyncClient, owner: Process) -> AsyncGenerator[None]:
    """An event loop closes its async generators as it ends: the last moment to close the client."""
    try:
        yield
    finally:
        if owner == this_process():
            await client.aclose()
        else:
            leave_alone(client)
