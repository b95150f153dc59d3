"""Curated tools, and the agents that hold them."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from . import _core
from ._catalog_file import CatalogFile
from ._closing import Closing
from ._driver import Steps, adrive, drive, finish, steps
from ._encode import encode, encode_options
from ._errors import ToolspanError
from ._host import Approver, Context, Host, OnRefreshToken, Resolver, wants_log
from ._left_out import LEFT_OUT, LeftOut
from ._live import Now, Version, following
from ._load import LoadOptions, Source, describe_source, split_options
from ._result import Result
from ._toolset import Arguments, Toolset
from ._types import (
    AgentInfo,
    Auth,
    Binding,
    BindingChanges,
    CredentialInfo,
    Finding,
    ProviderInfo,
    ProviderSettings,
    Review,
    ToolChanges,
    ToolInfo,
    WrittenTool,
)

if TYPE_CHECKING:
    import httpx2

_CACHED_TOOLSETS = 256


class CatalogOptions(TypedDict, total=False):
    """How the calls of a catalog's tools are sent. All but `resolver` are as for `load`."""

    client: httpx2.Client | httpx2.AsyncClient | None
    approver: Approver | None
    on_refresh_token: OnRefreshToken | None
    verify_ssl: bool | str | None
    resolver: Resolver | None
    """Asked first for the secret of each reference, whenever a call needs it. None leaves it to toolspan."""


