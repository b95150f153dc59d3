"""What the commands that edit a catalog share."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from .._catalog import Catalog
from .flags import CREDENTIAL_FLAGS, as_options, flags_named, together

catalog_flag = click.option(
    "--catalog",
    "path",
    type=click.Path(dir_okay=False, path_type=Path),
    default="toolspan.json",
    envvar="TOOLSPAN_CATALOG",
    show_default=True,
    help="The catalog's file.",
)
(header_flag,) = flags_named(["headers"])
reset_flag = click.option("--reset", multiple=True, metavar="FIELD", help="Give a field its default back.")
_named_credential = click.option("--credential", metavar="NAME", help="One of the catalog's credentials.")

_FILTERS = [
    f"{kind}{name}" for kind in ("", "exclude_") for name in ("operations", "tags", "paths", "methods")
]
_SETTINGS = ["names", "prefix", "base_url", "server", "server_variables", "allowed_origins", "keep_slashes"]
_SETTINGS += ["detail", "timeout", "retries", "max_result_chars", "verify_ssl"]


secret_flags = together(*flags_named(CREDENTIAL_FLAGS))
credential_flags = together(_named_credential, secret_flags)
provider_flags = together(*flags_named([*_FILTERS, *_SETTINGS]), header_flag, credential_flags)


def opened(path: Path, *, may_be_new: bool = False, **options: Any) -> Catalog:
    if not may_be_new and not path.exists():
        raise click.ClickException(
            f"There is no catalog at {path}. Name one with --catalog, or import a spec"
        )
    return click.get_current_context().with_resource(Catalog(path, **options))


def changes(flags: dict[str, Any], reset: tuple[str, ...] = ()) -> dict[str, Any]:
    """The flags that were given, in which each secret stays a reference."""
    given = as_options(flags)
    if "auth" in given and "credential" in given:
        raise click.UsageError("Give either --credential or the flags of a new one")
    if "auth" in given:
        given["credential"] = given.pop("auth")
    if "headers" in given:
        given["headers"] = {name: value or None for name, value in given["headers"].items()}
    return dict.fromkeys(field.replace("-", "_") for field in reset) | given


def provider_settings(flags: dict[str, Any], reset: tuple[str, ...] = ()) -> dict[str, Any]:
    given = changes(flags, reset)
    filters = {name: given.pop(name) for name in _FILTERS if name in given}
    return given | ({"filters": filters} if filters else {})
