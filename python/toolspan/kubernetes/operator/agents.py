"""Reconciles one Agent: each template becomes an AgentTool, and so gets conditions and a stored spec."""

from __future__ import annotations

import json

from ... import _core
from ..._errors import ToolspanError
from .. import _owned
from .._cluster import ClusterError, Ref, Resource
from .workers import Worker


async def reconcile(worker: Worker, agent: Resource) -> bool:
    try:
        uses = json.loads(_core.uses_of_agent(json.dumps(agent)))
    except ToolspanError as error:
        return _end(worker, agent, ("InvalidManifest", str(error)))
    tools = Ref("agenttools", worker.ref.namespace)
    templates = {use["name"]: use["template"] for use in uses if use["template"] is not None}
    for made in await worker.cluster.select(tools, f"{_owned.OWNER}={agent['metadata']['uid']}"):
        if (name := made["metadata"]["name"]) not in templates and _owned.is_owned(made, agent):
            await worker.cluster.delete(tools._replace(name=name), made)
    troubles = [
        await _make(worker, agent, tools._replace(name=name), spec) for name, spec in templates.items()
    ]
    return _end(worker, agent, next(filter(None, troubles), None))


async def _make(worker: Worker, agent: Resource, ref: Ref, spec: Resource) -> tuple[str, str] | None:
    """The reason and the message, if it cannot."""
    current = await worker.get(ref)
    if current and not (_owned.is_owned(current, agent) or _owned.is_inherited(current, agent)):
        return "AgentToolNotOwned", f"The AgentTool {ref.name} is not this Agent's, so it is left alone"
    if current and _owned.is_owned(current, agent) and current.get("spec") == spec:
        return None
    metadata = _owned.metadata_under(agent, ref.name)
    wanted = {"apiVersion": agent["apiVersion"], "kind": "AgentTool", "metadata": metadata, "spec": spec}
    try:
        worker.saw(ref, await worker.cluster.put(ref, wanted, current))
    except ClusterError as error:
        if not error.is_refusal:
            raise
        return "TemplateRefused", str(error)
    return None


def _end(worker: Worker, agent: Resource, trouble: tuple[str, str] | None) -> bool:
    """An Agent's status is left to whatever runs it, so trouble is told by an event, once."""
    if trouble and trouble[1] != worker.last_report:
        worker.report(agent, False, *trouble)
    worker.last_report = trouble[1] if trouble else None
    return trouble is None
