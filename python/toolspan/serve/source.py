"""The toolset being served, loaded again when a file that it came from changes."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, Protocol

from .. import LoadOptions, Toolset, ToolspanError, _core
from .._driver import drive, steps
from .._load import describe_source, split_options

POLL_SECONDS = 0.5


class Source(Protocol):
    loaded: Toolset
    tools: Toolset
    """What clients see. A call keeps the version that it began with."""

    async def watch(self, changed: Callable[[], Awaitable[None]], say: Callable[[str], None]) -> None: ...

    async def aclose(self) -> None: ...


class LiveSource:
    def __init__(self, source: str, options: LoadOptions, *, on_demand: bool = False) -> None:
        self._on_demand = on_demand
        # Every version shares one host, so a reload drops no connection under a running call.
        self._host, settings = split_options(options)
        self._watcher = _core.SpecWatcher(describe_source(source), settings)
        self.loaded = Toolset(self._finish(self._watcher.load()), [self._host])
        self.tools = self._shown(self.loaded)

    async def watch(self, changed: Callable[[], Awaitable[None]], say: Callable[[str], None]) -> None:
        while self._watcher.has_files():
            await asyncio.sleep(POLL_SECONDS)
            try:
                is_reloaded = await asyncio.to_thread(self._poll)
            except ToolspanError as error:
                say(f"Not reloaded, so the last good version is still served: {error}")
                continue
            if is_reloaded:
                say(f"Reloaded: {len(self.loaded)} tools")
                await changed()

    async def aclose(self) -> None:
        await self._host.aclose()

    def _shown(self, loaded: Toolset) -> Toolset:
        return loaded.on_demand() if self._on_demand else loaded

    def _poll(self) -> bool:
        core = self._finish(self._watcher.poll())
        if core is None:
            return False
        loaded = Toolset(core, [self._host])
        self.loaded, self.tools = loaded, self._shown(loaded)
        return True

    def _finish(self, machine: _core.Machine) -> Any:
        return drive(steps(machine, self._host, {})).payload
