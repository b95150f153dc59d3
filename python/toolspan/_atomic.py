"""Changes a file so that a crash never damages it, and no writer loses another's update.

A writer first makes a claim: an empty file beside the target. If no other claim is there, it reads the
target, writes the new content into its claim, and renames that over the target. A claim that stays too long
is removed by whoever waits for it. Were its writer only slow, the rename fails and it starts again, so no
timing can lose an update. The npm package does the same, since Node has no `flock`.
"""

from __future__ import annotations

import os
import random
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_PATIENCE_SECONDS = 3.0
_SUFFIX = ".claim"


def update(path: Path, change: Callable[[bytes | None], bytes], mode: int | None = None) -> None:
    """`change` is given the content, or None for no file. It may be called more than once."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    patience = _PATIENCE_SECONDS
    while not _attempt(path, _claim(path, patience, mode), change, mode):
        patience *= 2


def _claim(path: Path, patience: float, mode: int | None) -> tuple[Path, int]:
    prefix, first_seen = f".{path.name}.", dict[str, float]()
    while True:
        claim = path.with_name(f"{prefix}{os.urandom(8).hex()}{_SUFFIX}")
        descriptor = os.open(
            claim, os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), mode or 0o666
        )
        names = (entry.name for entry in path.parent.iterdir())
        others = [name for name in names if name.startswith(prefix) and name.endswith(_SUFFIX)]
        others = [name for name in others if name != claim.name and len(name) == len(claim.name)]
        if not others:
            return claim, descriptor
        os.close(descriptor)
        claim.unlink(missing_ok=True)
        for name in others:
            if time.monotonic() - first_seen.setdefault(name, time.monotonic()) > patience:
                path.with_name(name).unlink(missing_ok=True)
        time.sleep(random.uniform(0.002, 0.03))


def _attempt(
    path: Path, claimed: tuple[Path, int], change: Callable[[bytes | None], bytes], mode: int | None
) -> bool:
    claim, descriptor = claimed
    try:
        with os.fdopen(descriptor, "wb") as file:
            old = None
            with suppress(FileNotFoundError):
                old, mode = path.read_bytes(), mode or stat.S_IMODE(path.stat().st_mode)
            if (new := change(old)) == old:
                return True
            file.write(new)
            file.flush()
            os.fsync(descriptor)
        try:
            if mode is not None:
                claim.chmod(mode)
            claim.replace(path)
        except FileNotFoundError:
            return False
        _sync_folder(path.parent)
        return True
    finally:
        claim.unlink(missing_ok=True)


def _sync_folder(folder: Path) -> None:
    """Makes the rename outlast a power cut. Windows cannot open a folder, and does not need to."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
