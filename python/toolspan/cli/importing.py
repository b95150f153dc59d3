"""The `import` command."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import IO, Any

import click

from .._catalog import Catalog
from .._errors import ToolspanError
from .._types import Review
from . import review as terminal
from .catalog_flags import catalog_flag, opened, provider_flags, provider_settings
from .output import as_json_flag, print_json, print_text


@click.command("import")
@click.argument("spec", required=False)
@catalog_flag
@click.option("--provider", metavar="NAME", help="A new one is created. By default, the catalog's only one.")
@click.option("--accept-all", is_flag=True, help="Take all that is new or changed. Your own edits stay.")
@click.option(
    "--deprecate-missing", is_flag=True, help="With --accept-all: mark what the spec no longer has."
)
@click.option("--check", is_flag=True, help="Change nothing, and fail if the spec has drifted.")
@click.option(
    "--apply", "saved", type=click.File("rb"), metavar="FILE", help="Apply a review saved with --json."
)
@as_json_flag
@provider_flags
def import_spec(
    spec: str | None,
    path: Path,
    provider: str | None,
    accept_all: bool,
    deprecate_missing: bool,
    check: bool,
    saved: IO[bytes] | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Compare a catalog with SPEC, or with the spec that it last imported, and take what you choose.

    Nothing changes without --accept-all, --apply or your answers.
    """
    # No catalog keeps this, so it is not among the provider's settings.
    is_unverified = (flags["verify_ssl"] or "").lower() == "false"
    if is_unverified:
        del flags["verify_ssl"]
        print_text("--verify-ssl false holds for this import only. A CA file would be kept.", err=True)
    if check and (accept_all or saved):
        raise click.UsageError("--check changes nothing, so it cannot go with --accept-all or --apply")
    if saved and (spec or provider or provider_settings(flags)):
        raise click.UsageError("A saved review holds its spec, its provider and their settings")
    if deprecate_missing and not accept_all:
        raise click.UsageError("--deprecate-missing needs --accept-all")
    may_be_new = spec is not None or saved is not None
    catalog = opened(path, may_be_new=may_be_new, verify_ssl=False if is_unverified else None)
    while True:
        review = (
            _read(saved)
            if saved
            else catalog.review(provider or _only_provider(catalog), spec, **provider_settings(flags))
        )
        try:
            if accept_all or saved:
                for endpoint in review["missing"] if deprecate_missing else ():
                    endpoint["decision"] = "accept"
                catalog.apply(review, accept_all=accept_all)
            break
        except ToolspanError as error:
            # Another writer came between the two steps, and nobody's answers are lost by starting again.
            if error.kind != "stale_review" or saved:
                raise
    if as_json:
        print_json(review)
    elif not saved:
        terminal.show(review)
    if check:
        sys.exit(int(review["drift"]))
    if accept_all or saved:
        _report(review, path, accept_all)
    elif review["drift"] or review["ignored"] or review["missing"]:
        _decide(catalog, review, path, may_ask=not as_json and sys.stdin.isatty())


def _decide(catalog: Catalog, review: Review, path: Path, *, may_ask: bool) -> None:
    if may_ask and terminal.ask(review):
        catalog.apply(review)
        _report(review, path, review["decision"] == "accept")
    elif review["drift"]:
        print_text("\nNothing has changed. Pass --accept-all, or run this in a terminal to choose.", err=True)


def _report(review: Review, path: Path, in_bulk: bool) -> None:
    print_text(f"\nSaved {path}", err=True)
    undecided = (own for own in review.get("changed", ()) if not (own.get("decision") or own.get("pins")))
    if in_bulk and (blocked := [own["name"] for own in undecided if own.get("blocked")]):
        raise click.ClickException(f"Not updated, since that would undo a pin: {', '.join(blocked)}")


def _only_provider(catalog: Catalog) -> str:
    names = [provider["name"] for provider in catalog.providers()]
    if len(names) != 1:
        raise click.UsageError(
            "Name the provider with --provider" + (f": {', '.join(names)}" if names else "")
        )
    return names[0]


def _read(saved: IO[bytes]) -> Review:
    try:
        review: Review = json.load(saved)
    except ValueError as error:
        raise click.ClickException(f"The review is not JSON: {error}") from None
    missing = review.get("missing") if isinstance(review, dict) else None
    if not isinstance(missing, list) or not all(isinstance(endpoint, dict) for endpoint in missing):
        raise click.ClickException("That is not a review; save one with --json")
    return review
