"""Work with no caller: machines that run later, and steps that a cancelled call must finish."""

from __future__ import annotations

import asyncio
import atexit
import os
import threading
from concurrent.futures import Future, wait
from contextlib import suppress
from contextvars import copy_context
from typing import Any

from ._driver import Run, Steps, adrive, drive, running_loop, steps
from ._fork import in_progress
from ._host import Host

SHIELD_THREAD = "toolspan-shield"

_scheduled: dict[Run, threading.Timer] = {}
_unfinished: dict[Future[Any], Host] = {}


def run_later(run: Run, seconds: float) -> None:
    run.host.has_background_work = True
    in_progress.add(run.machine)
    timer = _scheduled[run] = threading.Timer(seconds, copy_context().run, [_run_on_time, run])
    timer.daemon = True
    # No thread can be started while the interpreter shuts down.
    with suppress(RuntimeError):
        timer.start()


def keep_track(host: Host, work: Future[Any]) -> None:
    host.has_background_work = True
    _unfinished[work] = host
    work.add_done_callback(lambda _: _unfinished.pop(work, None))


def finish(host: Host) -> None:
    """Waits for all of a host's work, and brings forward what is scheduled."""
    # That work may need the very loop that waiting would block. It goes on all the same.
    if running_loop() is None:
        wait(_unfinished_of(host))
        for run in _scheduled_of(host):
            if running := _take(run):
                drive(running)


async def afinish(host: Host) -> None:
    for work in _unfinished_of(host):
        with suppress(Exception):
            await asyncio.wrap_future(work)
    for run in _scheduled_of(host):
        if running := _take(run):
            await adrive(running)


def _unfinished_of(host: Host) -> list[Future[Any]]:
    return [work for work, owner in _unfinished.copy().items() if owner is host]


def _scheduled_of(host: Host) -> list[Run]:
    return [run for run in _scheduled.copy() if run.host is host]


def _take(run: Run) -> Steps | None:
    """None if another thread has taken it."""
    if (timer := _scheduled.pop(run, None)) is None:
        return None
    timer.cancel()
    return steps(run.machine, run.host, run.context, run.loop)


def _run_on_time(run: Run) -> None:
    if running := _take(run):
        drive(running)


@atexit.register
def finish_all() -> None:
    """For a process that is about to end."""
    for thread in threading.enumerate():
        if thread.name == SHIELD_THREAD and thread.is_alive():
            thread.join()
    for run in _scheduled.copy():
        _run_on_time(run)


def _leave_to_parent() -> None:
    _scheduled.clear()
    _unfinished.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_to_parent)
