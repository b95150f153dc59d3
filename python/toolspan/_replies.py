"""What the host answers to a step, unless that is an HTTP response."""

from __future__ import annotations

import json
from typing import NamedTuple


class Reply(NamedTuple):
    """The core's `ReplyRecord`, and its bytes."""

    json: str
    content: bytes = b""


def reply(kind: str, detail: object) -> Reply:
    return Reply(json.dumps({kind: detail}))


def secret(text: str) -> Reply:
    """The core refuses what is not UTF-8."""
    return Reply('"secret"', text.encode(errors="surrogatepass"))


def failed(reason: str) -> Reply:
    return reply("failed", printable(reason))


def printable(text: str) -> str:
    """JSON for the core cannot hold half a surrogate pair."""
    return text.encode(errors="replace").decode()


def cause(error: Exception) -> str:
    """In the system's own words, without the path."""
    return printable(getattr(error, "strerror", None) or str(error))


CONTINUE = Reply('"continue"')
MISSING = Reply('"missing"')
UNHANDLED = Reply('"unhandled"')
