"""`--auth`: a credential for one of a source's several APIs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, get_args

import click

from .. import _core
from .._types import SecretField

_SECRETS = get_args(SecretField)
_FIELDS = (*_SECRETS, "type", "header", "param", "username", "client_id", "token_url", "scopes")


def read_keyed(given: dict[str, str], reveal: Callable[[str], str]) -> dict[str, dict[str, Any]]:
    """`given` maps each `NAME` or `NAME:FIELD` to its text, and `reveal` looks a secret up."""
    auth: dict[str, dict[str, Any]] = {}
    for key, text in given.items():
        name, _, field = key.partition(":")
        field = {"": "token", "api_key": "value"}.get(field := field.replace("-", "_"), field)
        if field not in _FIELDS:
            raise click.UsageError(f"In --auth, the field after `{name}:` is one of {', '.join(_FIELDS)}")
        is_reference = _core.is_secret_reference(text)
        if field in _SECRETS and not is_reference:
            raise click.UsageError(
                "In --auth, give a secret as a reference: env:NAME, file:PATH or keyring:NAME"
            )
        value = reveal(text) if is_reference else text
        auth.setdefault(name, {})[field] = value.split(",") if field == "scopes" else value
    return auth
