from __future__ import annotations

import json
from typing import Any, NamedTuple

from . import _core


class AttachedFile(NamedTuple):
    """A file that a request's body holds."""

    reference: str
    size: int
    version: str
    """Text that changes when the file does."""


class Request:
    """An HTTP request. Printing it shows no secret."""

    def __init__(
        self, data: dict[str, Any], body: bytes | None, masked: dict[str, Any] | None = None
    ) -> None:
        self.method: str = data["method"]
        self.url: str = data["url"]
        self.headers: dict[str, str] = dict(data["headers"])
        self.body = body
        self.files = [AttachedFile(**file) for file in data.get("files", ())]
        """In `body`, each one's reference and size stand for its content."""
        self._shown = masked or data

    def masked(self) -> Request:
        """The same request, with each credential as `***`."""
        return Request(self._shown, self.body)

    def _head(self) -> dict[str, Any]:
        """All but the body, as the core reads it."""
        headers, files = list(self.headers.items()), [file._asdict() for file in self.files]
        return {"method": self.method, "url": self.url, "headers": headers, "files": files}

    def _describe(self) -> str:
        """For a person to read. It masks nothing itself."""
        return _core.describe_request(json.dumps(self._head()), self.body)

    def __repr__(self) -> str:
        body = "no body" if self.body is None else f"{len(self.body)} bytes"
        body = ", ".join(f"{file.reference} ({file.size} bytes)" for file in self.files) or body
        return f"<Request {self.method} {self._shown['url']} {dict(self._shown['headers'])}, {body}>"


class Proposal(Request):
    """The masked request that an approver is asked about, with the call that it came from."""

    def __init__(self, data: dict[str, Any], body: bytes | None) -> None:
        super().__init__(data["request"], body)
        self.tool: str = data["tool"]
        self.arguments: dict[str, Any] = json.loads(data["arguments"])
        """As they will be sent, after repair."""
