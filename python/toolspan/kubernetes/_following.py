"""Runs a follower on a thread of its own, so that it works in any program, with an event loop or without."""

from __future__ import annotations

import asyncio
import os
import threading
import weakref
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import aclosing, suppress
from typing import Any, NamedTuple

from .. import _core
from .._fork import PerProcess, Process, leave_alone, this_process
from .._host import Host
from ._cluster import Cluster
from ._follower import Follower


class _Thread(NamedTuple):
    process: Process
    thread: threading.Thread
    cancel: Callable[[], object]


class Following:
    def __init__(
        self, agent: str, kubeconfig: str | os.PathLike[str] | None, wait: float, options: str
    ) -> None:
        self.on_change: Callable[[], object] | None = None
        """Called on the follower's thread."""
        self._agent, self._kubeconfig, self._wait, self._options = agent, kubeconfig, wait, options
        self._follower: Follower | None = None
        self._is_stopped = False
        self._starting = PerProcess(threading.Lock)
        self._running = self._start()

    @property
    def core(self) -> _core.Toolset:
        """The tools as of now. No thread survives a fork, so a child starts its own here."""
        if self._running.process != this_process() and not self._is_stopped:
            with self._starting.get():
                if self._running.process != this_process():
                    leave_alone((self._running, self._follower))
                    self._running = self._start()
        return self._core

    def _start(self) -> _Thread:
        started: Future[Callable[[], object]] = Future()
        thread = threading.Thread(
            target=lambda: asyncio.run(self._run(started)), name="toolspan", daemon=True
        )
        thread.start()
        return _Thread(this_process(), thread, started.result())

    async def _run(self, started: Future[Callable[[], object]]) -> None:
        try:
            async with aclosing(Cluster(self._kubeconfig)) as cluster:
                follower = Follower(cluster, self._agent, self._options)
                if self._follower:
                    await follower.take_over(self._follower, self._change)
                else:
                    self._core = await follower.start(self._wait)
                self._follower = follower
                task = asyncio.create_task(follower.follow(self._change))
                started.set_result(lambda: task.get_loop().call_soon_threadsafe(task.cancel))
                with suppress(asyncio.CancelledError):
                    await task
        except BaseException as error:
            if started.done():
                raise
            started.set_exception(error)

    def _change(self, core: _core.Toolset) -> None:
        self._core = core
        if on_change := self.on_change:
            on_change()

    def stop(self) -> None:
        self._is_stopped = True
        if self._running.process == this_process():
            # Its loop is closed if it has stopped before.
            with suppress(RuntimeError):
                self._running.cancel()

    def close(self) -> None:
        self.stop()
        if self._running.process == this_process():
            self._running.thread.join()


class FollowingHost(Host):
    """Ties the thread to the toolset: it ends when that is closed, or its last view is collected."""

    logs_calls = True

    def __init__(self, options: Mapping[str, Any], start: Callable[[], Following]) -> None:
        super().__init__(options)
        self.tokens = _core.TokenCache()
        self.following = start()
        weakref.finalize(self, self.following.stop)

    def close(self) -> None:
        self.following.close()
        super().close()

    async def aclose(self) -> None:
        await asyncio.to_thread(self.following.close)
        await super().aclose()
