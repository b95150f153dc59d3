"""Runs the steps that must finish whatever becomes of their caller, as in spending a one-use refresh token.

They run on a thread of their own, which no cancellation or interrupt reaches, and which the process waits
for as it exits. What belongs to the caller, a callback or its AsyncClient, is handed back to its thread or
its event loop for as long as that is there.
"""

from __future__ import annotations

import asyncio
import json
import threading
from concurrent.futures import Future, wait
from contextlib import suppress
from contextvars import copy_context
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _core
from ._background import unfinished
from ._driver import Run, Waits, await_for, drive, wait_for
from ._errors import ToolspanError
from ._replies import failed
from ._warn import describe

if TYPE_CHECKING:
    from ._clients import Clients

_LOOK_SECONDS = 0.02
_CALLER_LEFT = object()


class _Errand(NamedTuple):
    """One wait that is handed back to the caller."""

    kind: str
    detail: Any
    outcome: Future[object]

    def run(self) -> None:
        # A signal's handler may have run it, to close the toolset.
        if self.outcome.done():
            return
        self.outcome.set_running_or_notify_cancel()
        try:
            self.outcome.set_result(wait_for(self.kind, self.detail))
        except Exception as error:
            self.outcome.set_exception(error)

    async def arun(self) -> None:
        if not self.outcome.set_running_or_notify_cancel():
            return
        try:
            self.outcome.set_result(await await_for(self.kind, self.detail))
        except Exception as error:
            self.outcome.set_exception(error)
        finally:
            if not self.outcome.done():
                self.outcome.set_result(_CALLER_LEFT)


class _LastingTask(asyncio.Task[None]):
    """A program that ends cancels each task and waits, as `asyncio.run` does. This one it only waits for."""

    def cancel(self, msg: Any = None) -> bool:
        return False


class Shielded:
    def __init__(self, run: Run, step: _core.Step) -> None:
        self.run, self._step = run, step
        self._caller = threading.current_thread()
        self._thread = threading.Thread(
            target=copy_context().run, args=[self._work], name="toolspan-shield", daemon=False
        )
        self._outcome: Future[_core.Step] = Future()
        self._errands: SimpleQueue[_Errand | None] = SimpleQueue()
        self._last_errand: _Errand | None = None
        """Of those that the caller's thread was given."""
        self._is_abandoned = False
        self._is_joined = False
        self._clients: Clients | None = None
        self._tasks: list[asyncio.Task[None]] = []
        """The loop holds its tasks only weakly."""

    def wait(self) -> _core.Step:
        """The first step that need not finish."""
        if not self._start():
            return drive(self._steps())
        while errand := self._errands.get():
            errand.run()
        return self._outcome.result()

    async def await_(self) -> _core.Step:
        self.run.loop = asyncio.get_running_loop()
        if not self._start():
            return drive(self._steps())
        return await asyncio.wrap_future(self._outcome)

    def abandon(self) -> None:
        """Nobody waits any longer. The machine is closed once it may be."""
        self._is_abandoned = True
        _core.cancel(self.run.machine)
        # This works only if the thread has not begun.
        self._outcome.cancel()
        self._outcome.add_done_callback(lambda _: self.run.close())

    def join(self) -> None:
        """Waits for the end, even from a signal's handler that has interrupted the call."""
        self._is_joined = True
        here = threading.current_thread()
        while self._thread.is_alive() and here is not self._thread:
            if here is self._caller and not self._is_abandoned and (errand := self._last_errand):
                if errand.outcome.running():
                    # It cannot end before this has returned.
                    return
                errand.run()
            self._thread.join(_LOOK_SECONDS)

    async def ajoin(self) -> None:
        self._is_joined = True
        while self._thread.is_alive() and asyncio.current_task() not in self._tasks:
            await asyncio.sleep(_LOOK_SECONDS)

    def _start(self) -> bool:
        """False if no thread can be started, as while the interpreter shuts down."""
        self.run.host.has_background_work = True
        unfinished.add(self)
        try:
            self._thread.start()
        except RuntimeError:
            unfinished.discard(self)
            return False
        return True

    def _work(self) -> None:
        try:
            if self._outcome.set_running_or_notify_cancel():
                self._outcome.set_result(drive(self._steps(), self._wait_for))
        except BaseException as error:
            self._outcome.set_exception(error)
        finally:
            unfinished.discard(self)
            self._errands.put(None)
            if self._clients:
                self._clients.close()

    def _steps(self) -> Waits[_core.Step]:
        step, first_error = self._step, None
        while step.must_finish:
            try:
                record = json.loads(step.json)
                step = yield from self.run.advance(record["step"], record.get("with"), step)
            except Exception as error:
                # The machine still has to give up what it holds.
                if first_error:
                    raise
                first_error = error
                _core.cancel(self.run.machine)
                try:
                    step = self.run.resume(failed(describe(error)))
                except ToolspanError:
                    # It has ended, perhaps with that very error.
                    break
        if first_error:
            raise first_error
        return step

    def _wait_for(self, kind: str, detail: Any) -> object:
        host = self.run.host
        if kind == "callback" or (kind == "send" and host.has_async_client):
            errand = _Errand(kind, detail, Future())
            outcome = self._ask_loop(self.run.loop, errand) if self.run.loop else self._ask_thread(errand)
            if outcome is not _CALLER_LEFT:
                return outcome
        if kind == "send":
            # The toolset's own connections may be closed meanwhile, and an idle one may have gone stale.
            self._clients = self._clients or host.clients().with_new_connections()
            _, outgoing, body = detail
            return self._clients.send(outgoing, body)
        return wait_for(kind, detail)

    def _ask_thread(self, errand: _Errand) -> object:
        self._last_errand = errand
        self._errands.put(errand)
        while not wait([errand.outcome], _LOOK_SECONDS).done:
            if self._is_abandoned and not errand.outcome.done():
                return _CALLER_LEFT
        return errand.outcome.result()

    def _ask_loop(self, loop: asyncio.AbstractEventLoop, errand: _Errand) -> object:
        def begin() -> None:
            if not errand.outcome.cancelled():
                # Its own timeouts must be able to cancel it, so it is kept out of `all_tasks` instead.
                hidden = asyncio.Task(errand.arun(), loop=loop)
                asyncio._unregister_task(hidden)
                self._tasks += [hidden, _LastingTask(_end_of(hidden), loop=loop)]

        # A loop that is closed refuses it.
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(begin)
        while not wait([errand.outcome], _LOOK_SECONDS).done:
            if loop.is_running():
                continue
            # A loop that has only paused may yet finish what it has begun, unless the program is ending.
            is_ending = self._is_joined or not threading.main_thread().is_alive()
            if errand.outcome.cancel() or loop.is_closed() or is_ending:
                return errand.outcome.result() if _has_result(errand.outcome) else _CALLER_LEFT
        return errand.outcome.result()


async def _end_of(task: asyncio.Task[None]) -> None:
    await asyncio.wait([task])


def _has_result(future: Future[object]) -> bool:
    return future.done() and not future.cancelled()
