"""Runs the follower on a thread of its own, so that it works with an event loop or without."""

from __future__ import annotations

import asyncio
import atexit
import logging
import threading
import weakref
from collections.abc import Mapping
from concurrent.futures import Future
from typing import Any

from .. import _core
from .._fork import PerProcess, this_process
from .._host import Host
from .._load import with_tls_urls

_log = logging.getLogger("toolspan.kubernetes")
_threads: weakref.WeakSet[FollowerThread] = weakref.WeakSet()


class FollowerThread:
    def __init__(self, follower: _core.Follower) -> None:
        self.follower = follower
        self.tools: _core.Toolset
        self.started: Future[None] = Future()
        """Done once there are `tools`. It has the error if there will be none."""
        self.started.set_running_or_notify_cancel()
        self._process = this_process()
        self._thread = threading.Thread(target=self._run, name="toolspan", daemon=True)
        self._thread.start()
        _threads.add(self)

    @property
    def is_inherited(self) -> bool:
        """No thread survives a fork."""
        return self._process != this_process()

    def stop(self) -> None:
        if not self.is_inherited:
            self.follower.stop()

    def close(self) -> None:
        self.stop()
        if not self.is_inherited:
            self._thread.join()

    def _run(self) -> None:
        try:
            self.follower.run(self._take, lambda warning: _log.warning("%s", warning))
        except BaseException as error:
            if self.started.done():
                raise
            self.started.set_exception(error)

    def _take(self, tools: _core.Toolset) -> None:
        self.tools = tools
        if not self.started.done():
            self.started.set_result(None)


class FollowingHost(Host):
    """Ties the thread to the toolset: it ends when that is closed, or its last view is collected."""

    logs_calls = True

    def __init__(self, options: Mapping[str, Any], follower: _core.Follower) -> None:
        super().__init__(with_tls_urls(options))
        self._is_closed = False
        self._resuming = PerProcess(threading.Lock)
        self.thread = self._start(follower)

    def tools(self) -> _core.Toolset:
        """As of now. A forked child starts its own thread here."""
        if self.thread.is_inherited and not self._is_closed:
            with self._resuming.get():
                if self.thread.is_inherited:
                    thread = self._start(self.thread.follower.successor())
                    wait_for_start(thread)
                    self.thread = thread
        return self.thread.tools

    def close(self) -> None:
        self._is_closed = True
        self.thread.close()
        super().close()

    async def aclose(self) -> None:
        self._is_closed = True
        self.thread.stop()
        await asyncio.to_thread(self.thread.close)
        await super().aclose()

    def _start(self, follower: _core.Follower) -> FollowerThread:
        thread = FollowerThread(follower)
        weakref.finalize(self, thread.stop)
        return thread


def wait_for_start(thread: FollowerThread) -> None:
    try:
        thread.started.result()
    except BaseException:
        thread.stop()
        raise


async def await_start(thread: FollowerThread) -> None:
    try:
        await asyncio.wrap_future(thread.started)
    except BaseException:
        thread.stop()
        raise


@atexit.register
def _close_all() -> None:
    """Python would end a daemon thread in the middle of the extension's code, which crashes."""
    for thread in list(_threads):
        thread.close()
