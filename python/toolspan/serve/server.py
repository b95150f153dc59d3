"""The MCP methods, whatever the transport."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from importlib import metadata
from typing import Any

from mcp import MCPError, ServerSession
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from mcp_types import (
    INVALID_PARAMS,
    CallToolRequestParams,
    CallToolResult,
    InputRequiredResult,
    PaginatedRequestParams,
)

from .. import Auth, ToolspanError
from .._calls import call_line
from .approval import Approvals
from .content import answer, refusal
from .source import Source
from .upstream import auth_of


class ToolServer:
    def __init__(
        self,
        source: Source,
        say: Callable[[str], None],
        *,
        auth: Auth | None = None,
        context: Mapping[str, str] | None = None,
        sealing_keys: Sequence[str] = (),
        log: Callable[[str], None] = lambda _line: None,
    ) -> None:
        self._source = source
        self._say = say
        self._log = log
        self._auth = auth
        self._context = context
        self._approvals = Approvals(sealing_keys)
        self._bus = InMemorySubscriptionBus()
        self.listeners = ListenHandler(self._bus)
        """Clients of the stateless era that asked to hear of changes."""
        self.session: ServerSession | None = None
        """The client of the handshake era, where the transport keeps a connection to it."""
        self.mcp: Server[None] = Server(
            "toolspan",
            version=_version(),
            lifespan=self._watching,
            # No argument is mirrored in a header, so the SDK has nothing to list the tools for.
            get_tool_input_schema=lambda _name: None,
            on_call_tool=self._call,
            on_subscriptions_listen=self.listeners,
        )
        self.mcp.add_request_handler("tools/list", PaginatedRequestParams, self._list)
        self.mcp.middleware.append(self._approvals.seal)

    @asynccontextmanager
    async def _watching(self, _server: Server[None]) -> AsyncIterator[None]:
        watcher = asyncio.create_task(self._source.watch(self._announce, self._say))
        try:
            yield
        finally:
            watcher.cancel()
            await self._source.aclose()

    async def _announce(self) -> None:
        await self._bus.publish(ToolsListChanged())
        if self.session:
            await self.session.send_tool_list_changed()

    async def _list(self, _: ServerRequestContext[None], page: PaginatedRequestParams) -> dict[str, Any]:
        """One page, since many clients never ask for a second. Plain data spares the SDK a conversion."""
        if page.cursor:
            raise MCPError(INVALID_PARAMS, "Unknown cursor: all tools are on the first page")
        tools = await asyncio.to_thread(self._source.tools.definitions, "mcp")
        return {"tools": tools, "resultType": "complete", "ttlMs": 0, "cacheScope": "private"}

    async def _call(
        self, context: ServerRequestContext[None], call: CallToolRequestParams
    ) -> CallToolResult | InputRequiredResult:
        tools, name, started = self._source.tools, call.name, time.monotonic()
        # The on-demand tools take the name of the one that they stand for.
        if (
            tools is not self._source.loaded
            and (inner := (call.arguments or {}).get("name")) in self._source.loaded
        ):
            name = f"{name}:{inner}"
        outcome, result = "cancelled", None
        try:
            try:
                tools[call.name]
            except ToolspanError as error:
                outcome = error.kind
                raise MCPError(INVALID_PARAMS, str(error)) from None
            auth = auth_of(context, self._auth)
            run = partial(tools.acall, call.name, call.arguments, auth=auth, context=self._context)
            result = await run()
            if result.outcome == "needs_approval" and result.request:
                decision = await self._approvals.decide(context, call, result.request)
                if not isinstance(decision, bool):
                    return decision
                # If it is cancelled from here on, it may have been sent.
                result = None
                result = await run(approved=decision)
            return answer(result)
        except ToolspanError as error:
            outcome = error.kind
            # The SDK would hide it behind "Internal error".
            return refusal(str(error))
        finally:
            outcome, status = (result.outcome, result.status) if result else (outcome, None)
            self._log(call_line(name, outcome, status, time.monotonic() - started))


def _version() -> str:
    try:
        return metadata.version("toolspan")
    except metadata.PackageNotFoundError:
        return "unknown"
