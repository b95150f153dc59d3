"""The `tool` command."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import click

from .catalog_flags import catalog_flag, changes, credential_flags, header_flag, opened, reset_flag
from .flags import list_flag, pairs_flag, together
from .output import as_json_flag, print_json, print_table

_PARAMETER = re.compile(
    r"(?P<key>[^:@!=]+)(:(?P<type>\w+))?(@(?P<location>\w+))?(?P<required>!)?(=(?P<description>.*))?", re.S
)


def _parameters(_context: click.Context, _flag: click.Parameter, texts: tuple[str, ...]) -> list[Any] | None:
    matches = [_PARAMETER.fullmatch(text) for text in texts]
    if not all(matches):
        raise click.BadParameter("write it as KEY[:TYPE][@LOCATION][!][=DESCRIPTION]")
    return [match.groupdict() | {"required": bool(match["required"])} for match in matches if match] or None


_tool_flags = together(
    click.option("--title", help="A name for people."),
    click.option("--description", help="What the model is told about it."),
    click.option("--icon", metavar="URL", help="Its icon."),
    list_flag("--tags", "All its tags."),
    click.option("--method", help="Hand-written: the HTTP method, GET by default."),
    click.option("--url", help="Hand-written: a whole URL, or a path under its provider's."),
    click.option(
        "--param",
        "parameters",
        multiple=True,
        callback=_parameters,
        metavar="KEY[:TYPE][@LOCATION][!][=TEXT]",
        help="Hand-written: one of all its parameters. With ! it is required.",
    ),
    click.option("--body", metavar="TEMPLATE", help="Hand-written: the body, in Handlebars."),
    header_flag,
    credential_flags,
)


@click.group()
def tool() -> None:
    """Edit a catalog's tools. TOOL is a name, an id or "METHOD /path"."""


@tool.command("list")
@catalog_flag
@click.option("--provider", help="Only those of this provider.")
@as_json_flag
def list_tools(path: Path, provider: str | None, as_json: bool) -> None:
    """List the tools, with their ids and agents."""
    tools = opened(path).tools(provider)
    rows = (
        (own["name"], own["id"], own["method"], own["path"], own["status"] or "", ", ".join(own["agents"]))
        for own in tools
    )
    print_json(tools) if as_json else print_table(("Tool", "Id", "Method", "Path", "", "Agents"), rows)


@tool.command()
@click.argument("name")
@catalog_flag
@click.option("--provider", help="The provider that it belongs to, if any.")
@_tool_flags
def add(path: Path, provider: str | None, **flags: Any) -> None:
    """Add a hand-written tool. NAME is its slug, which the model calls it by."""
    opened(path, may_be_new=True).add_tool(provider, **changes(flags))


@tool.command()
@click.argument("key", metavar="TOOL")
@catalog_flag
@click.option("--name", help="What the model calls it.")
@pairs_flag("An argument's description. With none, the spec's is back.", "--argument", "arguments")
@reset_flag
@_tool_flags
def edit(key: str, path: Path, reset: tuple[str, ...], **flags: Any) -> None:
    """Change a tool. The next import keeps what you change."""
    opened(path).edit_tool(key, **changes(flags, reset))


@tool.command()
@click.argument("key", metavar="TOOL")
@catalog_flag
def remove(key: str, path: Path) -> None:
    """Remove a tool, from its agents too. The next import ignores it."""
    opened(path).remove_tool(key)
