"""The `secret` command. No part of it prints a secret."""

from __future__ import annotations

import sys

import click

from .. import _core
from .._driver import finish
from .output import as_json_flag, print_json, print_table, print_text

_KEYCHAIN = "the system's keychain"


@click.group()
def secret() -> None:
    """Keep the secrets that keyring:NAME refers to."""


@secret.command("set")
@click.argument("name")
def set_secret(name: str) -> None:
    """Store a secret, read from a prompt or from standard input."""
    try:
        given = (
            click.prompt("Secret", hide_input=True, err=True)
            if sys.stdin.isatty()
            else sys.stdin.buffer.read().decode()
        )
        entry = finish(_core.vault_set(name, given))
    except UnicodeError:
        raise click.ClickException("The secret is not UTF-8 text") from None
    file = entry["file"]
    place = f"{file}, which only you can read, since there is no keychain" if file else _KEYCHAIN
    print_text(f"Stored in {place}. Refer to it as keyring:{entry['name']}")


@secret.command("list")
@as_json_flag
def list_secrets(as_json: bool) -> None:
    """List the names of the secrets, and where each is."""
    places = [(entry["name"], entry["file"] or _KEYCHAIN) for entry in finish(_core.vault_list())]
    if as_json:
        print_json([{"name": name, "place": place} for name, place in places])
    else:
        print_table(("Secret", "Kept in"), places)


@secret.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a secret."""
    if not finish(_core.vault_remove(name)):
        raise click.ClickException("There is no secret of that name")
