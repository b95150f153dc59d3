"""The `search` command."""

from __future__ import annotations

from typing import Any

import click

from .flags import toolset_flags
from .output import as_json_flag, print_text
from .source import open_toolset, split_source
from .tools import print_tools


@click.command()
@click.argument("words", nargs=-1, metavar="[SOURCE] QUERY")
@click.option("--limit", type=click.IntRange(min=1), help="The most tools to show. Five by default.")
@as_json_flag
@toolset_flags
def search(words: tuple[str, ...], limit: int | None, as_json: bool, **flags: Any) -> None:
    """Find the tools for a request in everyday words, best first."""
    source, query = split_source(words, "QUERY, with the query in quotes")
    found = open_toolset(source, flags).search(query, limit)
    if found or as_json:
        print_tools(found, as_json)
    else:
        print_text("No tool matches.", err=True)
