"""Reports an exception that must not be raised, because a result or a token would be lost with it."""

from __future__ import annotations

import sys
import warnings
from contextlib import suppress


def describe(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}"
    except Exception:
        return type(error).__name__


def warn(what: str, error: BaseException | None = None) -> None:
    message = f"toolspan: {what}" if error is None else f"toolspan: {what} ({describe(error)})"
    try:
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    except Exception:
        # Warnings are errors here, or they go to the very log that has failed.
        with suppress(Exception):
            print(message, file=sys.stderr)


def warn_of_log(error: Exception) -> None:
    warn("A logging handler or filter failed, and the call went on", error)
