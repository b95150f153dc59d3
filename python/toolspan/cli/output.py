"""Tables for a terminal, and plain lines or JSON for programs."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Sequence

import click

as_json_flag = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

# A spec or a response may hold escape sequences, which a terminal would obey.
_CONTROLS = {code: "\ufffd" for code in (*range(0x20), *range(0x7F, 0xA0)) if chr(code) not in "\n\t"} | {
    0x0D: ""
}


def harmless(text: str) -> str:
    return text.translate(_CONTROLS)


def print_text(text: str, *, err: bool = False) -> None:
    click.echo(harmless(text), err=err)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """The last column is prose, and is the one to wrap."""
    lines = [[" ".join(harmless(cell).split()) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        click.echo("".join("\t".join(line) + "\n" for line in lines), nl=False)
        return
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = [
        Column(heading, overflow="fold", style="cyan" if at == 0 else "")
        for at, heading in enumerate(headings)
    ]
    table = Table(*columns, box=None, pad_edge=False)
    for line in lines:
        table.add_row(*map(Text, line))
    Console().print(table)
