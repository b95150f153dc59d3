"""An AgentTool's status. The same facts give the same status, so that nothing is written twice."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import NamedTuple

from .. import _owned
from .._cluster import Resource

_LONGEST_MESSAGE = 1024


class Verdict(NamedTuple):
    is_true: bool
    reason: str
    message: str


def status_of(tool: Resource, validated: Verdict, stored: Verdict, config_map: Resource | None) -> Resource:
    generation = tool["metadata"]["generation"]
    conditions = {condition["type"]: condition for condition in tool.get("status", {}).get("conditions", [])}
    for kind, verdict in (("Validated", validated), ("Stored", stored)):
        before, truth = conditions.get(kind, {}), str(verdict.is_true)
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        conditions[kind] = {
            "type": kind,
            "status": truth,
            "reason": verdict.reason,
            "message": verdict.message[:_LONGEST_MESSAGE],
            "observedGeneration": generation,
            "lastTransitionTime": before["lastTransitionTime"] if before.get("status") == truth else now,
        }
    status = {"observedGeneration": generation, "conditions": list(conditions.values()), "tools": 0}
    if config_map:
        facts = config_map["metadata"].get("annotations", {})
        tools = facts.get(_owned.TOOLS, "")
        status["tools"] = int(tools) if tools.isdecimal() else 0
        status |= {"configMap": config_map["metadata"]["name"], "digest": facts.get(_owned.DIGEST, "")}
    return status
