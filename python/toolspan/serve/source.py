"""The toolset being served, loaded again when a file that it came from changes."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from typing import Protocol

from .. import LoadOptions, Toolset, ToolspanError, _core
from .._driver import Steps, drive, steps
from .._files import _path_of
from .._load import describe_source, split_options
from .._stamp import Stamp, stamp

POLL_SECONDS = 0.5
_DAMAGE = ("broken_reference", "unfetched_reference", "skipped_operation")


class Source(Protocol):
    loaded: Toolset
    tools: Toolset
    """What clients see. A call keeps the version that it began with."""

    async def watch(self, changed: Callable[[], Awaitable[None]], say: Callable[[str], None]) -> None: ...

    async def aclose(self) -> None: ...


class LiveSource:
    def __init__(self, source: str, options: LoadOptions, *, on_demand: bool = False) -> None:
        self._source = source
        self._on_demand = on_demand
        # Every version shares one host, so a reload drops no connection under a running call.
        self._host, self._options = split_options(options)
        self._stamps: dict[str, Stamp] = {}
        self.loaded = self._load()
        self.tools = self._shown(self.loaded)

    async def watch(self, changed: Callable[[], Awaitable[None]], say: Callable[[str], None]) -> None:
        """Polls, since file events miss mounted volumes and the swapped links of a ConfigMap."""
        before = self._stamps
        while self._stamps:
            await asyncio.sleep(POLL_SECONDS)
            now = {url: _stamp(url) for url in self._stamps}
            # A file that differs from one look to the next is still being written.
            if now != self._stamps and now == before:
                try:
                    self.loaded, self.tools = await asyncio.to_thread(self._reload)
                except ToolspanError as error:
                    say(f"Not reloaded, so the last good version is still served: {error}")
                else:
                    say(f"Reloaded: {len(self.loaded)} tools")
                    await changed()
            before = now

    async def aclose(self) -> None:
        await self._host.aclose()

    def _shown(self, loaded: Toolset) -> Toolset:
        return loaded.on_demand() if self._on_demand else loaded

    def _reload(self) -> tuple[Toolset, Toolset]:
        """Loading forgives some damage, but an edit that adds to it is a broken one."""
        loaded = self._load()
        if not loaded:
            raise ToolspanError("The spec has no operations", "not_openapi")
        if (damage := _damage(loaded)) and (newly := damage - _damage(self.loaded)):
            raise ToolspanError(min(newly), "not_openapi")
        return loaded, self._shown(loaded)

    def _load(self) -> Toolset:
        machine = _core.Toolset.load(describe_source(self._source), self._options, False)
        return Toolset(drive(self._noting_files(steps(machine, self._host, {}))).payload, [self._host])

    def _noting_files(self, loading: Steps) -> Steps:
        """Stamps each file before it is read, so that an edit made meanwhile is not missed."""
        self._stamps, outcome = {}, None
        try:
            while True:
                kind, detail = loading.send(outcome)
                if kind == "read":
                    self._stamps[detail.url] = _stamp(detail.url)
                outcome = yield kind, detail
        except StopIteration as stop:
            return stop.value  # type: ignore[no-any-return]
        finally:
            loading.close()


def _damage(tools: Toolset) -> set[str]:
    return {note.message for note in tools.diagnostics if note.code in _DAMAGE}


def _stamp(url: str) -> Stamp:
    return stamp(_path_of(url))
