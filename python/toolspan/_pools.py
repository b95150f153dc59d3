"""The connection pools inside an httpx2 client. This is the one module that knows their private parts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeAlias

import httpcore2
import httpx2

from ._fork import leave_alone

AnyClient: TypeAlias = httpx2.Client | httpx2.AsyncClient
_Pool: TypeAlias = httpcore2.ConnectionPool | httpcore2.AsyncConnectionPool

_TRANSPORTS = (httpx2.BaseTransport, httpx2.AsyncBaseTransport)
_POOLS = (httpcore2.ConnectionPool, httpcore2.AsyncConnectionPool)
_DIRECT = (httpcore2.HTTPConnection, httpcore2.AsyncHTTPConnection)
_WITHOUT_SOCKETS = (httpx2.MockTransport, httpx2.ASGITransport, httpx2.WSGITransport)


def _pools_in(transport: object) -> Iterator[_Pool]:
    """A transport that retries, caches or traces holds the one that sends."""
    parts, seen = [transport], {id(transport)}
    while parts:
        for part in getattr(parts.pop(), "__dict__", {}).values():
            if isinstance(part, _POOLS):
                yield part
            elif isinstance(part, _TRANSPORTS) and id(part) not in seen:
                seen.add(id(part))
                parts.append(part)


def drop_inherited_connections(client: AnyClient) -> bool:
    """Empties its pools, and closes nothing. False if it may keep connections somewhere else too."""
    is_clean = True
    for transport in filter(None, [client._transport, *client._mounts.values()]):
        pools: list[Any] = list(_pools_in(transport))
        for pool in pools:
            leave_alone(pool._connections)
            pool._connections = []
            pool._optional_thread_lock = type(pool._optional_thread_lock)()
        if not pools and not isinstance(transport, _WITHOUT_SOCKETS):
            is_clean = False
    return is_clean


def direct_streams(client: AnyClient, url: httpx2.URL) -> list[Any]:
    """The open connections to the origin of `url`, less those through a proxy."""
    origin = httpcore2.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port).origin
    streams = []
    for pool in _pools_in(client._transport_for_url(url)):
        for connection in pool.connections:
            if isinstance(connection, _DIRECT) and connection.can_handle_request(origin):
                opened: Any = connection._connection
                if opened is not None and not opened.is_closed():
                    streams.append(opened._network_stream)
    return streams
