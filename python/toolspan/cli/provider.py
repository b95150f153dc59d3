"""The `provider` and `credential` commands."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import click

from .catalog_flags import (
    catalog_flag,
    changes,
    opened,
    provider_flags,
    provider_settings,
    reset_flag,
    secret_flags,
)
from .output import as_json_flag, print_json, print_table


@click.group()
def provider() -> None:
    """Edit a catalog's APIs."""


@provider.command("list")
@catalog_flag
@as_json_flag
def list_providers(path: Path, as_json: bool) -> None:
    """List the providers."""
    providers = opened(path).providers()
    if as_json:
        return print_json(providers)
    rows = (
        (
            own["name"],
            str(own["tools"]),
            str(own["settings"].get("credential") or ""),
            own["settings"].get("base_url") or " ".join(own["servers"][:1]),
        )
        for own in providers
    )
    return print_table(("Provider", "Tools", "Credential", "URL"), rows)


@provider.command()
@click.argument("name")
@click.argument("spec", required=False)
@catalog_flag
@provider_flags
def add(name: str, spec: str | None, path: Path, **flags: Any) -> None:
    """Add a provider, with all the tools of SPEC that pass the filters."""
    catalog = opened(path, may_be_new=True)
    catalog.add_provider(name, spec, **provider_settings(flags))
    click.echo(f"Added {name} with {len(catalog.tools(name)):,} tools", err=True)


@provider.command()
@click.argument("name")
@catalog_flag
@reset_flag
@provider_flags
def edit(name: str, path: Path, reset: tuple[str, ...], **flags: Any) -> None:
    """Change a provider's settings. Filters and names apply from the next import."""
    opened(path).edit_provider(name, **provider_settings(flags, reset))


@provider.command()
@click.argument("name")
@catalog_flag
def remove(name: str, path: Path) -> None:
    """Remove a provider with its tools."""
    opened(path).remove_provider(name)


@click.group()
def credential() -> None:
    """Edit a catalog's named credentials."""


@credential.command("list")
@catalog_flag
@as_json_flag
def list_credentials(path: Path, as_json: bool) -> None:
    """List the credentials, which hold only references."""
    credentials = opened(path).credentials()
    rows = ((own["name"], ", ".join(own["users"]), json.dumps(own["credential"])) for own in credentials)
    print_json(credentials) if as_json else print_table(("Credential", "Used by", "Holds"), rows)


@credential.command("set")
@click.argument("name")
@catalog_flag
@secret_flags
def set_credential(name: str, path: Path, **flags: Any) -> None:
    """Add a credential, or replace one for all that use it."""
    opened(path, may_be_new=True).set_credential(name, changes(flags).get("credential", {}))


@credential.command("remove")
@click.argument("name")
@catalog_flag
def remove_credential(name: str, path: Path) -> None:
    """Remove a credential that nothing uses."""
    opened(path).remove_credential(name)
