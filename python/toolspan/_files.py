"""Local files, which the core knows by their `file:` URLs."""

from __future__ import annotations

import os
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ._replies import Reply, cause, failed, reply

_CHUNK_BYTES = 1 << 26


def url_of(path: str | os.PathLike[str]) -> str:
    return Path(path).absolute().as_uri()


def _path_of(url: str) -> Path:
    parts = urlsplit(url)
    path = unquote(parts.path, errors="surrogateescape")
    # On Windows, the path of `file:///C:/a` starts at the drive.
    return Path(f"//{parts.netloc}{path}" if parts.netloc else path.lstrip("/") if os.name == "nt" else path)


def read(url: str, limit: int) -> Reply:
    chunks: list[bytes] = []
    try:
        if (path := _path_of(url)).is_dir():
            return reply("folder", [entry.as_uri() for entry in path.iterdir() if not entry.is_dir()])
        with path.open("rb") as file:
            while limit >= 0 and (chunk := file.read(min(limit + 1, _CHUNK_BYTES))):
                chunks.append(chunk)
                limit -= len(chunk)
    except (OSError, ValueError) as error:
        return failed(cause(error))
    return Reply('"content"', b"".join(chunks))
