"""The ways to get a toolset."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

from . import _core
from ._driver import Steps, adrive, drive, steps
from ._encode import encode, encode_options
from ._errors import ToolspanError
from ._host import Approver, Host, OnAudit, OnRefreshToken, wants_log
from ._toolset import Toolset
from ._types import Options

if TYPE_CHECKING:
    import httpx2

Source: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]


class LoadOptions(Options, total=False):
    """The core's options, and those that hold Python's own objects."""

    client: httpx2.Client | httpx2.AsyncClient | None
    """Sends the requests, in place of toolspan's own client. It stays yours to close."""
    approver: Approver | None
    """Asked about each call that needs approval: True sends it, False denies it, None leaves it pending."""
    on_audit: OnAudit | None
    """Given each call's record as it ends. If it raises, no write is sent until it has taken that one."""
    before_write: OnAudit | None
    """Given each write's record so far, just before it is sent. If it raises, the write is not sent."""
    on_refresh_token: OnRefreshToken | None
    """Given each new OAuth refresh token, and the context of the call that got it."""


def parse(text: str | bytes, **options: Unpack[LoadOptions]) -> Toolset:
    """A toolset from a spec's JSON or YAML. It reads no file but an overlay, so references stay open."""
    if not isinstance(text, str | bytes | bytearray):
        raise ToolspanError(
            "`parse` takes text or bytes; for a path or a parsed document, use `load`", "misuse"
        )
    host, core_options = split_options(options)
    try:
        if not options.get("overlays"):
            return Toolset(_core.parse(text, core_options), [host])
        parsing = _core.parse_with_overlays(text, core_options, wants_log())
        return Toolset(drive(steps(parsing, host, {})).payload, [host])
    except UnicodeEncodeError:
        raise ToolspanError("The text holds half a surrogate pair; pass the file's bytes", "syntax") from None


def load(source: Source, **options: Unpack[LoadOptions]) -> Toolset:
    """A toolset from a spec or manifests: a path, a URL or a parsed document."""
    host, loading = _start(source, options)
    return Toolset(drive(loading).payload, [host])


async def aload(source: Source, **options: Unpack[LoadOptions]) -> Toolset:
    """`load`, for asyncio."""
    host, loading = _start(source, options)
    return Toolset((await adrive(loading)).payload, [host])


def from_env(variables: Mapping[str, str] | None = None, **options: Unpack[LoadOptions]) -> Toolset:
    """A toolset from the `OPENAPI_*` variables of the environment or a mapping, then `options`."""
    source, configured = _read_env(variables)
    host, loading = _start(source, options, configured)
    return Toolset(drive(loading).payload, [host])


def _read_env(variables: Mapping[str, str] | None) -> tuple[str, LoadOptions]:
    def readable(mapping: Mapping[str, object]) -> str:
        given = {name: str(value) for name, value in mapping.items() if value is not None}
        return json.dumps({_valid(name): _valid(value) for name, value in given.items()})

    environment = readable(os.environ)
    config = json.loads(
        _core.from_env(environment if variables is None else readable(variables), environment)
    )
    return config["source"], config["options"]


def _valid(text: str) -> str:
    """Some other variable that is not UTF-8 must not stop ours from being read."""
    return text.encode(errors="replace").decode()


def with_tls_urls(options: Mapping[str, Any]) -> Mapping[str, Any]:
    """A CA file or a client certificate may be read again after the program has changed its folder."""
    return {
        **options,
        **{key: _as_urls(options[key]) for key in ("verify_ssl", "client_cert") if key in options},
    }


def _as_urls(files: object) -> object:
    if isinstance(files, list | tuple):
        return [_as_urls(file) for file in files]
    path = os.fspath(files) if isinstance(files, os.PathLike) else files
    # PEM text in the place of a path is left for the core to refuse.
    if not isinstance(path, str) or not path.strip() or path.startswith("file:") or "-----" in path:
        return path
    from ._files import url_of

    return url_of(path)


def with_overlay_urls(options: Mapping[str, Any]) -> Mapping[str, Any]:
    """An overlay's path starts from the current folder, which the core does not know."""
    overlays = options.get("overlays")
    if not isinstance(overlays, Sequence) or isinstance(overlays, str):
        return options
    described = [describe_source(each) if isinstance(each, str | os.PathLike) else each for each in overlays]
    return {**options, "overlays": described}


def with_folder_url(options: Mapping[str, Any]) -> Mapping[str, Any]:
    """The folder of files stays where it is if the program changes its own."""
    folder = options.get("files")
    path = os.fspath(folder) if isinstance(folder, os.PathLike) else folder
    if not isinstance(path, str) or not path.strip() or "://" in path:
        return options
    from ._files import url_of

    return {**options, "files": url_of(os.path.realpath(os.path.expanduser(path)))}  # noqa: PTH111 (it never raises)


def split_options(options: Mapping[str, Any], lower: Mapping[str, Any] | None = None) -> tuple[Host, str]:
    """What the host keeps, and the JSON of the rest, which the core lays over `lower`."""
    options = with_folder_url(with_overlay_urls(with_tls_urls(options)))
    rest = {key: value for key, value in options.items() if key not in Host.OPTIONS}
    # The core names an option that holds a function, as it does any other mistake.
    rest |= {key: "\0function" for key, value in rest.items() if callable(value)}
    if lower is None:
        return Host(options), encode_options(rest)
    lower = with_tls_urls(lower)
    host = Host({**lower, **{key: value for key, value in options.items() if value is not None}})
    return host, encode([lower, rest], "options", "invalid_option")


def describe_source(source: Source) -> _core.SourceRecord:
    if isinstance(source, Mapping):
        return {"text": encode(source, "document", "not_openapi")}
    if not isinstance(source, str | os.PathLike):
        raise ToolspanError(
            "`load` takes a path, a URL or a parsed document; for bytes, use `parse`", "misuse"
        )
    from ._files import url_of

    return {"address": _valid(os.fspath(source)), "file_url": url_of(source)}


def _start(source: Source, options: LoadOptions, lower: LoadOptions | None = None) -> tuple[Host, Steps]:
    host, core_options = split_options(options, lower)
    return host, steps(_core.load(describe_source(source), core_options, wants_log()), host, {})
