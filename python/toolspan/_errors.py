from __future__ import annotations

import json
from typing import Any

from ._types import ErrorKind, Location


class ToolspanError(Exception):
    """Something that the program, not the model, has to put right."""

    def __init__(self, message: str, kind: ErrorKind = "internal", location: Location | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.location = location


def location_of(data: dict[str, Any] | None) -> Location | None:
    return Location(**data) if data else None


def from_core(text: str) -> ToolspanError:
    """The extension raises its errors through this."""
    error = json.loads(text)
    return ToolspanError(error["message"], error["kind"], location_of(error["location"]))
