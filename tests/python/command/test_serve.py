"""The MCP server with the official Python client: its tools and results, its log and its flags."""

import json
import re
import signal
import socket

import httpx2
import pytest
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client
from mcp_types import INVALID_PARAMS
from program import command
from serving import PATIENCE, SECRETS, UPSTREAM, both_eras, for_sdk, in_a_loop, over_http, over_stdio

ORDER = {"book_id": 2, "copies": 1, "customer": "ada"}
UNASKED = ["--require-approval", "none"]


def write_spec(path, count):
    paths = {f"/things{at}": {"get": {"operationId": f"list_things{at}"}} for at in range(count)}
    path.write_text(json.dumps({"openapi": "3.1.0", "paths": paths}))
    return path


async def shop(server, mode):
    async with Client(server, mode=mode) as client:
        assert client.protocol_version == {"auto": "2026-07-28", "legacy": "2025-11-25"}[mode]
        assert [tool.name for tool in (await client.list_tools()).tools] == ["list_books", "create_order"]
        books = await client.call_tool("list_books", {"genre": "history"})
        assert "The Salt Road" in books.content[0].text
        order = await client.call_tool("create_order", ORDER)
        assert json.loads(order.content[0].text) == ORDER


@both_eras
@in_a_loop
async def test_stdio(sample_url, mode):
    await shop(for_sdk(sample_url, "--token", "env:SHOP", *UNASKED, env={"SHOP": "demo-token"}), mode)


@both_eras
@in_a_loop
async def test_http(sample_url, mode):
    headers = {"Authorization": "Bearer t0ken", UPSTREAM: "Bearer demo-token"}
    with over_http(sample_url, "--mcp-token", "env:MCP", "--api-key-header", "X-Key", *UNASKED) as server:
        async with httpx2.AsyncClient(headers=headers, timeout=PATIENCE) as http:
            await shop(streamable_http_client(server.url, http_client=http), mode)


@in_a_loop
async def test_on_demand(notes):
    with over_http(*notes.words, "--on-demand", *UNASKED) as server:
        async with Client(server.url) as client:
            names = {tool.name for tool in (await client.list_tools()).tools}
            assert names >= {"search_tools", "describe_tool", "call_tool"}
            with pytest.raises(MCPError, match="`call_read_tool`"):
                await client.call_tool("list_notes")
            assert "add_note" in (await client.call_tool("search_tools", {"query": "add"})).content[0].text
            await client.call_tool("call_tool", {"name": "add_note", "arguments": {"text": "a"}})
        assert server.said.until("call tool=call_tool").startswith("call tool=call_tool:add_note outcome=ok ")
    assert [request.body for request in notes.sent] == [b'{"text":"a"}']


@both_eras
@in_a_loop
async def test_hints_come_from_the_method(notes, mode):
    async with Client(for_sdk(*notes.words), mode=mode) as client:
        hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
    assert {name: (h.read_only_hint, h.destructive_hint, h.idempotent_hint) for name, h in hints.items()} == {
        "list_notes": (True, False, True),
        "add_note": (False, False, False),
        "clear_notes": (False, True, True),
    }


@in_a_loop
async def test_failures(notes):
    notes.answer = lambda request: (404, b"Nothing for server-secret", {"content-type": "text/plain"})
    with over_http(*notes.words) as server:
        async with Client(server.url) as client:
            failed = await client.call_tool("list_notes")
            invalid = await client.call_tool("add_note", {"txt": ""})
            with pytest.raises(MCPError, match="list_notes") as unknown:
                await client.call_tool("list\nnotes")
            with pytest.raises(MCPError, match="cursor") as unpaged:
                await client.list_tools(cursor="2")
        server.process.terminate()
        assert server.calls() == [
            "call tool=list_notes outcome=http_error status=404",
            "call tool=add_note outcome=invalid_arguments status=-",
            'call tool="list\\nnotes" outcome=unknown_tool status=-',
        ]
    assert (failed.is_error, invalid.is_error) == (True, True)
    assert "Nothing for ***" in failed.content[0].text
    assert "did you mean `text`" in invalid.content[0].text
    assert unknown.value.code == unpaged.value.code == INVALID_PARAMS


def test_context(notes):
    words = [*notes.words, "--from-context", "text=user", *UNASKED]
    with over_http(*words) as lacking, over_http(*words, "--context", "user=ada") as server:
        assert "`user`" in lacking.post("add_note").json()["result"]["content"][0]["text"]
        assert "outcome=missing_context" in lacking.said.until("call ")
        server.post("add_note")
    assert [request.body for request in notes.sent] == [b'{"text":"ada"}']


def test_advice_on_many_tools_stays_off_standard_output_and_an_interrupt_ends_it(tmp_path):
    with over_stdio(write_spec(tmp_path / "api.json", 129)) as server:
        server.send(id=1, method="ping")
        assert server.receive() == {"jsonrpc": "2.0", "id": 1, "result": {}}
        server.process.send_signal(signal.SIGINT)
        assert list(server.out) == []
        (note,) = server.said
        assert re.fullmatch(r"Note: 129 tools .* --on-demand .*", note)


def test_128_tools_get_no_advice_and_the_end_of_input_ends_it(tmp_path):
    ended = command("serve", write_spec(tmp_path / "api.json", 128))
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "", "")


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--host 0.0.0.0", 1, "it needs a token: pass --mcp-token"),
        ("--host ::", 1, "it needs a token: pass --mcp-token"),
        ("--mcp-token env:MCP", 2, "need --http"),
        ("--http --mcp-token written-out", 2, "env:NAME or file:PATH"),
        ("--http --mcp-token env:EMPTY", 2, "is empty"),
        ("--http --mcp-token env:MCP --token env:MCP", 2, "never passed on"),
        ("--http --mcp-token env:MCP --header X-Key:env:MCP", 2, "never passed on"),
        ("--sealing-key env:MCP", 2, "at least 32 bytes"),
        ("--cluster", 2, "--cluster takes --agent"),
        ("", 1, "missing.json"),
    ],
)
def test_bad_flags(tmp_path, flags, status, message):
    ran = command("serve", tmp_path / "missing.json", *flags.split(), env=SECRETS | {"EMPTY": " "})
    assert message in ran.stderr
    assert ran.returncode == status


def test_a_port_in_use(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        ran = command("serve", write_spec(tmp_path / "api.json", 1), "--port", port)
    assert f"Cannot listen on port {port}" in ran.stderr
