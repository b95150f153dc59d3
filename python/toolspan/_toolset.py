from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Self, TypeAlias, Unpack

from . import _core
from ._driver import Steps, adrive, drive, steps
from ._encode import encode_arguments, encode_options, readable_context
from ._errors import location_of
from ._host import Context, Host, wants_log
from ._request import Request
from ._respond import Responder, RespondOptions, Turn
from ._result import Result
from ._tool import Tool
from ._types import Auth, Diagnostic, Dialect, Filters, Finding

Arguments: TypeAlias = Mapping[str, Any] | str | None


class Toolset:
    """Tools that a model can be shown and can call. Safe to share between threads and tasks."""

    def __init__(self, core: _core.Toolset, hosts: Sequence[Host], *, is_view: bool = False) -> None:
        self._core = core
        self._hosts = hosts
        self._is_view = is_view

    @cached_property
    def _names(self) -> list[str]:
        return self._core.names()

    def __len__(self) -> int:
        return len(self._names)

    def __iter__(self) -> Iterator[Tool]:
        return (Tool(self._core, name) for name in self._names)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self._core.part_of(name) is not None

    def __getitem__(self, name: str) -> Tool:
        return Tool(self._core, name)

    def __repr__(self) -> str:
        return f"<Toolset of {len(self)} tools>"

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """What was skipped or changed, and why."""
        notes = json.loads(self._core.diagnostics())
        return [Diagnostic(note["code"], note["message"], location_of(note["location"])) for note in notes]

    def check(self) -> list[Finding]:
        """Findings about its specs, and advice on its tools under its options, the gravest first."""
        return [Finding(**finding) for finding in json.loads(_core.check_toolset(self._core))]

    def definitions(self, dialect: Dialect, strict: bool = False) -> list[Any]:
        """One entry for each tool, in the provider's format."""
        entries: list[Any] = json.loads(self._core.definitions(dialect, strict))
        return entries

    def select(self, **filters: Unpack[Filters]) -> Toolset:
        """A cheap, narrower view, for one user or one turn."""
        return Toolset(self._core.select(encode_options(filters)), self._hosts, is_view=True)

    def search(self, query: str, limit: int | None = None) -> list[Tool]:
        """The tools that best fit a request in everyday words, best first: at most `limit`, or five."""
        return [self[name] for name in _core.find_tools(self._core, query, encode_options({"limit": limit}))]

    def on_demand(self) -> Toolset:
        """A view of three tools that find, describe and call these ones."""
        return Toolset(_core.on_demand(self._core), self._hosts, is_view=True)

    def request(
        self,
        name: str,
        arguments: Arguments = None,
        *,
        auth: Auth | None = None,
        context: Context | None = None,
    ) -> Request:
        """The request that a call would send. Sends nothing, and raises if the arguments are bad."""
        text, body = self._core.request(name, encode_arguments(arguments), _call_options(auth, context, None))
        built = json.loads(text)
        return Request(built["request"], body, built["masked"])

    def call(
        self,
        name: str,
        arguments: Arguments = None,
        *,
        auth: Auth | None = None,
        context: Context | None = None,
        approved: bool | None = None,
    ) -> Result:
        """Runs a tool. Whatever a model could cause or should read is a result, never an exception."""
        return Result(*drive(self._start(name, arguments, auth, context, approved, bare=False)))

    async def acall(
        self,
        name: str,
        arguments: Arguments = None,
        *,
        auth: Auth | None = None,
        context: Context | None = None,
        approved: bool | None = None,
    ) -> Result:
        """`call`, for asyncio. Cancelling the task stops the call."""
        return Result(*await adrive(self._start(name, arguments, auth, context, approved, bare=False)))

    def respond(self, response: object, **options: Unpack[RespondOptions]) -> Turn:
        """Runs the tool calls of a model's response, given as its SDK's object, plain data or JSON text."""
        return Responder(self._core, self._hosts, response, options).run()

    async def arespond(self, response: object, **options: Unpack[RespondOptions]) -> Turn:
        """`respond`, for asyncio. Cancelling the task stops its calls."""
        return await Responder(self._core, self._hosts, response, options).arun()

    def execute(
        self,
        name: str,
        arguments: Arguments = None,
        *,
        auth: Auth | None = None,
        context: Context | None = None,
    ) -> Result:
        """Runs the bare operation, for a developer: no pins, approval or paging."""
        return Result(*drive(self._start(name, arguments, auth, context, None, bare=True)))

    async def aexecute(
        self,
        name: str,
        arguments: Arguments = None,
        *,
        auth: Auth | None = None,
        context: Context | None = None,
    ) -> Result:
        """`execute`, for asyncio."""
        return Result(*await adrive(self._start(name, arguments, auth, context, None, bare=True)))

    def needs_approval(
        self,
        name: str,
        arguments: Arguments = None,
        *,
        auth: Auth | None = None,
        context: Context | None = None,
    ) -> bool:
        """Whether `call` would give `needs_approval`. It asks any approver, and sends nothing."""
        return Result(*drive(self._rehearse(name, arguments, auth, context))).outcome == "needs_approval"

    async def aneeds_approval(
        self,
        name: str,
        arguments: Arguments = None,
        *,
        auth: Auth | None = None,
        context: Context | None = None,
    ) -> bool:
        """`needs_approval`, for asyncio."""
        return (
            Result(*await adrive(self._rehearse(name, arguments, auth, context))).outcome == "needs_approval"
        )

    def _rehearse(self, name: str, arguments: Arguments, auth: Auth | None, context: Context | None) -> Steps:
        text = encode_arguments(arguments)
        machine = self._core.rehearse(name, text, _call_options(auth, context, None))
        return self._steps(machine, name, text, context)

    def _start(
        self,
        name: str,
        arguments: Arguments,
        auth: Auth | None,
        context: Context | None,
        approved: bool | None,
        *,
        bare: bool,
    ) -> Steps:
        text, options = encode_arguments(arguments), _call_options(auth, context, approved)
        machine = self._core.call(name, text, options, bare, wants_log())
        return self._steps(machine, name, text, context)

    def _steps(self, machine: _core.Machine, name: str, arguments: str, context: Context | None) -> Steps:
        part = _core.part_of_call(self._core, name, arguments)
        return steps(machine, Host({}) if part is None else self._hosts[part], context or {})

    def close(self) -> None:
        """Closes the connections that toolspan opened. A view from `select` leaves that to its toolset."""
        for host in () if self._is_view else self._hosts:
            host.close()

    async def aclose(self) -> None:
        """`close`, with the connections of the running event loop too."""
        for host in () if self._is_view else self._hosts:
            await host.aclose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


def combine(*toolsets: Toolset) -> Toolset:
    """Several APIs as one toolset. Each tool keeps its own server, credential and options."""
    core = _core.Toolset.combine([toolset._core for toolset in toolsets])
    hosts = [host for toolset in toolsets for host in toolset._hosts]
    return Toolset(core, hosts, is_view=any(toolset._is_view for toolset in toolsets))


def _call_options(auth: Auth | None, context: Context | None, approved: bool | None) -> str:
    given = (("auth", auth), ("context", context and readable_context(context)), ("approved", approved))
    return encode_options({key: value for key, value in given if value is not None})
