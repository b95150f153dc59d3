"""Tools for LangChain and LangGraph."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable
from typing import Any

from langchain_core.runnables import ensure_config
from langchain_core.tools import BaseTool, ToolException
from langgraph.func import task
from langgraph.runtime import Runtime, get_runtime
from langgraph.types import interrupt

from .._host import Context
from .._result import Result
from .._tool import Tool
from .._toolset import Toolset
from .._types import Auth
from ._caller import Caller, PerRun, question

__all__ = ["to_tools"]


def to_tools(
    toolset: Toolset,
    *,
    auth: PerRun[Auth, Runtime[Any]] = None,
    context: PerRun[Context, Runtime[Any]] = None,
) -> list[BaseTool]:
    """For `create_agent` or a `ToolNode`. A call that needs approval interrupts the graph by itself."""
    caller: Caller[Runtime[Any]] = Caller(toolset, auth, context)
    return [_Adapted(tool, caller) for tool in toolset]


class _Adapted(BaseTool):
    """Not a `StructuredTool`, which loses arguments called `config`, `run_manager` or `self`."""

    _tool: Tool
    _caller: Caller[Runtime[Any]]

    def __init__(self, tool: Tool, caller: Caller[Runtime[Any]]) -> None:
        super().__init__(
            name=tool.name,
            description=tool.description,
            args_schema=tool.input_schema,
            handle_tool_error=True,
        )
        self._tool = tool
        self._caller = caller

    def _run(self, /, **arguments: Any) -> str:
        def send() -> tuple[bool, str]:
            call, options = self._caller.toolset.call, self._caller.options(_runtime())
            result, note = call(self.name, arguments, **options), ""
            if result.outcome == "needs_approval" and _graph():
                approved, note = _ask(self.name, arguments, result)
                result = call(self.name, arguments, approved=approved, **options)
            return result.ok, result.text + note

        return _told(*(self._task(send, arguments)().result() if self._needs_a_task() else send()))

    async def _arun(self, /, **arguments: Any) -> str:
        async def send() -> tuple[bool, str]:
            call, options = self._caller.toolset.acall, await self._caller.aoptions(_runtime())
            result, note = await call(self.name, arguments, **options), ""
            if result.outcome == "needs_approval" and _graph():
                approved, note = _ask(self.name, arguments, result)
                result = await call(self.name, arguments, approved=approved, **options)
            return result.ok, result.text + note

        return _told(*await (self._task(send, arguments)() if self._needs_a_task() else send()))

    def _needs_a_task(self) -> bool:
        """A resumed node runs all its calls again. Only `create_agent` gives each a step of its own."""
        graph = _graph()
        if not graph or not self._tool.requires_approval:
            return False
        is_sent = graph["langgraph_path"][0] == "__pregel_push"
        return not (is_sent and graph.get("ls_integration") == "langchain_create_agent")

    def _task(self, send: Callable[[], Any], arguments: dict[str, Any]) -> Callable[[], Any]:
        """A finished task is not run again, and its name keeps an answer from reaching another call."""
        digest = hashlib.sha256(json.dumps(arguments, sort_keys=True, default=repr).encode()).hexdigest()
        as_task: Callable[..., Callable[[], Any]] = task(name=f"{self.name}-{digest[:16]}")
        return as_task(send)


def _graph() -> dict[str, Any] | None:
    """What LangGraph says of the running step. Outside a graph there is nothing to pause."""
    metadata = ensure_config()["metadata"]
    return metadata if "langgraph_path" in metadata else None


def _runtime() -> Runtime[Any]:
    return get_runtime() if _graph() else Runtime()


def _ask(name: str, arguments: dict[str, Any], pending: Result) -> tuple[bool, str]:
    """Speaks as `HumanInTheLoopMiddleware` does, so that its clients work. Gives the answer and why."""
    answer = interrupt(
        {
            "action_requests": [{"name": name, "args": arguments, "description": question(pending)}],
            "review_configs": [{"action_name": name, "allowed_decisions": ["approve", "reject"]}],
        }
    )
    match answer:
        case {"decisions": [{"type": "approve"}]}:
            return True, ""
        case {"decisions": [{"message": str(reason)}]}:
            return False, f"\n{reason}"
    return False, ""


def _told(ok: bool, text: str) -> str:
    if not ok:
        raise ToolException(text)
    return text
