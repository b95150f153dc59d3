"""The toolset being served, where it is from a catalog."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from .. import LoadOptions, Toolset, ToolspanError, _core
from .._catalog import Catalog
from .._live import Version
from .source import POLL_SECONDS

_NOTHING = Version(_core.Toolset.combine([]), [])


class _Look(NamedTuple):
    version: Version
    """The one to serve."""
    trouble: str | None = None
    """What is wrong with the file's."""


class CatalogSource:
    def __init__(self, catalog: Catalog, options: LoadOptions, *, on_demand: bool = False) -> None:
        self._catalog, self._on_demand = catalog, on_demand
        self._live = catalog.toolset(**options)
        self._take(self._live._now())

    def _take(self, version: Version) -> None:
        self._version = version
        self.loaded = Toolset(version.core, version.hosts)
        self.tools = self.loaded.on_demand() if self._on_demand else self.loaded

    def _look(self) -> _Look:
        try:
            faults = self._catalog._show("faults")
        except ToolspanError as error:
            return _Look(self._version, f"Not reloaded, so the last good version is still served: {error}")
        try:
            version = self._live._now()
        except ToolspanError as error:
            # The file is sound, so its agent has been taken away on purpose.
            return _Look(_NOTHING, f"No tools are served: {error}")
        if faults:
            return _Look(version, f"{faults[0]}, so tools may be withheld. Run `toolspan check`")
        return _Look(version)

    async def watch(self, changed: Callable[[], Awaitable[None]], say: Callable[[str], None]) -> None:
        said = None
        while True:
            await asyncio.sleep(POLL_SECONDS)
            version, trouble = await asyncio.to_thread(self._look)
            if trouble and trouble != said:
                say(trouble)
            said = trouble
            if version is not self._version:
                self._take(version)
                say(f"Reloaded: {len(self.loaded)} tools")
                await changed()

    async def aclose(self) -> None:
        await self._live.aclose()
        await self._catalog.aclose()
