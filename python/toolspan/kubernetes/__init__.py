"""An Agent's tools from its cluster, as the operator has stored them."""

from __future__ import annotations

import asyncio
import os
from typing import Unpack

from .._live import Version, following
from .._load import LoadOptions, split_options
from .._toolset import Toolset

try:
    from ._following import Following, FollowingHost
except ImportError as error:
    raise ImportError(
        f"This needs the `kubernetes` extra ({error}). Install it: pip install 'toolspan[kubernetes]'"
    ) from error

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
    host = FollowingHost(options, lambda: Following(name, kubeconfig, wait, split_options(options)[1]))
    now = following([lambda: host.following.core], lambda core: Version(core, [host]))
    return Toolset._following(now, is_view=False)


async def aload_agent(
    name: str,
    *,
    kubeconfig: str | os.PathLike[str] | None = None,
    wait: float = WAIT_SECONDS,
    **options: Unpack[LoadOptions],
) -> Toolset:
    """`load_agent`, for asyncio."""
    return await asyncio.to_thread(load_agent, name, kubeconfig=kubeconfig, wait=wait, **options)
