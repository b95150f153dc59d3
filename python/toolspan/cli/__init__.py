"""The `toolspan` command."""

from __future__ import annotations

import warnings
from importlib import import_module
from typing import Any

import click

from .._errors import ToolspanError

# Each command with its module and its name there. Only the one that runs is imported.
_COMMANDS = {
    "list": "tools.list_tools",
    "search": "search.search",
    "show": "tools.show",
    "export": "tools.export",
    "call": "call.call",
    "check": "check.check",
    "serve": "serve.serve",
    "import": "importing.import_spec",
    "provider": "provider.provider",
    "credential": "provider.credential",
    "tool": "tool.tool",
    "agent": "agent.agent",
    "secret": "secret.secret",
}


class _Commands(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        if name not in _COMMANDS:
            return None
        module, function = _COMMANDS[name].split(".")
        command: click.Command = getattr(import_module(f".{module}", __name__), function)
        return command

    def invoke(self, context: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = _show_warning
                return super().invoke(context)
        except ToolspanError as error:
            raise click.ClickException(str(error)) from None


def _show_warning(message: Warning | str, *_where: object, **_more: object) -> None:
    """Without the line of our source that gave it."""
    click.echo(f"Warning: {str(message).removeprefix('toolspan: ')}", err=True)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="toolspan", prog_name="toolspan")
def main() -> None:
    """Turns an OpenAPI spec into tools that an AI agent can call.

    SOURCE is a spec's path or URL, a catalog's path, or a file or folder of Kubernetes manifests. Left out,
    the OPENAPI_* variables name it.
    """