class Catalog(Closing):
    """Providers, their tools, and the agents that hold them. Safe to share between threads and processes.

    Each change is saved at once, and a tool is given by its name, its id or as "METHOD /path".
    """

    def __init__(
        self,
        source: str | os.PathLike[str] | Mapping[str, Any] | bytes | None = None,
        **options: Unpack[CatalogOptions],
    ) -> None:
        """`source` is a file, which the first change creates. Anything else stays in memory."""
        if unknown := options.keys() - CatalogOptions.__optional_keys__:
            message = f"`{min(unknown)}` is not an option of a catalog; give it to `toolset` or to a provider"
            raise ToolspanError(message, "invalid_option")
        if isinstance(source, str) and "://" in source:
            raise ToolspanError("A catalog reads secrets, so it is never opened from a URL", "forbidden_url")
        if isinstance(source, str | os.PathLike):
            self._file = CatalogFile(Path(source).absolute())
        else:
            text = encode(source, "catalog", "not_catalog") if isinstance(source, Mapping) else source
            self._file = CatalogFile(None, text)
        self._options = options
        self._host = self._new_host({})
        self._shared = lru_cache(_CACHED_TOOLSETS)(lambda text: self._follow(text, self._host))

    def __repr__(self) -> str:
        return f"<Catalog of {self._file.path or 'no file'}>"

    # Using it

    def toolset(self, agent: str | None = None, /, **options: Unpack[LoadOptions]) -> Toolset:
        """An agent's tools with their bindings, or all tools with none. It follows every change."""
        own = {key: value for key, value in options.items() if key in CatalogOptions.__optional_keys__}
        text = split_options({"agent": agent} | options)[1]
        self._file.current()
        if own:
            return Toolset._following(self._follow(text, self._new_host(own)), is_view=False)
        return Toolset._following(self._shared(text))

    def execute(
        self,
        tool: str,
        arguments: Arguments = None,
        *,
        auth: Auth | LeftOut | None = LEFT_OUT,
        context: Context | None = None,
    ) -> Result:
        """Runs a tool with its provider's URL and credential, but with no agent's binding."""
        return self.toolset().execute(self.tool(tool)["name"], arguments, auth=auth, context=context)

    async def aexecute(
        self,
        tool: str,
        arguments: Arguments = None,
        *,
        auth: Auth | LeftOut | None = LEFT_OUT,
        context: Context | None = None,
    ) -> Result:
        """`execute`, for asyncio."""
        return await self.toolset().aexecute(self.tool(tool)["name"], arguments, auth=auth, context=context)

    def instructions(self, agent: str, *, prefix: str | None = None) -> str:
        """An agent's instructions, with each `@mention` as the name that its model sees."""
        return self._file.current().instructions(agent, prefix)

    def check(self, agent: str | None = None, /, **options: Unpack[LoadOptions]) -> list[Finding]:
        """Findings about one agent or all, and advice on their tools, the gravest first."""
        found = self._file.current().check(split_options({"agent": agent} | options)[1])
        return [Finding(**finding) for finding in json.loads(found)]

    def export(self, agent: str | None = None) -> str:
        """The JSON of a small catalog with one agent and only what it needs, or that of the whole."""
        return self._file.current().text() if agent is None else self._file.current().export(agent)

    # Reading it

    def credentials(self) -> list[CredentialInfo]:
        return self._show("credentials")

    def providers(self) -> list[ProviderInfo]:
        return self._show("providers")

    def tools(self, provider: str | None = None) -> list[ToolInfo]:
        return self._show("tools", provider)

    def tool(self, tool: str) -> ToolInfo:
        info: ToolInfo = json.loads(self._file.current().show("tool", tool))
        return info

    def agents(self) -> list[AgentInfo]:
        return self._show("agents")

    # Importing

    def add_provider(
        self,
        name: str,
        spec: Source | bytes | None = None,
        *,
        tools: Sequence[WrittenTool] = (),
        **settings: Unpack[ProviderSettings],
    ) -> None:
        """Adds a provider in one step with the tools of its spec, and with any hand-written ones."""
        review = None if spec is None else self.review(name, spec, **settings)
        self._change("add_provider", name=name, settings=settings, review=review, tools=tools)

    def review(
        self, provider: str, spec: Source | bytes | None = None, **settings: Unpack[ProviderSettings]
    ) -> Review:
        """What importing a spec, by default the last one, would change. The provider may be new."""
        review: Review = drive(self._reviewing(provider, spec, settings))[0]
        return review

    async def areview(
        self, provider: str, spec: Source | bytes | None = None, **settings: Unpack[ProviderSettings]
    ) -> Review:
        """`review`, for asyncio."""
        review: Review = (await adrive(self._reviewing(provider, spec, settings)))[0]
        return review

    def apply(self, review: Review, *, accept_all: bool = False) -> None:
        """Carries out the decisions written in a review: all of them, or none."""
        self._change("apply", review=review, accept_all=accept_all)

    # Changing it

    def set_credential(self, name: str, credential: Auth) -> None:
        """Adds or rotates one. A literal secret goes to the vault, and leaves a reference."""
        self._change("set_credential", name=name, credential=credential)

    def remove_credential(self, name: str) -> None:
        self._change("remove_credential", name=name)

    def edit_provider(self, name: str, **changes: Unpack[ProviderSettings]) -> None:
        """None resets a setting. Of `headers`, only those that are given change."""
        self._change("edit_provider", name=name, changes=changes)

    def remove_provider(self, name: str) -> None:
        """Its tools go with it, from their agents too."""
        self._change("remove_provider", name=name)

    def add_tool(self, provider: str | None = None, **tool: Unpack[WrittenTool]) -> None:
        """Adds a hand-written tool."""
        self._change("add_tool", provider=provider, tool=tool)

    def edit_tool(self, tool: str, /, **changes: Unpack[ToolChanges]) -> None:
        """None gives a field back to the spec."""
        self._change("edit_tool", tool=tool, changes=changes)

    def remove_tool(self, tool: str) -> None:
        """It goes from its agents too, and the next import ignores it."""
        self._change("remove_tool", tool=tool)

    def set_agent(
        self,
        name: str,
        *,
        instructions: str | None = None,
        tools: Sequence[str] | Mapping[str, Binding] | None = None,
    ) -> None:
        """Adds or changes an agent. A list of `tools` keeps their bindings, and a mapping states them."""
        self._change("set_agent", name=name, instructions=instructions, tools=tools)

    def remove_agent(self, name: str) -> None:
        self._change("remove_agent", name=name)

    def bind(self, agent: str, tool: str, **changes: Unpack[BindingChanges]) -> None:
        """Gives an agent a tool, or changes how it uses one. No pin goes unless `unpin` names it."""
        self._change("bind", agent=agent, tool=tool, changes=changes)

    def unbind(self, agent: str, tool: str) -> None:
        self._change("unbind", agent=agent, tool=tool)

    def close(self) -> None:
        """Closes the connections that its toolsets have opened."""
        self._host.close()

    async def aclose(self) -> None:
        """`close`, with the connections of the running event loop too."""
        await self._host.aclose()

    def _new_host(self, own: Mapping[str, Any]) -> Host:
        return Host({**self._options, **own}, self._file.path.parent if self._file.path else Path())

    def _follow(self, options: str, host: Host) -> Now:
        earlier: _core.Toolset | None = None

        def make(catalog: _core.Catalog) -> Version:
            nonlocal earlier
            earlier = catalog.toolset(options, earlier)
            return Version(earlier, [host])

        return following([self._file.last_good], make)

    def _show(self, what: str, subject: str | None = None) -> list[Any]:
        shown: list[Any] = json.loads(self._file.current().show(what, subject))
        return shown

    def _reviewing(self, provider: str, spec: Source | bytes | None, settings: ProviderSettings) -> Steps:
        described = None if spec is None else _described(spec)
        machine = self._file.current().review(
            provider, described, encode_options(settings), _nonce(), wants_log()
        )
        return steps(machine, self._host, {})

    def _change(self, kind: str, /, **fields: object) -> None:
        text, nonce = encode_options({kind: fields}), _nonce()

        def change(catalog: _core.Catalog) -> _core.Catalog:
            changed, secrets = catalog.change(text, nonce)
            for reference, secret in secrets:
                finish(_core.vault_set(reference, secret))
            return changed

        self._file.change(change)


def _described(spec: Source | bytes) -> _core._Source:
    try:
        return {"text": spec.decode()} if isinstance(spec, bytes) else describe_source(spec)
    except UnicodeError:
        raise ToolspanError("The spec's bytes are not UTF-8; give its path", "syntax") from None


def _nonce() -> str:
    return os.urandom(4).hex()
