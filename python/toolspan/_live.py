"""Toolsets that follow what they were made from."""

from __future__ import annotations

import json
import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from . import _core
from ._fork import cached
from ._host import Host


class Version:
    """A toolset at one moment. A call keeps the version that it began with."""

    def __init__(self, core: _core.Toolset, hosts: Sequence[Host]) -> None:
        """There is a host for each part of the toolset, or one for all."""
        self.core = core
        self.hosts = hosts
        self.part_hosts = [*hosts] * _core.count_parts(core) if len(hosts) == 1 else hosts

    def host(self, part: int | None) -> Host:
        return Host({}) if part is None else self.part_hosts[part]

    def auditing_host(self, part: int | None) -> Host:
        """A call of no part, such as one of an unknown tool, goes to the first audit that there is."""
        if part is not None:
            return self.part_hosts[part]
        return next((host for host in self.hosts if host.audit), None) or Host({})

    def host_of(self, name: str, arguments: str) -> Host:
        return self.host(_core.part_of_call(self.core, name, arguments))

    @cached
    def names(self) -> list[str]:
        names: list[str] = json.loads(_core.tool_names(self.core))
        return names


Now: TypeAlias = Callable[[], Version]
"""Gives the same object for as long as nothing has changed."""


def following(sources: Sequence[Callable[[], Any]], make: Callable[..., Version]) -> Now:
    """`make` of what the sources give, made again whenever one of them gives another object."""
    inputs = [source() for source in sources]
    last = inputs, make(*inputs)

    def now() -> Version:
        nonlocal last
        known, inputs = last, [source() for source in sources]
        if not all(map(operator.is_, inputs, known[0])):
            known = last = inputs, make(*inputs)
        return known[1]

    return now
