"""Serves one client over standard input and output."""

from __future__ import annotations

from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import NotificationOptions
from mcp.server.stdio import stdio_server
from mcp_types import NotificationParams

from .server import ToolServer


async def serve_stdio(server: ToolServer) -> None:
    async def keep_session(context: ServerRequestContext[None], _: NotificationParams) -> None:
        server.session = context.session

    server.mcp.add_notification_handler("notifications/initialized", NotificationParams, keep_session)
    options = server.mcp.create_initialization_options(NotificationOptions(tools_changed=True))
    async with stdio_server() as (incoming, outgoing):
        await server.mcp.run(incoming, outgoing, options)
