"""The plain file operations that the core asks for. Its `FileStep` says what each one does."""

from __future__ import annotations

import json
import os
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ._files import _path_of

_WRITE = os.O_WRONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NOFOLLOW", 0)


class FileReply(NamedTuple):
    head: str
    """The JSON of the core's `FileReply`."""
    body: bytes = b""


def perform(step: dict[str, Any], body: bytes | None = None) -> FileReply:
    try:
        if step["op"] == "read":
            return FileReply('"content"', _path_of(step["url"]).read_bytes())
        return FileReply(json.dumps(_reply(step, body or b"")))
    except (OSError, ValueError) as error:
        message = getattr(error, "strerror", None) or str(error)
        failure = {"is_missing": isinstance(error, FileNotFoundError), "message": message}
        return FileReply(json.dumps({"failed": failure}))


def _reply(step: dict[str, Any], body: bytes) -> object:
    path = _path_of(step["url"])
    match step["op"]:
        case "stat":
            facts = path.stat()
            mode = stat.S_IMODE(facts.st_mode)
            return {"permissions": {"mode": mode, "user": facts.st_uid, "group": facts.st_gid}}
        case "read_link":
            return {"link": (path.parent / path.readlink()).as_uri()}
        case "list":
            return {"names": [name.decode(errors="replace") for name in os.listdir(os.fsencode(path))]}
        case "create_folder":
            path.mkdir(parents=True, exist_ok=True)
        case "create":
            path.touch(step["mode"], exist_ok=False)
        case "write":
            _write(path, step["permissions"], body)
        case "rename":
            path.replace(_path_of(step["to"]))
        case "sync":
            _sync(path)
        case "remove":
            path.unlink()
    return "done"


def _write(path: Path, permissions: dict[str, int] | None, content: bytes) -> None:
    with os.fdopen(os.open(path, _WRITE), "wb") as file:
        if permissions and sys.platform != "win32":
            # Anyone may keep a group that they are in, but only root may keep another owner.
            with suppress(OSError):
                os.fchown(file.fileno(), -1, permissions["group"])
            os.fchmod(file.fileno(), permissions["mode"])
            with suppress(OSError):
                os.fchown(file.fileno(), permissions["user"], -1)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
