"""The library's options as flags."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Collection
from typing import Any, TypeVar, get_args

import click

from .. import ToolspanError, _core
from .._driver import finish
from .._types import ApprovalRule, Detail, SecretField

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


def _headers(
    _context: click.Context, _flag: click.Parameter, values: tuple[str, ...]
) -> dict[str, str] | None:
    return {name: value.strip() for name, value in assignments(values, ":").items()} or None


def _json(_context: click.Context, _flag: click.Parameter, text: str | None) -> Any:
    try:
        return None if text is None else json.loads(text)
    except ValueError as error:
        raise click.BadParameter(f"not JSON: {error}") from None


def _checked(_context: click.Context, _flag: click.Parameter, reference: str | None) -> str | None:
    """A secret written out would stay in the shell's history, and show in the list of processes."""
    if reference is not None and not _core.is_secret_reference(reference):
        raise click.BadParameter(
            "give a secret as a reference: env:NAME or file:PATH, or keyring:NAME for the vault"
        )
    return reference


def revealed(reference: str) -> str:
    if reference == "file:-":
        if not (secret := _core.trim_secret(sys.stdin.read())):
            raise click.UsageError("The secret `file:-` cannot be read: it is empty")
        return secret
    try:
        return str(finish(_core.find_secret(reference)))
    except ToolspanError as error:
        raise click.UsageError(str(error)) from None


def read_secret(context: click.Context, flag: click.Parameter, reference: str | None) -> str | None:
    return _checked(context, flag, reference) and revealed(reference or "")


def list_flag(flag: str, text: str, *names: str) -> Callable[[Command], Command]:
    return click.option(flag, *names, multiple=True, callback=_items, metavar="A,B", help=text)


def pairs_flag(text: str, *names: str) -> Callable[[Command], Command]:
    return click.option(*names, multiple=True, callback=_mapping, metavar="NAME=VALUE", help=text)


def reference_flag(
    text: str, *names: str, callback: Callable[..., str | None] = read_secret
) -> Callable[[Command], Command]:
    return click.option(
        *names, callback=callback, metavar="REF", help=f"{text}, as env:NAME, file:PATH or keyring:NAME."
    )


_FILTERS = ("operations", "tags", "paths", "methods")
SECRET_FLAGS = get_args(SecretField)
CREDENTIAL_FLAGS = ("header", "param", "username", "client_id", "token_url", "scopes", *SECRET_FLAGS)
_FLAGS: dict[str, Callable[[Any], Any]] = {
    **{name: list_flag(f"--{name}", f"Keep only these {name}.") for name in _FILTERS},
    **{f"exclude_{name}": list_flag(f"--exclude-{name}", f"Leave out these {name}.") for name in _FILTERS},
    "agent": click.option(
        "--agent", metavar="NAME", help="The agent whose tools to take, in a catalog or manifests."
    ),
    "names": click.option("--names", metavar="RULE", help="The rename rule, such as s/_v1$//,snake."),
    "prefix": click.option("--prefix", help="Goes in front of every name."),
    "detail": click.option(
        "--detail", type=click.Choice(get_args(Detail)), help="How much the model is shown."
    ),
    "pins": pairs_flag("Fix an argument to a value.", "--pin", "--pins", "pins"),
    "from_context": pairs_flag("Fix an argument to a key of the context.", "--from-context"),
    "tools": click.option("--tools", callback=_json, metavar="JSON", help="Settings for single tools."),
    "keep_slashes": list_flag("--keep-slashes", "Path parameters that may span segments."),
    "base_url": click.option("--base-url", metavar="URL", help="Where every call goes."),
    "server": click.option("--server", help="One of the spec's servers, by position, URL or description."),
    "server_variables": pairs_flag(
        "A variable of the server's URL.", "--server-variable", "--server-variables", "server_variables"
    ),
    "allowed_origins": list_flag("--allowed-origins", "Other origins that may be used."),
    "headers": click.option(
        "--header",
        "-H",
        "headers",
        multiple=True,
        callback=_headers,
        metavar="NAME:VALUE",
        help="Sent with every call.",
    ),
    "keyed_auth": click.option(
        "--auth",
        "keyed_auth",
        multiple=True,
        metavar="NAME[:FIELD]=REF",
        help="One API's credential, among several.",
    ),
    "token": reference_flag("A bearer token", "--token", callback=_checked),
    "value": reference_flag("An API key", "--api-key", "value", callback=_checked),
    "header": click.option(
        "--api-key-header", "header", metavar="NAME", help="The key's header, if the spec does not say."
    ),
    "param": click.option(
        "--api-key-param", "param", metavar="NAME", help="The key's query parameter, likewise."
    ),
    "username": click.option("--username", help="For Basic, or OAuth's password grant."),
    "password": reference_flag("The user's password", "--password", callback=_checked),
    "client_id": click.option("--client-id", help="The OAuth client."),
    "client_secret": reference_flag("The OAuth client's secret", "--client-secret", callback=_checked),
    "refresh_token": reference_flag("An OAuth refresh token", "--refresh-token", callback=_checked),
    "token_url": click.option("--token-url", metavar="URL", help="OAuth's token endpoint."),
    "scopes": list_flag("--scopes", "The OAuth scopes to ask for."),
    "require_approval": click.option(
        "--require-approval", type=click.Choice(get_args(ApprovalRule)), help="Which calls are asked about."
    ),
    "loop_responses": click.option("--loop-responses", is_flag=True, default=None, help="Follow pages."),
    "timeout": click.option("--timeout", type=float, metavar="SECONDS", help="For one exchange."),
    "retries": click.option("--retries", type=int, help="How often a failed request may be repeated."),
    "max_result_chars": click.option(
        "--max-result-chars", type=int, help="The most characters in a result's text."
    ),
    "verify_ssl": click.option(
        "--verify-ssl",
        metavar="true|false|FILE",
        help="Whether to check the API's certificate, or its CA file.",
    ),
}


def flags_named(names: Collection[str]) -> list[Callable[[Any], Any]]:
    return [flag for name, flag in _FLAGS.items() if name in names]


def together(*flags: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for flag in reversed(flags):
            command = flag(command)
        return command

    return decorate


toolset_flags = together(*_FLAGS.values())


def as_options(flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that were given, with each secret still a reference."""
    given = {name: value for name, value in flags.items() if value is not None}
    if auth := {name: given.pop(name) for name in CREDENTIAL_FLAGS if name in given}:
        given["auth"] = auth
    if given.get("server", "").isdecimal():
        given["server"] = int(given["server"])
    if given.get("verify_ssl", "").lower() in ("true", "false"):
        given["verify_ssl"] = given["verify_ssl"].lower() == "true"
    return given
