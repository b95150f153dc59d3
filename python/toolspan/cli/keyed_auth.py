"""`--auth`: a credential for one of a source's several APIs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

_SECRETS = ("token", "value", "password", "client_secret", "refresh_token")
_SETTINGS = ("type", "header", "param", "username", "client_id", "token_url", "scopes")


def read_keyed(given: dict[str, str], resolve: Callable[[str], str | None]) -> dict[str, dict[str, Any]]:
    """`given` maps each `NAME` or `NAME:FIELD` to its text, and `resolve` looks a secret up."""
    auth: dict[str, dict[str, Any]] = {}
    for key, text in given.items():
        name, _, field = key.partition(":")
        field = {"": "token", "api_key": "value"}.get(field := field.replace("-", "_"), field)
        if field not in (*_SECRETS, *_SETTINGS):
            raise click.BadParameter(
                f"the field after `{name}:` is one of {', '.join((*_SECRETS, *_SETTINGS))}"
            )
        value = resolve(text) if field in _SECRETS or text.startswith(("env:", "file:")) else text
        auth.setdefault(name, {})[field] = str(value).split(",") if field == "scopes" else value
    return auth
