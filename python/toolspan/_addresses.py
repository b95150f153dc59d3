"""The address behind a name: which one has answered, and whether a request may go there."""

from __future__ import annotations

import asyncio
import socket
from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import httpx2

from . import _core
from ._pools import AnyClient, direct_streams

_known: WeakKeyDictionary[Any, str] = WeakKeyDictionary()


class PrivateAddressError(Exception):
    """Its message is the address."""


def peer_of(client: AnyClient, response: httpx2.Response) -> str | None:
    """None behind a proxy, and where the URL is itself an address, which the core can see."""
    url, stream = response.request.url, response.extensions.get("network_stream")
    if stream is None or b":" in url.raw_host or url.raw_host.rpartition(b".")[2].isdigit():
        return None
    # Only a direct connection becomes known, so the pools are searched once for each.
    return _address_of(stream) if stream in _known or stream in direct_streams(client, url) else None


def _address_of(stream: Any) -> str | None:
    if stream not in _known:
        try:
            address = stream.get_extra_info("server_addr")
        except OSError:
            return None
        # A Unix socket has a path.
        if not isinstance(address, tuple):
            return None
        _known[stream] = address[0]
    return _known[stream]


class PublicOnly:
    """Stops a request that is about to reach a private address. It watches through httpx2's `trace`.

    The name is looked up first, so that a private one is not even connected to. A second lookup may answer
    otherwise, so the connection itself is checked too, whether it is new or kept alive.
    """

    def __init__(self, client: AnyClient, url: httpx2.URL) -> None:
        self._client, self._url = client, url
        self._target = url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)
        self._is_direct = False

    def trace(self, event: str, details: dict[str, Any]) -> None:
        if self._is_connecting(event, details):
            _check_name(socket.getaddrinfo(*self._target, type=socket.SOCK_STREAM))
        elif address := self._private_address(event, details):
            if stream := details.get("return_value"):
                stream.close()
            raise PrivateAddressError(address)

    async def atrace(self, event: str, details: dict[str, Any]) -> None:
        if self._is_connecting(event, details):
            _check_name(await asyncio.get_running_loop().getaddrinfo(*self._target, type=socket.SOCK_STREAM))
        elif address := self._private_address(event, details):
            if stream := details.get("return_value"):
                await stream.aclose()
            raise PrivateAddressError(address)

    def _is_connecting(self, event: str, details: dict[str, Any]) -> bool:
        """Whether a connection is about to be made to the server itself. A proxy may be anywhere."""
        if not event.endswith("connect_tcp.started"):
            return False
        self._is_direct = (details["host"], details["port"]) == self._target
        return self._is_direct

    def _private_address(self, event: str, details: dict[str, Any]) -> str | None:
        streams = []
        if event.endswith("connect_tcp.complete") and self._is_direct:
            streams = [details["return_value"]]
        elif event.endswith("send_request_headers.started"):
            # The event does not say which of the server's connections has been taken.
            streams = direct_streams(self._client, self._url)
        for stream in streams:
            if (address := _address_of(stream)) and _core.is_private_address(address):
                return address
        return None


def _check_name(found: Sequence[tuple[Any, ...]]) -> None:
    addresses = [entry[4][0] for entry in found]
    if addresses and all(map(_core.is_private_address, addresses)):
        raise PrivateAddressError(addresses[0])
