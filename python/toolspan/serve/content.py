"""Gives the SDK the MCP content that the core makes of a result."""

from __future__ import annotations

import json

from mcp_types import CallToolResult

from .. import Result, _core


def answer(result: Result) -> CallToolResult:
    head = json.dumps({"ok": result.ok, "text": result.text, "media_type": result.media_type})
    content = result._content if isinstance(result._content, bytes) else None
    return CallToolResult.model_validate_json(_core.mcp_result(head, content))


def refusal(text: str) -> CallToolResult:
    return CallToolResult.model_validate_json(_core.mcp_result(json.dumps({"ok": False, "text": text}), None))
