"""Findings about a spec and its tools."""

from __future__ import annotations

from typing import Unpack

from . import _core
from ._driver import Steps, adrive, drive, steps
from ._host import wants_log
from ._load import LoadOptions, Source, describe_source, split_options
from ._types import Finding


def check(source: Source, **options: Unpack[LoadOptions]) -> list[Finding]:
    """Findings about a spec and the tools that `load` would make of it, the gravest first.

    A document that does not load is a finding. A source that cannot be read, or a bad option, raises.
    """
    return [Finding(**finding) for finding in drive(_start(source, options)).value]


async def acheck(source: Source, **options: Unpack[LoadOptions]) -> list[Finding]:
    """`check`, for asyncio."""
    return [Finding(**finding) for finding in (await adrive(_start(source, options))).value]


def _start(source: Source, options: LoadOptions) -> Steps:
    host, core_options = split_options(options)
    return steps(_core.check_source(describe_source(source), core_options, wants_log()), host, {})
