"""Asks the client's user about a call, in the way of either protocol era."""

from __future__ import annotations

import hashlib
import json
import secrets
import time
from collections.abc import Sequence
from typing import Any

from mcp import MCPError
from mcp.server.context import ServerRequestContext
from mcp.server.request_state import RequestStateBoundary, RequestStateSecurity
from mcp_types import (
    CallToolRequestParams,
    CallToolResult,
    ElicitRequest,
    ElicitRequestFormParams,
    ElicitResult,
    InputRequiredResult,
)
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from .. import Request
from ..cli.output import harmless
from .content import refusal
from .upstream import header_of

_VALID_SECONDS = 600
_CLOCK_SKEW_SECONDS = 60
_BODY_CHARS = 10_000
_KEY = "approval"
# With no fields, the client's own accept and decline are the answer.
_FORM: dict[str, Any] = {"type": "object", "properties": {}}


class Approvals:
    def __init__(self, sealing_keys: Sequence[str]) -> None:
        security = RequestStateSecurity(
            keys=sealing_keys or [secrets.token_bytes(32)], ttl=_VALID_SECONDS, bind_principal=header_of
        )
        self.seal = RequestStateBoundary(security, default_audience="toolspan")
        """Middleware that ties each question to its tool, its arguments and the caller's credential."""
        self._answered: dict[str, float] = {}

    async def decide(
        self, context: ServerRequestContext[Any], call: CallToolRequestParams, request: Request
    ) -> bool | CallToolResult | InputRequiredResult:
        """The user's answer, or else what to tell the client."""
        if not _can_be_asked(context):
            return _cannot_ask(call.name, "this client cannot be asked for it")
        if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
            return self._by_round_trip(call, request)
        try:
            reply = await context.session.elicit_form(_question(call, request), _FORM, context.request_id)
        except (MCPError, ValueError):
            return _cannot_ask(call.name, "this client failed to ask for it")
        return reply.action == "accept"

    def _by_round_trip(
        self, call: CallToolRequestParams, request: Request
    ) -> bool | CallToolResult | InputRequiredResult:
        # A reload or another replica may build a different request from the same arguments.
        digest = _digest(request)
        asked_about, _, nonce = (call.request_state or "").partition(" ")
        reply = (call.input_responses or {}).get(_KEY)
        if asked_about != digest or not isinstance(reply, ElicitResult):
            form = ElicitRequestFormParams(message=_question(call, request), requested_schema=_FORM)
            return InputRequiredResult(
                input_requests={_KEY: ElicitRequest(params=form)},
                request_state=f"{digest} {secrets.token_hex(16)}",
            )
        if not self._is_first_answer(nonce):
            return refusal(
                f"This approval of `{call.name}` was already answered, so nothing was sent this time. "
                "The first call may have run: check before you repeat it."
            )
        return reply.action == "accept"

    def _is_first_answer(self, nonce: str) -> bool:
        now = time.monotonic()
        while self._answered and self._answered[oldest := next(iter(self._answered))] < now:
            del self._answered[oldest]
        if nonce in self._answered:
            return False
        self._answered[nonce] = now + _VALID_SECONDS + _CLOCK_SKEW_SECONDS
        return True


def _can_be_asked(context: ServerRequestContext[Any]) -> bool:
    capabilities = context.session.client_capabilities
    if capabilities is None or (modes := capabilities.elicitation) is None:
        return False
    # Naming no mode means forms.
    has_forms = modes.form is not None or modes.url is None
    return has_forms and (
        context.protocol_version in MODERN_PROTOCOL_VERSIONS or context.session.can_send_request
    )


def _cannot_ask(name: str, reason: str) -> CallToolResult:
    return refusal(
        f"The call to `{name}` needs approval, and {reason}. Nothing was sent. "
        "Tell the user: it takes a client with MCP elicitation (over HTTP, of protocol 2026-07-28 or later). "
        "If the client confirms calls by itself, start `toolspan serve` with `--require-approval none`."
    )


def _question(call: CallToolRequestParams, request: Request) -> str:
    lines = [f"Allow `{call.name}` to send this request?", "", f"{request.method} {request.url}"]
    lines += (f"{name}: {value}" for name, value in request.headers.items())
    if request.body:
        body = request.body.decode(errors="replace")
        lines += "", body[:_BODY_CHARS]
        if len(body) > _BODY_CHARS:
            lines.append(f"[{len(body) - _BODY_CHARS:,} more characters will be sent, and are not shown]")
    return harmless("\n".join(lines))


def _digest(request: Request) -> str:
    head = json.dumps([request.method, request.url, request.headers])
    return hashlib.sha256(head.encode() + (request.body or b"")).hexdigest()
