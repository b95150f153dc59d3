"""From a command's source and flags to its toolset."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import click

from .. import LoadOptions, Toolset, ToolspanError, _core, load
from .._host import command_tokens
from .._load import read_env
from .flags import SECRET_FLAGS, as_options, assignments, revealed
from .keyed_auth import read_keyed
from .output import print_text

if TYPE_CHECKING:
    from .._catalog import Catalog

Value = TypeVar("Value")


def resolve(source: str | None, flags: dict[str, Any]) -> tuple[str, LoadOptions]:
    """The source's address and the options. With no source, the flags add to the environment."""
    given = as_options(flags)
    keyed = assignments(given.pop("keyed_auth", ()))
    reveal = _sharing_tokens()
    for values, names in (
        (given.get("auth", {}), SECRET_FLAGS),
        (given.get("headers", {}), given.get("headers", ())),
    ):
        values |= {
            name: reveal(values[name]) for name in names if _core.is_secret_reference(values.get(name, ""))
        }
    if keyed and "auth" in given:
        raise click.UsageError("With --auth, give every part of a credential as --auth NAME:FIELD=…")
    given |= {"auth": read_keyed(keyed, reveal)} if keyed else {}
    source, options = read_env() if source is None else (source, LoadOptions())
    return source, options | cast(LoadOptions, given)


def _sharing_tokens() -> Callable[[str], str]:
    """Gives the command one cache of OAuth tokens, and a look-up that tells it where each secret was."""
    tokens = _core.TokenCache()
    before = command_tokens.set(tokens)
    click.get_current_context().call_on_close(lambda: command_tokens.reset(before))

    def reveal(reference: str) -> str:
        secret = revealed(reference)
        if lasting := _lasting(reference):
            tokens.store_at(secret, lasting)
        return secret

    return reveal


def _lasting(reference: str) -> str | None:
    """The reference as it holds in any folder. None for standard input or a pipe, which is read once."""
    if not reference.startswith("file:"):
        return reference
    path = Path(reference.removeprefix("file:")).expanduser().absolute()
    is_stream = reference == "file:-" or path.is_relative_to("/dev/fd") or path == Path("/dev/stdin")
    return f"file:{path}" if path.is_file() and not is_stream else None


def of_source(source: str, as_spec: Callable[[], Value], as_catalog: Callable[[Catalog], Value]) -> Value:
    """Only a path that a person has typed may turn out to be a catalog, which can read their secrets."""
    try:
        return as_spec()
    except ToolspanError as error:
        if error.kind != "catalog_as_spec":
            raise
    from .._catalog import Catalog

    return as_catalog(click.get_current_context().with_resource(Catalog(source)))


def _tools_of(catalog: Catalog, options: LoadOptions) -> Toolset:
    tools = catalog.toolset(**options)
    for note in tools.diagnostics:
        if note.code == "withheld_tool":
            print_text(f"Note: {note.message}. Run `toolspan check`", err=True)
    return tools


def open_toolset(source: str | None, flags: dict[str, Any]) -> Toolset:
    source, options = resolve(source, flags)
    tools = of_source(source, lambda: load(source, **options), lambda catalog: _tools_of(catalog, options))
    return click.get_current_context().with_resource(tools)


def split_source(words: tuple[str, ...], last: str = "TOOL") -> tuple[str | None, str]:
    """`[SOURCE] TOOL`."""
    if len(words) not in (1, 2):
        raise click.UsageError(f"Expected [SOURCE] {last}")
    return words[0] if len(words) == 2 else None, words[-1]
