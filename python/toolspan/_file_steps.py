"""The plain file operations that the core asks for. Its `FileStep` says what each one does."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ._files import _path_of, url_of
from ._replies import Reply, cause, printable, reply

_AS_IT_IS = getattr(os, "O_BINARY", 0) | getattr(os, "O_NOFOLLOW", 0)
_WRITE = os.O_WRONLY | _AS_IT_IS
# Opening a pipe would otherwise wait for its writer.
_READ = os.O_RDONLY | _AS_IT_IS | getattr(os, "O_NONBLOCK", 0)
_KINDS = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}


def is_quick(step: dict[str, Any]) -> bool:
    """Each call reads its secrets anew, and handing that to a thread would take longer than doing it."""
    return step["op"] in ("locate", "read")


def perform(step: dict[str, Any], body: bytes | None, catalog_folder: Path | None) -> Reply:
    try:
        if step["op"] == "read":
            return read(_path_of(step["url"]))
        if step["op"] == "read_part":
            return _read_part(_path_of(step["url"]), step["offset"], step["length"])
        if step["op"] == "locate":
            start = catalog_folder if step["from_catalog"] else None
            return reply("file", {"url": url_of(Path(start or "", Path(step["path"]).expanduser()))})
        return reply("file", _reply(step, body or b""))
    except (OSError, ValueError, RuntimeError) as error:
        return _failed(error)


def read(path: str | Path, limit: int = -1) -> Reply:
    try:
        with Path(path).open("rb") as file:
            return Reply('{"file":"content"}', file.read(limit))
    except (OSError, ValueError) as error:
        return _failed(error)


def _read_part(path: Path, offset: int, length: int) -> Reply:
    with os.fdopen(os.open(path, _READ), "rb") as file:
        file.seek(offset)
        return Reply('{"file":"content"}', file.read(length))


def stamp(path: str | Path) -> str:
    try:
        facts = os.stat(path)  # noqa: PTH116 (every call of a catalog's tool comes here)
    except (OSError, ValueError):
        return ""
    if not (stat.S_ISREG(facts.st_mode) or stat.S_ISDIR(facts.st_mode)):
        return ""
    return f"{facts.st_ino} {facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"


def _failed(error: Exception) -> Reply:
    failure = {"is_missing": isinstance(error, FileNotFoundError), "message": cause(error)}
    return reply("file", {"failed": failure})


def _reply(step: dict[str, Any], body: bytes) -> object:
    path = _path_of(step["url"])
    match step["op"]:
        case "stat":
            facts = path.stat()
            mode = stat.S_IMODE(facts.st_mode)
            return {"permissions": {"mode": mode, "user": facts.st_uid, "group": facts.st_gid}}
        case "stamp":
            return {"stamp": stamp(path)}
        case "read_link":
            return {"link": (path.parent / path.readlink()).as_uri()}
        case "list":
            return {"names": [printable(entry.name) for entry in path.iterdir()]}
        case "survey":
            return {"entries": list(_survey(path))}
        case "create_folder":
            path.mkdir(parents=True, exist_ok=True)
        case "create":
            path.touch(step["mode"], exist_ok=False)
        case "write":
            _write(path, step["permissions"], body)
        case "rename":
            path.replace(_path_of(step["to"]))
        case "link":
            os.link(path, _path_of(step["to"]))
        case "sync":
            _sync(path)
        case "remove":
            path.unlink()
    return "done"


def _survey(folder: Path) -> Iterator[dict[str, object]]:
    for path in folder.iterdir():
        # Another call may have removed it since.
        with suppress(FileNotFoundError):
            facts = path.lstat()
            is_junction = sys.platform == "win32" and facts.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
            kind = "link" if is_junction else _KINDS.get(stat.S_IFMT(facts.st_mode), "other")
            yield {
                "name": printable(path.name),
                "kind": kind,
                "size": facts.st_size,
                "modified": facts.st_mtime,
            }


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


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
