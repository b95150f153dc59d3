"""Where `keyring:` references lead: the system's keychain, or an owner-only file where there is none.

The file also lists the names that are in the keychain, which cannot be listed everywhere.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from ._atomic import update
from ._errors import ToolspanError

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

SERVICE = "toolspan"
_VERSION = 1

Entries: TypeAlias = dict[str, str | None]
"""Each name with its secret, or None where the keychain has that."""


def path() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "toolspan", "vault.json")


def entries() -> Entries:
    try:
        return _parse(path().read_bytes())
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise ToolspanError(f"Cannot read {path()}: {error.strerror}", "missing_secret") from None


def get(name: str) -> str | None:
    return entries().get(name) or _in_keychain(lambda keyring: keyring.get_password(SERVICE, name))


def store(name: str, secret: str) -> bool:
    """True if the keychain has it, and False if the file does."""

    def keep(keyring: KeyringBackend) -> str | None:
        keyring.set_password(SERVICE, name, secret)
        # A keychain that has been turned off takes every secret, and keeps none.
        return keyring.get_password(SERVICE, name)

    is_kept = _in_keychain(keep) == secret
    _change(lambda known: known | {name: None if is_kept else secret})
    return is_kept


def remove(name: str) -> bool:
    """False if there was no such secret."""

    def forget(keyring: KeyringBackend) -> str | None:
        if (secret := keyring.get_password(SERVICE, name)) is not None:
            keyring.delete_password(SERVICE, name)
        return secret

    was_kept, was_listed = _in_keychain(forget) is not None, name in entries()
    if was_listed:
        _change(lambda known: {other: secret for other, secret in known.items() if other != name})
    return was_kept or was_listed


def _in_keychain(use: Callable[[KeyringBackend], str | None]) -> str | None:
    import keyring
    from keyring.errors import InitError, KeyringError, NoKeyringError

    try:
        with suppress(NoKeyringError, InitError):
            return use(keyring.get_keyring())
    except KeyringError as error:
        raise ToolspanError(f"The keychain refused: {error}", "missing_secret") from None
    return None


def _parse(content: bytes) -> Entries:
    with suppress(ValueError):
        match json.loads(content):
            case {"toolspan_vault": version, "secrets": dict(secrets)} if version == _VERSION:
                return secrets
    raise ToolspanError(f"{path()} is damaged, or is from a newer toolspan", "missing_secret")


def _change(change: Callable[[Entries], Entries]) -> None:
    def changed(content: bytes | None) -> bytes:
        secrets = change({} if content is None else _parse(content))
        return json.dumps({"toolspan_vault": _VERSION, "secrets": secrets}, indent=2).encode() + b"\n"

    try:
        update(path(), changed, 0o600)
    except OSError as error:
        raise ToolspanError(f"Cannot write {path()}: {error.strerror}", "missing_secret") from None
