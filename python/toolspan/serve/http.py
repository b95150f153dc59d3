"""Serves stateless streamable HTTP, and decides who may use it."""

from __future__ import annotations

import hmac
import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from ipaddress import ip_address

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from .. import ToolspanError
from .server import ToolServer
from .upstream import HEADER, credential_in

_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")
_DRAIN_SECONDS = 30


@dataclass(frozen=True)
class Access:
    """Where the server listens, and whom it answers."""

    address: str
    token: str | None = None
    hosts: Sequence[str] = ()
    origins: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not self.token and not self.is_loopback:
            raise ToolspanError(
                f"Other machines can reach {self.address}, so it needs a token: pass --mcp-token env:NAME",
                "invalid_option",
            )

    @property
    def is_loopback(self) -> bool:
        return ip_address(self.address).is_loopback

    @property
    def url_host(self) -> str:
        return f"[{self.address}]" if ":" in self.address else self.address

    def header_checks(self) -> TransportSecuritySettings:
        local = [*_LOOPBACK_NAMES, self.url_host] if self.is_loopback else []
        return TransportSecuritySettings(
            # A public server's names are not known here, and a page that rebinds one lacks the token.
            validate_host=bool(local or self.hosts),
            allowed_hosts=_on_any_port([*local, *self.hosts]),
            allowed_origins=[*_on_any_port([f"http://{name}" for name in local]), *self.origins],
        )

    def refusal(self, headers: Headers) -> Response | None:
        if self.token:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(
                given.strip().encode("latin-1"), self.token.encode()
            ):
                challenge = {"WWW-Authenticate": "Bearer"}
                return PlainTextResponse("Send the server's token as `Authorization: Bearer`", 401, challenge)
        if not (brought := headers.getlist(HEADER)):
            return None
        try:
            (credential,) = map(credential_in, brought)
        except ValueError:
            return PlainTextResponse(f"{HEADER} takes one of `Bearer TOKEN`, `Basic BASE64` or a key", 400)
        if self.token in credential.values():
            return PlainTextResponse(f"{HEADER} holds the MCP token, which is never passed on", 400)
        return None


def _on_any_port(names: Sequence[str]) -> list[str]:
    return [form for name in names for form in (name, f"{name}:*")]


def application(server: ToolServer, access: Access) -> ASGIApp:
    endpoint = server.mcp.streamable_http_app(stateless_http=True, transport_security=access.header_checks())

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else access.refusal(Headers(scope=scope))
        await (refusal or endpoint)(scope, receive, send)

    if not access.origins:
        return guarded
    return CORSMiddleware(guarded, allow_origins=access.origins, allow_methods=["POST"], allow_headers=["*"])


def address_of(host: str) -> str:
    """A name is resolved once, so the address that is judged is the one that is bound."""
    try:
        found = socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise ToolspanError(f"Cannot find an address for --host {host!r}", "invalid_option") from None
    return str(min(found, key=lambda entry: entry[0] != socket.AF_INET)[4][0])


async def serve_http(server: ToolServer, access: Access, port: int, say: Callable[[str], None]) -> None:
    class Draining(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            # Running calls may finish, but a subscription never would.
            server.listeners.close()
            await super().shutdown(sockets)

    family = socket.AF_INET6 if ":" in access.address else socket.AF_INET
    try:
        listener = socket.create_server((access.address, port), family=family)
    except OSError as error:
        raise ToolspanError(f"Cannot listen on port {port}: {error.strerror}", "invalid_option") from None
    config = uvicorn.Config(
        application(server, access), log_level="warning", ws="none", timeout_graceful_shutdown=_DRAIN_SECONDS
    )
    with listener:
        say(f"Listening on http://{access.url_host}:{listener.getsockname()[1]}/mcp")
        await Draining(config).serve([listener])
