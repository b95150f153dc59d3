"""Finds the secret that a reference stands for."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TypeAlias

from ._errors import ToolspanError

Found: TypeAlias = tuple[str, None] | tuple[None, str]
"""The secret, or why there is none."""


def find(reference: str, folder: Path | None = None) -> Found:
    """`folder` is what the path of a file starts from."""
    kind, _, name = reference.partition(":")
    try:
        if kind == "env":
            return (os.environ[name], None) if name in os.environ else (None, f"{name} is not set")
        if kind == "file":
            return Path(folder or "", Path(name).expanduser()).read_bytes().decode(), None
        if kind != "keyring":
            return None, "no `resolver` has given it"
        from . import _vault

        secret = _vault.get(name)
    except (OSError, ValueError, ToolspanError) as error:
        return None, "it is not UTF-8 text" if isinstance(error, UnicodeError) else _cause(error)
    return (None, f"store it with `toolspan secret set {name}`") if secret is None else (secret, None)


def is_slow(reference: str) -> bool:
    """A keychain is another process, and may ask a person."""
    return reference.startswith("keyring:")


def store(reference: str, secret: str) -> None:
    from . import _vault

    _vault.store(reference.partition(":")[2], secret)


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
