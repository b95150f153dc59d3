"""Reconciles one AgentTool: resolves its spec, stores it, and says how that went."""

from __future__ import annotations

import asyncio
import json
from collections import defaultdict
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any

from ... import _core
from ..._driver import adrive, steps
from ..._host import Host
from .. import _owned
from .._cluster import ClusterError, Ref, Resource
from .status import Verdict, status_of
from .workers import Worker

# For each namespace, so that one team's slow servers hold up no other's.
_FETCHES_AT_ONCE = 8


class ToolReconciler:
    def __init__(self, host: Host, ca_file: str | None) -> None:
        self._host, self._ca_file = host, ca_file
        self._turns: defaultdict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(_FETCHES_AT_ONCE)
        )

    async def reconcile(self, worker: Worker, tool: Resource) -> bool:
        plan = json.loads(_core.plan_agent_tool(json.dumps(tool)))
        resolution = await self._resolve(worker, tool, plan)
        validated = Verdict(resolution["stored"] is not None, resolution["reason"], resolution["message"])

        ref = Ref("configmaps", worker.ref.namespace, plan["config_map"])
        current = await worker.get(ref)
        if validated.is_true:
            stored, current = await _store(worker, tool, ref, current, resolution)
        kept = current if current and _owned.is_owned(current, tool) else None
        if not validated.is_true:
            message = f"The ConfigMap {ref.name} keeps the last good spec" if kept else "Nothing is stored"
            stored = Verdict(False, validated.reason, message)

        status = status_of(tool, validated, stored, kept)
        if status != tool.get("status"):
            written = await worker.cluster.put_status(worker.ref, tool, status)
            worker.saw(worker.ref, written)
            worker.report(tool, *(stored if validated.is_true else validated))
        return stored.is_true

    async def _resolve(self, worker: Worker, tool: Resource, plan: dict[str, Any]) -> dict[str, Any]:
        try:
            resources = [tool, *[found for need in plan["needs"] if (found := await worker.get(Ref(*need)))]]
        except ClusterError as error:
            if error.status != 403:
                raise
            return {"stored": None, "reason": "ReferenceForbidden", "message": str(error)}
        turn = self._turns[worker.ref.namespace] if plan["fetches"] else nullcontext()
        return await worker.unless_outdated(self._run(resources, turn))

    async def _run(
        self, resources: list[Resource], turn: AbstractAsyncContextManager[None]
    ) -> dict[str, Any]:
        async with turn:
            machine = _core.resolve_agent_tool(json.dumps(resources), self._ca_file)
            return dict((await adrive(steps(machine, self._host, {}))).value)


async def _store(
    worker: Worker, tool: Resource, ref: Ref, current: Resource | None, resolution: dict[str, Any]
) -> tuple[Verdict, Resource | None]:
    """Also gives the ConfigMap as it is afterwards."""
    if current and not (_owned.is_owned(current, tool) or _owned.is_inherited(current, tool)):
        message = f"The ConfigMap {ref.name} is not this AgentTool's, so it is left alone; rename one of them"
        return Verdict(False, "ConfigMapNotOwned", message), current
    content, tools = resolution["stored"].encode(), resolution["tools"]
    if not (current and _owned.is_owned(current, tool) and _holds(current, content, tools)):
        wanted, size = await asyncio.to_thread(_owned.config_map, tool, ref.name, content, tools)
        if size > _owned.MOST_BYTES:
            message = (
                "What its tools need is over the 1 MiB of a ConfigMap even when compressed; split the spec"
            )
            return Verdict(False, "TooLarge", message), current
        try:
            current = worker.saw(ref, await worker.cluster.put(ref, wanted, current))
        except ClusterError as error:
            if not error.is_refusal:
                raise
            return Verdict(False, "StoreRefused", str(error)), current
    return Verdict(True, "Stored", f"{resolution['message']}, stored in the ConfigMap {ref.name}"), current


def _holds(config_map: Resource, content: bytes, tools: int) -> bool:
    """Compares what is unpacked, since another zlib packs the same text differently."""
    counted = config_map["metadata"].get("annotations", {}).get(_owned.TOOLS)
    return counted == str(tools) and _owned.stored_in(config_map) == content
