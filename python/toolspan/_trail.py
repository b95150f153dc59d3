"""Sees to the audit record and the span of a call, however it ends."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import nullcontext
from typing import TypeAlias, TypeVar

from . import _core
from ._driver import Waits, steps
from ._host import Host
from ._tracing import span_of, tracer

_Value = TypeVar("_Value")
Start: TypeAlias = Callable[["_core.Audit | None", bytes, float], "_core.Trail | None"]


def is_observed(host: Host) -> bool:
    return host.audit is not None or tracer() is not None


def observed(start: Start, host: Host, work: Callable[[_core.Trail | None], Waits[_Value]]) -> Waits[_Value]:
    """`work` makes the attempts at one call, and lets the trail follow each."""
    trail = start(host.audit, os.urandom(16), time.time())
    if trail is None:
        return (yield from work(None))
    try:
        with span_of(trail, tracing) if (tracing := tracer()) else nullcontext():
            try:
                value = yield from work(trail)
            except Exception:
                _core.note_exception(trail)
                raise
    except GeneratorExit:
        # Nothing drives this any longer.
        raise
    except BaseException:
        yield from _end(trail, host)
        raise
    yield from _end(trail, host)
    return value


def _end(trail: _core.Trail, host: Host) -> Waits[None]:
    if keeping := _core.end_trail(trail, time.time()):
        yield from steps(keeping, host, {})
