"""Files from the command line as a call's arguments."""

from __future__ import annotations

import mimetypes
import os
from base64 import b64encode
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote

from .. import Request, ToolspanError

_PROBE = b"\0probe\0"


def with_files(
    arguments: dict[str, Any], files: dict[str, BinaryIO], build: Callable[[dict[str, Any]], Request]
) -> dict[str, Any]:
    """An upload gets the file's name and type too. Anything else, such as a base64 string, gets its bytes."""
    arguments = arguments | {key: file.read() for key, file in files.items()}
    for key, file in files.items():
        path = Path(getattr(file, "name", ""))
        if path.is_file() and _is_uploaded(arguments | {key: _data_url(path, _PROBE)}, build):
            arguments[key] = _data_url(path, arguments[key])
    return arguments


def _is_uploaded(probing: dict[str, Any], build: Callable[[dict[str, Any]], Request]) -> bool:
    """A data URL is decoded only where a file belongs, and stays text elsewhere."""
    try:
        return _PROBE in (build(probing).body or b"")
    except ToolspanError:
        return False


def _data_url(path: Path, content: bytes) -> str:
    media_type, compression = mimetypes.guess_type(path)
    if media_type is None or compression:
        media_type = "application/octet-stream"
    return f"data:{media_type};name={quote(os.fsencode(path.name))};base64,{b64encode(content).decode()}"
