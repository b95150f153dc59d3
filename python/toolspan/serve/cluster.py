"""The toolset being served, where it is an Agent's in a cluster."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable

from .. import LoadOptions, Toolset
from .._load import split_options
from ..kubernetes import WAIT_SECONDS
from ..kubernetes._following import Following


class ClusterSource:
    def __init__(self, agent: str, options: LoadOptions, *, on_demand: bool = False) -> None:
        self._on_demand = on_demand
        self._host, core_options = split_options(options)
        self._following = Following(agent, None, WAIT_SECONDS, core_options)
        self._take()

    def _take(self) -> None:
        self._core = self._following.core
        self.loaded = Toolset(self._core, [self._host])
        self.tools = self.loaded.on_demand() if self._on_demand else self.loaded

    async def watch(self, changed: Callable[[], Awaitable[None]], say: Callable[[str], None]) -> None:
        loop, heard = asyncio.get_running_loop(), asyncio.Event()
        self._following.on_change = lambda: loop.call_soon_threadsafe(heard.set)
        while True:
            heard.clear()
            if self._following.core is not self._core:
                self._take()
                say(f"Reloaded: {len(self.loaded)} tools")
                await changed()
            await heard.wait()

    async def aclose(self) -> None:
        self._following.on_change = None
        self._following.stop()
        await self._host.aclose()
