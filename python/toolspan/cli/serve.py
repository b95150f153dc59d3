"""The `serve` command. The MCP SDK is imported only once it runs."""

from __future__ import annotations

import gc
import json
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

import click

from .. import LoadOptions
from .flags import assignments, list_flag, read_secret, reference_flag, toolset_flags
from .output import print_text
from .signals import ending_on
from .source import of_source, resolve

# The most that OpenAI's models, and the clients built for them, take in one request.
_MANY_TOOLS = 128
_KEY_BYTES = 32
_PORT = 8000


def _sealing_keys(context: click.Context, flag: click.Parameter, references: tuple[str, ...]) -> list[str]:
    keys = [read_secret(context, flag, reference) or "" for reference in references]
    if any(len(key.encode()) < _KEY_BYTES for key in keys):
        raise click.BadParameter(f"a key has at least {_KEY_BYTES} bytes; try `openssl rand -hex 32`")
    return list(dict.fromkeys(keys))


@click.command()
@click.argument("source", required=False)
@click.option("--on-demand", is_flag=True, help="Serve three tools that find, describe and call the rest.")
@click.option("--context", multiple=True, metavar="KEY=VALUE", help="A value of every call's context.")
@click.option("--http", is_flag=True, help="Serve streamable HTTP at /mcp, and not stdio.")
@click.option("--host", metavar="ADDRESS", help="Where HTTP listens: 127.0.0.1 by default.")
@click.option("--port", type=click.IntRange(0, 65535), help=f"{_PORT} by default; 0 takes a free one.")
@reference_flag("The bearer token that HTTP clients must send", "--mcp-token")
@list_flag("--mcp-hosts", "Names that clients may use for this server.")
@list_flag("--mcp-origins", "Origins of the web pages that may use this server.")
@click.option(
    "--sealing-key",
    "sealing_keys",
    multiple=True,
    callback=_sealing_keys,
    metavar="REF",
    help="The key that replicas share for approvals. The first seals, and any opens.",
)
@toolset_flags
def serve(
    source: str | None,
    on_demand: bool,
    context: tuple[str, ...],
    http: bool,
    host: str | None,
    port: int | None,
    mcp_token: str | None,
    mcp_hosts: list[str] | None,
    mcp_origins: list[str] | None,
    sealing_keys: list[str],
    **flags: Any,
) -> None:
    """Run an MCP server, which follows changes to its files or its cluster."""
    with _importing_the_sdk():
        import asyncio

        from ..serve.catalog import CatalogSource
        from ..serve.http import Access, address_of, serve_http
        from ..serve.server import ToolServer
        from ..serve.source import LiveSource, Source
        from ..serve.stdio import serve_stdio

    source, options = resolve(source, flags)
    access = None
    if http or host is not None or port is not None:
        _check_token(mcp_token, options)
        access = Access(address_of(host or "127.0.0.1"), mcp_token, mcp_hosts or (), mcp_origins or ())
    elif mcp_token is not None or mcp_hosts or mcp_origins:
        raise click.UsageError("--mcp-token, --mcp-hosts and --mcp-origins need --http")

    auth = options.get("auth")
    if access and isinstance(auth, dict) and auth.keys() <= {"header", "param"} and not flags["keyed_auth"]:
        # It only says where the keys that callers bring should go.
        del options["auth"]
    live = of_source(
        source,
        lambda: cast(Source, LiveSource(source, options, on_demand=on_demand)),
        lambda catalog: CatalogSource(catalog, options, on_demand=on_demand),
    )
    if len(live.tools) > _MANY_TOOLS:
        _say(
            f"Note: {len(live.tools):,} tools are more than many clients take ({_MANY_TOOLS}). "
            "Pass --on-demand to serve three that stand for them all, or a filter such as --tags."
        )
    server = ToolServer(
        live, _say, auth=auth, context=assignments(context), sealing_keys=sealing_keys, log=_say
    )
    # Python's own handler would wait for the thread that is blocked on standard input.
    with ending_on(signal.SIGINT, signal.SIGTERM):
        asyncio.run(
            serve_http(server, access, _PORT if port is None else port, _say)
            if access
            else serve_stdio(server)
        )


@contextmanager
def _importing_the_sdk() -> Iterator[None]:
    # The import is most of the start, and collecting meanwhile adds a fifth to it and frees nothing.
    gc.disable()
    try:
        yield
    except ImportError as error:
        raise click.ClickException(
            f"`toolspan serve` needs the `mcp` extra ({error}). Install it: pip install 'toolspan[mcp]'"
        ) from None
    finally:
        gc.freeze()
        gc.enable()


def _check_token(token: str | None, options: LoadOptions) -> None:
    if token is None:
        return
    if token.split() != [token]:
        raise click.UsageError("--mcp-token is empty or has white space")
    # It ends a string in `Bearer TOKEN` too.
    sent, quoted = json.dumps([options.get("auth"), options.get("headers")]), json.dumps(token)
    if quoted in sent or f" {quoted[1:]}" in sent:
        raise click.UsageError("--mcp-token must differ from the API's credential: it is never passed on")


def _say(text: str) -> None:
    print_text(text, err=True)
