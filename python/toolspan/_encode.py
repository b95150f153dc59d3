"""Python's values as the JSON text that the core reads."""

from __future__ import annotations

import binascii
import json
import os
from collections.abc import Collection, Mapping
from enum import Enum

from ._errors import ToolspanError
from ._types import ErrorKind

_AS_TEXT = {"decimal", "uuid", "ipaddress"}
_CONTEXT_DEPTH = 3


def plain(value: object) -> object:
    if isinstance(value, bytes | bytearray | memoryview):
        return "data:application/octet-stream;base64," + binascii.b2a_base64(value, newline=False).decode()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Collection):
        return list(value)
    # YAML parsers turn unquoted dates into objects.
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if type(value).__module__ in _AS_TEXT:
        return str(value)
    hint = "; for a file, pass its bytes" if isinstance(value, os.PathLike) else ""
    raise TypeError(f"a {type(value).__name__} is not JSON{hint}")


_ENCODER = json.JSONEncoder(separators=(",", ":"), default=plain)
_FINITE = json.JSONEncoder(default=plain, allow_nan=False)


def encode(value: object, what: str, kind: ErrorKind) -> str:
    try:
        return _ENCODER.encode(value)
    except (TypeError, ValueError, RecursionError) as error:
        raise ToolspanError(f"Cannot read the {what}: {error}", kind) from None


def encode_options(options: Mapping[str, object]) -> str:
    return encode(options, "options", "invalid_option") if options else "{}"


def readable_context(value: object, depth: int = 0) -> object:
    """A context may also hold objects for the approver. To the core, those are missing."""
    try:
        _FINITE.encode(value)
    except (TypeError, ValueError, RecursionError):
        if not isinstance(value, Mapping) or depth == _CONTEXT_DEPTH:
            return None
        return {key: readable_context(item, depth + 1) for key, item in value.items() if isinstance(key, str)}
    return value


def encode_arguments(arguments: Mapping[str, object] | str | None) -> str:
    return arguments if isinstance(arguments, str) else encode(arguments, "arguments", "invalid_arguments")
