"""The commands that show tools: `list`, `show` and `export`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, get_args

import click

from .. import Dialect, Tool
from .flags import toolset_flags
from .output import as_json_flag, print_json, print_table, print_text
from .source import open_toolset, split_source


def _summary(tool: Tool) -> dict[str, Any]:
    keys = ("id", "name", "method", "path", "description", "tags", "deprecated", "requires_approval")
    return {key: getattr(tool, key) for key in keys}


def print_tools(tools: Iterable[Tool], as_json: bool) -> None:
    if as_json:
        print_json([_summary(tool) for tool in tools])
    else:
        rows = ((tool.name, tool.method, tool.path, tool.description.split(". ")[0][:80]) for tool in tools)
        print_table(("Tool", "Method", "Path", "Description"), rows)


@click.command("list")
@click.argument("source", required=False)
@as_json_flag
@toolset_flags
def list_tools(source: str | None, as_json: bool, **flags: Any) -> None:
    """List the tools."""
    tools = open_toolset(source, flags)
    print_tools(tools, as_json)
    for note in tools.diagnostics:
        if note.code in ("skipped_operation", "unmatched_filter", "unfetched_reference", "duplicate_key"):
            print_text(
                f"Note: {note.message}" + (f" (line {note.location.line})" if note.location else ""), err=True
            )


@click.command()
@click.argument("words", nargs=-1, metavar="[SOURCE] TOOL")
@as_json_flag
@toolset_flags
def show(words: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Show one tool, with its arguments."""
    source, name = split_source(words)
    tool = open_toolset(source, flags)[name]
    if as_json:
        arguments = [argument._asdict() for argument in tool.arguments]
        print_json(_summary(tool) | {"arguments": arguments, "input_schema": tool.input_schema})
        return
    approval = " (needs approval)" if tool.requires_approval else ""
    print_text(f"{tool.name}: {tool.method} {tool.path}{approval}\n\n{tool.description}\n")
    schemas = tool.input_schema["properties"]
    rows = (
        (
            name,
            location,
            _kind(schemas[name]),
            "required" if required else "",
            schemas[name].get("description", ""),
        )
        for name, location, _, required in tool.arguments
    )
    print_table(("Argument", "In", "Type", "", "Description"), rows)


def _kind(schema: dict[str, Any]) -> str:
    if 0 < len(schema.get("enum", ())) <= 6:
        return " | ".join(map(str, schema["enum"]))
    if "anyOf" in schema:
        return " | ".join(dict.fromkeys(map(_kind, schema["anyOf"])))
    types = schema.get("type", "any")
    return " | ".join(types) if isinstance(types, list) else str(types)


@click.command()
@click.argument("source", required=False)
@click.option("--dialect", type=click.Choice(get_args(Dialect)), required=True, help="The provider's format.")
@click.option("--strict", is_flag=True, help="Use the provider's strict mode where a tool allows it.")
@click.option("--json", is_flag=True, expose_value=False, help="Print JSON, as it always does.")
@toolset_flags
def export(source: str | None, dialect: Dialect, strict: bool, **flags: Any) -> None:
    """Print every tool's definition."""
    print_json(open_toolset(source, flags).definitions(dialect, strict))
