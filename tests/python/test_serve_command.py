"""`toolspan serve` as a process, with the official Python client."""

import asyncio
import json
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx2
import pytest
from click.testing import CliRunner
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp_types import ElicitResult, ToolListChangedNotification

import toolspan
from toolspan.cli import main

SERVE = [sys.executable, "-m", "toolspan", "serve"]
SECRETS = {"SHOP": "demo-token", "MCP": "mcp-token", "EMPTY": " "}
ORDER = {"book_id": 2, "copies": 1, "customer": "ada"}
PATIENCE = 120


def write_spec(path, count):
    paths = {f"/things{at}": {"get": {"operationId": f"list_things{at}"}} for at in range(count)}
    path.write_text(json.dumps({"openapi": "3.1.0", "paths": paths}))
    return str(path)


def over_stdio(*words):
    return StdioServerParameters(command=SERVE[0], args=[*SERVE[1:], *words], env=os.environ | SECRETS)


@contextmanager
def over_http(*words):
    command = [*SERVE, *words, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | SECRETS) as process:
        try:
            yield (
                re.fullmatch(r"Listening on (http://127.0.0.1:\d+/mcp)\n", process.stderr.readline())[1],
                process,
            )
        finally:
            process.kill()


async def accept(_context, _question):
    return ElicitResult(action="accept", content={})


async def shop(server, mode):
    async with Client(server, mode=mode, elicitation_callback=accept) as client:
        assert client.protocol_version == {"auto": "2026-07-28", "legacy": "2025-11-25"}[mode]
        assert [tool.name for tool in (await client.list_tools()).tools] == ["list_books", "create_order"]
        books = await client.call_tool("list_books", {"genre": "history"})
        assert "The Salt Road" in books.content[0].text
        return await client.call_tool("create_order", ORDER)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_stdio(sample_url, mode):
    order = asyncio.run(shop(over_stdio(sample_url, "--token", "env:SHOP"), mode))
    assert json.loads(order.content[0].text) == ORDER


def test_on_demand(sample_url):
    async def order(server, names):
        async with Client(server, elicitation_callback=accept_and_count) as client:
            assert [tool.name for tool in (await client.list_tools()).tools] == names
            with pytest.raises(MCPError):
                await client.call_tool("list_books")
            found = await client.call_tool(names[0], {"query": "order a book"})
            assert "create_order" in found.content[0].text
            assert questions == []
            return await client.call_tool(names[2], {"name": "create_order", "arguments": ORDER})

    async def accept_and_count(context, question):
        questions.append(question.message)
        return await accept(context, question)

    questions = []
    with toolspan.load(sample_url) as tools:
        names = [tool.name for tool in tools.on_demand()]
    result = asyncio.run(order(over_stdio(sample_url, "--on-demand", "--token", "env:SHOP"), names))
    assert json.loads(result.content[0].text) == ORDER
    assert ["/orders" in question for question in questions] == [True]


def test_http(sample_url):
    async def visit(url, mode):
        headers = {"Authorization": "Bearer mcp-token", "X-Upstream-Authorization": "Bearer demo-token"}
        async with httpx2.AsyncClient(headers=headers, timeout=PATIENCE) as http:
            return await shop(streamable_http_client(url, http_client=http), mode)

    with over_http(sample_url, "--mcp-token", "env:MCP", "--api-key-header", "X-Key") as (url, _):
        assert json.loads(asyncio.run(visit(url, "auto")).content[0].text) == ORDER
        refused = asyncio.run(visit(url, "legacy"))
        assert refused.is_error
        assert "--require-approval none" in refused.content[0].text
        assert httpx2.post(url, json={}, timeout=PATIENCE).status_code == 401


def test_http_tells_of_a_change_and_ends_subscriptions_when_it_stops(tmp_path):
    async def listen(url, process):
        async with (
            asyncio.timeout(PATIENCE),
            Client(url) as client,
            client.listen(tools_list_changed=True) as changes,
        ):
            write_spec(tmp_path / "api.json", 2)
            await anext(changes)
            assert len((await client.list_tools()).tools) == 2
            process.terminate()
            assert [change async for change in changes] == []

    with over_http(write_spec(tmp_path / "api.json", 1)) as (url, process):
        asyncio.run(listen(url, process))
        assert process.stderr.read() == "Reloaded: 2 tools\n"


def test_stdio_tells_a_client_of_the_handshake_era_of_a_change(tmp_path):
    async def listen(server):
        heard = asyncio.Queue()
        async with (
            asyncio.timeout(PATIENCE),
            Client(server, mode="legacy", message_handler=heard.put) as client,
        ):
            assert client.server_capabilities.tools.list_changed
            assert len((await client.list_tools()).tools) == 1
            write_spec(tmp_path / "api.json", 2)
            assert isinstance(await heard.get(), ToolListChangedNotification)
            assert len((await client.list_tools()).tools) == 2

    asyncio.run(listen(over_stdio(write_spec(tmp_path / "api.json", 1))))


def test_advice_on_many_tools_stays_off_standard_output_and_an_interrupt_ends_it(tmp_path):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*SERVE, write_spec(tmp_path / "api.json", 129)], text=True, **pipes) as process:
        print('{"jsonrpc": "2.0", "id": 1, "method": "ping"}', file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline()) == {"jsonrpc": "2.0", "id": 1, "result": {}}
        process.send_signal(signal.SIGINT)
        assert process.stdout.read() == ""
        assert re.fullmatch(r"Note: 129 tools .* --on-demand .*\n", process.stderr.read())


def test_128_tools_get_no_advice_and_the_end_of_input_ends_it(tmp_path):
    ended = subprocess.run([*SERVE, write_spec(tmp_path / "api.json", 128)], input=b"", capture_output=True)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, b"", b"")


def test_without_the_extra(tmp_path):
    spec = write_spec(tmp_path / "api.json", 1)
    script = "import sys; sys.modules.update(mcp=None, mcp_types=None); import toolspan.__main__"
    served, listed = (
        subprocess.run([sys.executable, "-c", script, command, spec], capture_output=True, text=True)
        for command in ("serve", "list")
    )
    assert (served.returncode, served.stdout) == (1, "")
    assert served.stderr.endswith("pip install 'toolspan[mcp]'\n")
    assert listed.stdout.startswith("list_things0")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--host 0.0.0.0", "it needs a token: pass --mcp-token"),
        ("--host ::", "it needs a token: pass --mcp-token"),
        ("--mcp-token env:MCP", "need --http"),
        ("--http --mcp-token written-out", "env:NAME or file:PATH"),
        ("--http --mcp-token env:EMPTY", "is empty"),
        ("--http --mcp-token env:MCP --token env:MCP", "never passed on"),
        ("--http --mcp-token env:MCP --header X-Key:env:MCP", "never passed on"),
        ("--sealing-key env:MCP", "at least 32 bytes"),
        ("", "missing.json"),
    ],
)
def test_bad_flags(tmp_path, flags, message):
    result = CliRunner(env=SECRETS).invoke(main, ["serve", str(tmp_path / "missing.json"), *flags.split()])
    assert result.exit_code in (1, 2)
    assert message in result.stderr


def test_a_port_in_use(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        result = CliRunner().invoke(main, ["serve", write_spec(tmp_path / "api.json", 1), "--port", port])
    assert f"Cannot listen on port {port}" in result.stderr
