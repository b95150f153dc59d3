"""The flags that every command takes, and the toolset that they describe."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from typing import Any, TypeVar, cast, get_args

import click

from .. import LoadOptions, Toolset, load
from .._load import read_env
from .._types import ApprovalRule, Detail

Command = TypeVar("Command", bound=Callable[..., Any])


def _items(_context: click.Context, _flag: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    return [item.strip() for value in values for item in value.split(",") if item.strip()] if values else None


def assignments(values: tuple[str, ...], separator: str = "=") -> dict[str, str]:
    if not all(separator in value for value in values):
        raise click.UsageError(f"Expected NAME{separator}VALUE")
    assigned: dict[str, str] = {}
    for name, _, text in (value.partition(separator) for value in values):
        if assigned.setdefault(name.strip(), text) != text:
            raise click.UsageError(f"`{name.strip()}` is given twice. Write a list as JSON, such as [1,2]")
    return assigned


def _mapping(
    _context: click.Context, _flag: click.Parameter, values: tuple[str, ...]
) -> dict[str, str] | None:
    return assignments(values) or None


def _headers(context: click.Context, flag: click.Parameter, values: tuple[str, ...]) -> dict[str, str] | None:
    headers = {name: value.strip() for name, value in assignments(values, ":").items()}
    resolved = {
        name: _secret(context, flag, value)
        for name, value in headers.items()
        if value.startswith(("env:", "file:"))
    }
    return headers | cast(dict[str, str], resolved) or None


def _json(_context: click.Context, _flag: click.Parameter, text: str | None) -> Any:
    try:
        return None if text is None else json.loads(text)
    except ValueError as error:
        raise click.BadParameter(f"not JSON: {error}") from None


def _secret(_context: click.Context, _flag: click.Parameter, reference: str | None) -> str | None:
    """A secret written out would stay in the shell's history, and show in the list of processes."""
    if reference is None:
        return None
    kind, _, name = reference.partition(":")
    if kind == "env" and os.environ.get(name):
        return os.environ[name]
    if kind == "env":
        raise click.BadParameter(f"the variable {name} is not set")
    if kind != "file":
        raise click.BadParameter("give a secret as a reference: env:NAME or file:PATH")
    try:
        with click.open_file(name, encoding="utf-8-sig") as file:
            return str(file.read()).rstrip("\r\n")
    except (OSError, UnicodeError) as error:
        raise click.BadParameter(
            f"cannot read {name}: {getattr(error, 'strerror', 'it is not UTF-8')}"
        ) from None


def _list(flag: str, text: str, *names: str) -> Callable[[Command], Command]:
    return click.option(flag, *names, multiple=True, callback=_items, metavar="A,B", help=text)


def _pairs(text: str, *names: str) -> Callable[[Command], Command]:
    return click.option(*names, multiple=True, callback=_mapping, metavar="NAME=VALUE", help=text)


def _reference(text: str, *names: str) -> Callable[[Command], Command]:
    return click.option(*names, callback=_secret, metavar="REF", help=f"{text}, as env:NAME or file:PATH.")


_FILTERS = ("operations", "tags", "paths", "methods")
_CREDENTIAL = ("token", "value", "header", "param", "username", "password", "client_id", "client_secret")
_OAUTH = ("token_url", "scopes", "refresh_token")
_FLAGS: list[Callable[[Any], Any]] = [
    *(_list(f"--{name}", f"Keep only these {name}.") for name in _FILTERS),
    *(_list(f"--exclude-{name}", f"Leave out these {name}.") for name in _FILTERS),
    click.option("--agent", metavar="NAME", help="The agent whose tools to take, in a catalog or manifests."),
    click.option("--names", metavar="RULE", help="The rename rule, such as s/_v1$//,snake."),
    click.option("--prefix", help="Goes in front of every name."),
    click.option("--detail", type=click.Choice(get_args(Detail)), help="How much the model is shown."),
    _pairs("Fix an argument to a value.", "--pin", "--pins", "pins"),
    _pairs("Fix an argument to a key of the context.", "--from-context"),
    click.option("--tools", callback=_json, metavar="JSON", help="Settings for single tools."),
    _list("--keep-slashes", "Path parameters that may span segments."),
    click.option("--base-url", metavar="URL", help="Where every call goes."),
    click.option("--server", help="One of the spec's servers, by position, URL or description."),
    _pairs("A variable of the server's URL.", "--server-variable", "--server-variables", "server_variables"),
    _list("--allowed-origins", "Other origins that may be used."),
    click.option(
        "--header",
        "-H",
        "headers",
        multiple=True,
        callback=_headers,
        metavar="NAME:VALUE",
        help="Sent with every call.",
    ),
    _reference("A bearer token", "--token"),
    _reference("An API key", "--api-key", "value"),
    click.option(
        "--api-key-header", "header", metavar="NAME", help="The key's header, if the spec does not say."
    ),
    click.option("--api-key-param", "param", metavar="NAME", help="The key's query parameter, likewise."),
    click.option("--username", help="For Basic, or OAuth's password grant."),
    _reference("The user's password", "--password"),
    click.option("--client-id", help="The OAuth client."),
    _reference("The OAuth client's secret", "--client-secret"),
    _reference("An OAuth refresh token", "--refresh-token"),
    click.option("--token-url", metavar="URL", help="OAuth's token endpoint."),
    _list("--scopes", "The OAuth scopes to ask for."),
    click.option(
        "--require-approval", type=click.Choice(get_args(ApprovalRule)), help="Which calls are asked about."
    ),
    click.option("--loop-responses", is_flag=True, default=None, help="Follow pages."),
    click.option("--timeout", type=float, metavar="SECONDS", help="For one exchange."),
    click.option("--retries", type=int, help="How often a failed request may be repeated."),
    click.option("--max-result-chars", type=int, help="The most characters in a result's text."),
    click.option(
        "--verify-ssl", metavar="true|false|FILE", help="Whether to check certificates, or a CA file."
    ),
]


def toolset_flags(command: Command) -> Command:
    for flag in reversed(_FLAGS):
        command = flag(command)
    return command


def resolve(source: str | None, flags: dict[str, Any]) -> tuple[str, LoadOptions]:
    """The spec's address and the options. With no source, the flags add to the environment."""
    given = {name: value for name, value in flags.items() if value is not None}
    if auth := {name: given.pop(name) for name in (*_CREDENTIAL, *_OAUTH) if name in given}:
        given["auth"] = auth
    if given.get("server", "").isdecimal():
        given["server"] = int(given["server"])
    if given.get("verify_ssl", "").lower() in ("true", "false"):
        given["verify_ssl"] = given["verify_ssl"].lower() == "true"
    source, options = read_env() if source is None else (source, LoadOptions())
    return source, options | cast(LoadOptions, given)


def open_toolset(source: str | None, flags: dict[str, Any]) -> Toolset:
    source, options = resolve(source, flags)
    return click.get_current_context().with_resource(load(source, **options))


def split_source(words: tuple[str, ...], last: str = "TOOL") -> tuple[str | None, str]:
    """`[SOURCE] TOOL`."""
    if len(words) not in (1, 2):
        raise click.UsageError(f"Expected [SOURCE] {last}")
    return words[0] if len(words) == 2 else None, words[-1]
