"""An Agent's tools from its cluster, as the operator has stored them."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Unpack

from .. import _core
from .._errors import ToolspanError
from .._live import Version, following
from .._load import LoadOptions, split_options
from .._toolset import Toolset
from ._following import FollowingHost, await_start, wait_for_start

__all__ = ["aload_agent", "load_agent"]

WAIT_SECONDS = 30


def load_agent(
    name: str,
    *,
    kubeconfig: str | os.PathLike[str] | None = None,
    wait: float = WAIT_SECONDS,
    **options: Unpack[LoadOptions],
) -> Toolset:
    """The toolset of the Agent `NAME` or `NAMESPACE/NAME`. It follows the cluster until it is closed.

    It waits up to `wait` seconds for the operator to have stored each of the Agent's specs.
    """
    host = _start(name, kubeconfig, wait, options)
    wait_for_start(host.thread)
    return _toolset(host)


async def aload_agent(
    name: str,
    *,
    kubeconfig: str | os.PathLike[str] | None = None,
    wait: float = WAIT_SECONDS,
    **options: Unpack[LoadOptions],
) -> Toolset:
    """`load_agent`, for asyncio."""
    host = _start(name, kubeconfig, wait, options)
    await await_start(host.thread)
    return _toolset(host)


def _start(
    name: str, kubeconfig: str | os.PathLike[str] | None, wait: float, options: LoadOptions
) -> FollowingHost:
    if not hasattr(_core, "Follower"):
        message = "This build of toolspan cannot read a cluster: it lacks the Cargo feature `command`"
        raise ToolspanError(f"{message}. Install the wheel, or run `make build`", "misuse")
    path = str(Path(kubeconfig).expanduser().absolute()) if kubeconfig else None
    return FollowingHost(options, _core.Follower(name, path, wait, split_options(options)[1]))


def _toolset(host: FollowingHost) -> Toolset:
    return Toolset._following(following([host.tools], lambda core: Version(core, [host])), is_view=False)
