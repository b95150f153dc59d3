"""Runs a follower on a thread of its own, so that it works in any program, with an event loop or without."""

from __future__ import annotations

import asyncio
import os
import threading
import weakref
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import aclosing, suppress
from typing import Any

from .. import _core
from .._host import Host
from ._cluster import Cluster
from ._follower import Follower


class Following:
    core: _core.Toolset
    """The tools as of now."""

    def __init__(
        self, agent: str, kubeconfig: str | os.PathLike[str] | None, wait: float, options: str
    ) -> None:
        self.on_change: Callable[[], object] | None = None
        """Called on the follower's thread."""
        started: Future[Callable[[], object]] = Future()

        async def run() -> None:
            try:
                async with aclosing(Cluster(kubeconfig)) as cluster:
                    follower = Follower(cluster, agent, options)
                    self.core = await follower.start(wait)
                    task = asyncio.create_task(follower.follow(self._change))
                    started.set_result(lambda: task.get_loop().call_soon_threadsafe(task.cancel))
                    with suppress(asyncio.CancelledError):
                        await task
            except BaseException as error:
                if started.done():
                    raise
                started.set_exception(error)

        self._thread = threading.Thread(target=lambda: asyncio.run(run()), name="toolspan", daemon=True)
        self._thread.start()
        self._cancel = started.result()

    def _change(self, core: _core.Toolset) -> None:
        self.core = core
        if on_change := self.on_change:
            on_change()

    def stop(self) -> None:
        # Its loop is closed if it has stopped before.
        with suppress(RuntimeError):
            self._cancel()

    def close(self) -> None:
        self.stop()
        self._thread.join()


class FollowingHost(Host):
    """Ties the thread to the toolset: it ends when that is closed, or its last view is collected."""

    logs_calls = True

    def __init__(self, options: Mapping[str, Any], start: Callable[[], Following]) -> None:
        super().__init__(options)
        self.following = start()
        weakref.finalize(self, self.following.stop)

    def close(self) -> None:
        self.following.close()
        super().close()

    async def aclose(self) -> None:
        await asyncio.to_thread(self.following.close)
        await super().aclose()
