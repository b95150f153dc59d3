"""Shops with version 1 of the Python SDK, and prints what it saw. Takes a server and an order as JSON."""

import asyncio
import json
import sys
from contextlib import AsyncExitStack
from importlib.metadata import version

import httpx
from mcp import ClientSession, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult


async def shop(server, order):
    answers = [
        ElicitResult(action="decline"),
        ElicitResult(action="accept", content={"decision": "allow_once"}),
    ]

    async def answer(_context, _question):
        return answers.pop(0)

    async def text(name, arguments):
        return (await client.call_tool(name, arguments)).content[0].text

    async with AsyncExitStack() as stack:
        if "url" in server:
            http = await stack.enter_async_context(httpx.AsyncClient(headers=server["headers"], timeout=60))
            transport = streamable_http_client(server["url"], http_client=http)
        else:
            transport = stdio_client(StdioServerParameters(**server))
        incoming, outgoing, *_ = await stack.enter_async_context(transport)
        client = await stack.enter_async_context(
            ClientSession(incoming, outgoing, elicitation_callback=answer)
        )
        await client.initialize()
        return {
            "sdk": version("mcp"),
            "tools": [tool.name for tool in (await client.list_tools()).tools],
            "books": await text("list_books", {"genre": "history"}),
            "declined": await text("create_order", order),
            "accepted": await text("create_order", order),
        }


print(json.dumps(asyncio.run(asyncio.wait_for(shop(*map(json.loads, sys.argv[1:])), 120))))
