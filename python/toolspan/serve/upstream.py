"""The credential that a caller brings for the API. No other header of an MCP request is ever passed on."""

from __future__ import annotations

from base64 import b64decode
from collections.abc import Mapping
from typing import Any

from mcp.server.context import ServerRequestContext

from .. import Auth, Credential
from .._left_out import LEFT_OUT, LeftOut

HEADER = "X-Upstream-Authorization"


def header_of(context: ServerRequestContext[Any]) -> str | None:
    return None if context.request is None else context.request.headers.get(HEADER)


def credential_in(header: str) -> Credential:
    """Raises `ValueError`: a caller who meant to be someone must not fall back to the server's credential."""
    match header.split():
        case [scheme, token] if scheme.lower() == "bearer":
            return {"token": token}
        case [scheme, pair] if scheme.lower() == "basic":
            username, password = b64decode(pair, validate=True).decode().split(":", 1)
            return {"username": username, "password": password}
        case [key] if key.lower() not in ("bearer", "basic"):
            return {"value": key}
    raise ValueError


def auth_of(context: ServerRequestContext[Any], configured: Auth | None) -> Credential | LeftOut:
    """A caller who brings none uses the server's own."""
    if (header := header_of(context)) is None:
        return LEFT_OUT
    credential = credential_in(header)
    # A caller's key goes where the server was told that keys go.
    if "value" in credential and isinstance(configured, Mapping):
        for place in ("header", "param"):
            if isinstance(name := configured.get(place), str):
                credential[place] = name
    return credential
