"""Carries the core's question about a call to the client, and the answer back, in either protocol era."""

from __future__ import annotations

import json
import secrets
import time
from collections.abc import Mapping, Sequence
from typing import Any

from mcp import MCPError
from mcp.server.context import ServerRequestContext
from mcp.server.request_state import RequestStateBoundary, RequestStateSecurity
from mcp_types import CallToolRequestParams, CallToolResult, InputRequiredResult
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import BaseModel

from .. import Request, _core
from .upstream import header_of


class Approvals:
    def __init__(self, sealing_keys: Sequence[str]) -> None:
        security = RequestStateSecurity(
            keys=sealing_keys or [secrets.token_bytes(32)],
            ttl=_core.MCP_TICKET_SECONDS,
            bind_principal=header_of,
        )
        self.seal = RequestStateBoundary(security, default_audience="toolspan")
        """Middleware that ties each question to its tool, its arguments and the caller's credential."""
        self._spent: dict[str, float] = {}
        """When each answered ticket expires."""

    async def decide(
        self, context: ServerRequestContext[Any], call: CallToolRequestParams, request: Request
    ) -> bool | CallToolResult | InputRequiredResult:
        """The user's answer, or else what to tell the client."""
        now = time.time()

        def step(client: BaseModel | None, ticket: str | None, responses: Mapping[str, BaseModel]) -> Any:
            this_round = {
                "tool": call.name,
                "request": request._head(),
                "capabilities": _plain(client) if client else None,
                "ticket": ticket,
                "responses": {key: _plain(response) for key, response in responses.items()},
                "nonce": secrets.token_hex(16),
                "now": now,
                "waiver": "--require-approval none",
            }
            return json.loads(_core.mcp_approval_step(json.dumps(this_round), request.body))

        capabilities = context.session.client_capabilities
        if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
            return self._carry_out(step(capabilities, call.request_state, call.input_responses or {}), now)

        # In the handshake era the server asks and waits, so both rounds are in one call.
        first = step(capabilities if context.session.can_send_request else None, None, {})
        if first["step"] != "ask":
            return self._carry_out(first, now)
        try:
            responses = {key: await _elicit(context, ask["params"]) for key, ask in first["requests"].items()}
        except (MCPError, ValueError):
            return self._carry_out(step(None, None, {}), now)
        return self._carry_out(step(capabilities, first["ticket"], responses), now)

    def _carry_out(self, step: dict[str, Any], now: float) -> bool | CallToolResult | InputRequiredResult:
        if step["step"] == "refuse":
            return CallToolResult.model_validate(step["result"])
        if step["step"] == "ask":
            return InputRequiredResult(input_requests=step["requests"], request_state=step["ticket"])
        if step["ticket_id"] in self._spent:
            return CallToolResult.model_validate(step["if_spent"])
        self._forget_expired(now)
        self._spent[step["ticket_id"]] = step["expires"]
        return bool(step["approved"])

    def _forget_expired(self, now: float) -> None:
        while self._spent:
            oldest = next(iter(self._spent))
            if self._spent[oldest] >= now:
                return
            del self._spent[oldest]


async def _elicit(context: ServerRequestContext[Any], form: dict[str, Any]) -> BaseModel:
    return await context.session.elicit_form(form["message"], form["requestedSchema"], context.request_id)


def _plain(message: BaseModel) -> dict[str, Any]:
    return message.model_dump(mode="json", by_alias=True, exclude_none=True)
