"""Keeps a forked process away from its parent's connections, locks and threads."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any, Generic, TypeAlias, TypeVar

from . import _core

Process: TypeAlias = tuple[int, int]
Value = TypeVar("Value")

in_progress: set[_core.Machine] = set()
"""The calls and loads that have begun and not ended."""

_forks = 0
_inherited: list[object] = []


def this_process() -> Process:
    """The id alone could be that of a dead ancestor, and a server written in C may fork with no hook run."""
    return os.getpid(), _forks


def leave_alone(inherited: object) -> None:
    """Keeps something of the parent's from being collected, which would close its connections."""
    _inherited.append(inherited)


class PerProcess(Generic[Value]):
    """A value that each process makes for itself, when it first needs one."""

    def __init__(self, make: Callable[[], Value]) -> None:
        self._make = make
        self._values: dict[Process, Value] = {}

    def get(self) -> Value:
        process = this_process()
        if process not in self._values:
            for inherited in list(self._values):
                if inherited != process:
                    leave_alone(self._values.pop(inherited, None))
            # Of two threads that get here at once, both take the first one's.
            self._values.setdefault(process, self._make())
        return self._values[process]


class cached(Generic[Value]):
    """`functools.cached_property` without its lock, which Python 3.11 shares between all instances."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: object, _owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        value = vars(instance)[self._compute.__name__] = self._compute(instance)
        return value


def _after_fork_in_child() -> None:
    global _forks
    _forks += 1
    _core.after_fork_in_child()
    # They are the parent's to finish. One may hold the right to fetch a token, which others would wait for.
    while in_progress:
        _core.close(in_progress.pop())


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_core.before_fork,
        after_in_parent=_core.after_fork_in_parent,
        after_in_child=_after_fork_in_child,
    )
