"""Tells cheaply whether a file has changed."""

from __future__ import annotations

import stat
from pathlib import Path
from typing import TypeAlias

Stamp: TypeAlias = tuple[int, ...] | None


def stamp(path: Path) -> Stamp:
    """None for a missing file, and for a pipe, which cannot be read twice."""
    try:
        facts = path.stat()
    except (OSError, ValueError):
        return None
    if not (stat.S_ISREG(facts.st_mode) or stat.S_ISDIR(facts.st_mode)):
        return None
    return facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns
