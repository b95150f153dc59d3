"""The `toolspan` command."""

from __future__ import annotations

from typing import Any

import click

from .._errors import ToolspanError
from .call import call
from .check import check
from .search import search
from .serve import serve
from .tools import export, list_tools, show


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except ToolspanError as error:
            raise click.ClickException(str(error)) from None


@click.group(
    cls=_Commands,
    commands=[list_tools, search, show, export, call, check, serve],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="toolspan", prog_name="toolspan")
def main() -> None:
    """Turns an OpenAPI spec into tools that an AI agent can call.

    SOURCE is a spec's path or URL. Left out, the OPENAPI_* variables name it.
    """
