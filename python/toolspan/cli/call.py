"""The `call` command."""

from __future__ import annotations

import json
import re
import signal
import sys
from functools import partial
from typing import Any

import click

from .. import Proposal, Request, Result
from .files import with_files
from .flags import assignments, toolset_flags
from .output import as_json_flag, print_json, print_text
from .signals import ending_on
from .source import open_toolset, split_source

_NEVER_CUT = 1 << 28
_ASSIGNMENT = re.compile(r"[\w$@-][\w$@.\[\]-]*=")


@click.command()
@click.argument("words", nargs=-1, metavar="[SOURCE] TOOL [NAME=VALUE]...")
@click.option("--context", multiple=True, metavar="KEY=VALUE", help="A value of the call's context.")
@click.option(
    "--file",
    "files",
    type=(str, click.File("rb")),
    multiple=True,
    metavar="NAME PATH",
    help="A file as an argument.",
)
@click.option("--dry-run", is_flag=True, help="Print the masked request, and send nothing.")
@click.option("--yes", "-y", is_flag=True, help="Approve a write without being asked.")
@as_json_flag
@toolset_flags
def call(
    words: tuple[str, ...],
    context: tuple[str, ...],
    files: tuple[tuple[str, Any], ...],
    dry_run: bool,
    yes: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Run a tool. A list or an object is given as JSON."""
    source, name = split_source(tuple(word for word in words if not _ASSIGNMENT.match(word)))
    arguments = assignments(tuple(filter(_ASSIGNMENT.match, words)))
    # A file or a pipe gets the body itself, unless the text for a model is asked for by its length.
    wants_body = not (as_json or sys.stdout.isatty() or flags["max_result_chars"] is not None)
    if wants_body:
        flags["max_result_chars"] = _NEVER_CUT
    tools = open_toolset(source, flags | {"approver": _ask})
    known = assignments(context)
    build = partial(tools.request, name, context=known)
    arguments = with_files(arguments, dict(files), build)
    if dry_run:
        request = build(arguments).masked()
        print_json(_as_data(request)) if as_json else print_text(request._describe())
        return
    with ending_on(signal.SIGTERM):
        result = tools.call(name, arguments, context=known, approved=yes or None)
    if wants_body and result.ok and result.status:
        _write_body(result)
    else:
        _report(result, as_json)
    sys.exit(0 if result.ok else 1)


def _ask(request: Proposal, _context: object) -> bool | None:
    print_text(request._describe(), err=True)
    try:
        return click.confirm("Send this?", err=True)
    except click.Abort:
        click.echo("\nTo approve without being asked, pass --yes.", err=True)
        return None


def _write_body(result: Result) -> None:
    """What toolspan has to say of the body, such as that a list goes on, is for standard error."""
    click.echo(result._body(), nl=False)
    if result.data is None:
        print_text(result.text, err=True)
    elif isinstance(result.data, str):
        for notice in result._notices:
            print_text(notice, err=True)
    elif isinstance(result.data, dict | list) and result.text.startswith("{"):
        shown = json.loads(result.text)
        if "_note" in shown:
            print_text(str(shown["_note"]), err=True)


def _report(result: Result, as_json: bool) -> None:
    if as_json:
        data = None if isinstance(result.data, bytes) else result.data
        request = result.request and _as_data(result.request)
        summary = {key: getattr(result, key) for key in ("ok", "outcome", "status", "text")}
        print_json(summary | {"data": data, "request": request})
    elif result.ok and isinstance(result.data, bytes) and not sys.stdout.isatty():
        click.echo(result.data, nl=False)
    else:
        print_text(result.text, err=not result.ok)


def _as_data(request: Request) -> dict[str, Any]:
    body = None if request.body is None else request.body.decode(errors="replace")
    return {"method": request.method, "url": request.url, "headers": request.headers, "body": body}
