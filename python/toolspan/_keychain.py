"""The system's keychain. The core's `KeychainStep` says what each operation does."""

from __future__ import annotations

from typing import Any

import keyring
from keyring.errors import InitError, NoKeyringError

from ._replies import CONTINUE, MISSING, UNHANDLED, Reply, failed, secret


def perform(step: dict[str, Any]) -> Reply:
    service, name, action = step["service"], step["name"], step["action"]
    try:
        if action["op"] == "get":
            found = keyring.get_password(service, name)
            return MISSING if found is None else secret(found)
        if action["op"] == "set":
            keyring.set_password(service, name, action["secret"])
        else:
            keyring.delete_password(service, name)
    except (NoKeyringError, InitError):
        return UNHANDLED
    except Exception as error:
        # Windows' backend raises the system's own error, which is no `KeyringError`.
        return failed(str(error) or type(error).__name__)
    return CONTINUE
