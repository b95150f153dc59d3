"""The `agent` command."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, get_args

import click

from .._types import ApprovalRule
from .catalog_flags import catalog_flag, changes, opened, reset_flag
from .flags import list_flag, pairs_flag
from .output import as_json_flag, print_json, print_table, print_text


@click.group()
def agent() -> None:
    """Edit a catalog's agents."""


@agent.command("list")
@catalog_flag
@as_json_flag
def list_agents(path: Path, as_json: bool) -> None:
    """List the agents."""
    agents = opened(path).agents()
    rows = ((own["name"], ", ".join(tool["name"] for tool in own["tools"])) for own in agents)
    print_json(agents) if as_json else print_table(("Agent", "Tools"), rows)


@agent.command()
@click.argument("name")
@catalog_flag
@as_json_flag
def show(name: str, path: Path, as_json: bool) -> None:
    """Show an agent's instructions as its model gets them, and its bindings."""
    catalog = opened(path)
    instructions = catalog.instructions(name)
    tools = next(own["tools"] for own in catalog.agents() if own["name"] == name)
    if as_json:
        return print_json({"name": name, "instructions": instructions, "tools": tools})
    if instructions:
        print_text(f"{instructions}\n")
    stated = (
        {key: value for key, value in tool["binding"].items() if value not in (None, {})} for tool in tools
    )
    rows = (
        (tool["name"], json.dumps(binding) if binding else "")
        for tool, binding in zip(tools, stated, strict=True)
    )
    return print_table(("Tool", "Binding"), rows)


@agent.command("set")
@click.argument("name")
@catalog_flag
@click.option("--instructions", help="For its model. @name mentions a tool.")
@list_flag("--tools", "All the tools that it holds. Each keeps its binding.")
def set_agent(name: str, path: Path, instructions: str | None, tools: list[str] | None) -> None:
    """Add an agent, or change one."""
    opened(path).set_agent(name, instructions=instructions, tools=tools)


@agent.command()
@click.argument("name")
@click.argument("tool")
@catalog_flag
@pairs_flag("Fix an argument to a value.", "--pin", "pins")
@pairs_flag("Fix an argument to a key of the context.", "--from-context")
@list_flag("--unpin", "Give these arguments back to the model.")
@click.option(
    "--require-approval", type=click.Choice(get_args(ApprovalRule)), help="Whether it is asked about."
)
@click.option("--loop-responses/--no-loop-responses", default=None, help="Follow pages.")
@list_flag("--fields", "The only paths of its results that the model reads.")
@reset_flag
def bind(name: str, tool: str, path: Path, reset: tuple[str, ...], **flags: Any) -> None:
    """Give an agent a tool, or change how it uses one."""
    opened(path).bind(name, tool, **changes(flags, reset))


@agent.command()
@click.argument("name")
@click.argument("tool")
@catalog_flag
def unbind(name: str, tool: str, path: Path) -> None:
    """Take a tool from an agent."""
    opened(path).unbind(name, tool)


@agent.command()
@click.argument("name")
@catalog_flag
def remove(name: str, path: Path) -> None:
    """Remove an agent."""
    opened(path).remove_agent(name)


@agent.command()
@click.argument("name")
@catalog_flag
def export(name: str, path: Path) -> None:
    """Print a small catalog with this agent and only what it needs."""
    click.echo(opened(path).export(name).encode(), nl=False)
