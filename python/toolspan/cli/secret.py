"""The `secret` command. No part of it prints a secret."""

from __future__ import annotations

import sys

import click

from .. import _core, _vault
from .output import as_json_flag, print_json, print_table, print_text


def _place(is_in_keychain: bool) -> str:
    return "the system's keychain" if is_in_keychain else str(_vault.path())


@click.group()
def secret() -> None:
    """Keep the secrets that keyring:NAME refers to."""


@secret.command("set")
@click.argument("name")
def set_secret(name: str) -> None:
    """Store a secret, read from a prompt or from standard input."""
    name = name.removeprefix("keyring:")
    try:
        given = (
            click.prompt("Secret", hide_input=True, err=True)
            if sys.stdin.isatty()
            else sys.stdin.buffer.read().decode()
        )
    except UnicodeError:
        raise click.ClickException("The secret is not UTF-8 text") from None
    if not name or not (value := _core.trim_secret(given)):
        raise click.ClickException("Nothing is stored: the name or the secret is empty")
    is_in_keychain = _vault.store(name, value)
    because = "" if is_in_keychain else ", which only you can read, since there is no keychain"
    print_text(f"Stored in {_place(is_in_keychain)}{because}. Refer to it as keyring:{name}")


@secret.command("list")
@as_json_flag
def list_secrets(as_json: bool) -> None:
    """List the names of the secrets, and where each is."""
    places = [(name, _place(value is None)) for name, value in sorted(_vault.entries().items())]
    if as_json:
        print_json([{"name": name, "place": place} for name, place in places])
    else:
        print_table(("Secret", "Kept in"), places)


@secret.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a secret."""
    if not _vault.remove(name.removeprefix("keyring:")):
        raise click.ClickException("There is no secret of that name")
