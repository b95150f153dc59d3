"""Work that a program must not end without: machines that run later, and steps that must finish."""

from __future__ import annotations

import asyncio
import atexit
import os
import threading
from contextlib import suppress
from contextvars import Context, copy_context
from typing import TYPE_CHECKING, NamedTuple

from . import _core
from ._driver import Run, Steps, adrive, drive, running_loop, steps
from ._fork import in_progress
from ._host import Host

if TYPE_CHECKING:
    from ._shield import Shielded


class _Appointment(NamedTuple):
    timer: threading.Timer
    variables: Context
    """Those of the call that made it. A callback may tell from them whose token it is given."""


_scheduled: dict[Run, _Appointment] = {}
unfinished: set[Shielded] = set()


def run_later(run: Run, seconds: float) -> None:
    run.host.has_background_work = True
    in_progress.add(run.machine)
    timer = threading.Timer(seconds, _run_now, [run])
    timer.daemon = True
    _scheduled[run] = _Appointment(timer, copy_context())
    # No thread can be started while the interpreter shuts down.
    with suppress(RuntimeError):
        timer.start()


def finish(host: Host) -> None:
    """Waits for all of a host's work, and brings forward what is scheduled."""
    # That work may need the very loop that waiting would block. It goes on all the same.
    if running_loop() is not None:
        return
    for shielded in _unfinished_of(host):
        shielded.join()
    for run in _scheduled_of(host):
        _run_now(run)


async def afinish(host: Host) -> None:
    for shielded in _unfinished_of(host):
        await shielded.ajoin()
    for run in _scheduled_of(host):
        if appointment := _take(run):
            await asyncio.create_task(adrive(_steps_of(run)), context=appointment.variables)


@atexit.register
def finish_all() -> None:
    """For a process that is about to end."""
    for shielded in unfinished.copy():
        _core.cancel(shielded.run.machine)
    for shielded in unfinished.copy():
        shielded.join()
    for run in _scheduled.copy():
        _run_now(run)


def _unfinished_of(host: Host) -> list[Shielded]:
    return [shielded for shielded in unfinished.copy() if shielded.run.host is host]


def _scheduled_of(host: Host) -> list[Run]:
    return [run for run in _scheduled.copy() if run.host is host]


def _run_now(run: Run) -> None:
    if appointment := _take(run):
        appointment.variables.run(drive, _steps_of(run))


def _take(run: Run) -> _Appointment | None:
    """None if another thread has taken it."""
    if appointment := _scheduled.pop(run, None):
        appointment.timer.cancel()
    return appointment


def _steps_of(run: Run) -> Steps:
    return steps(run.machine, run.host, run.context, run.loop)


def _leave_to_parent() -> None:
    _scheduled.clear()
    unfinished.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_to_parent)
