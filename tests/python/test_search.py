"""Search and on-demand tools, from Python and the command line. Ranking is tested in the core."""

import asyncio
import json

import httpx2
import pytest
from program import command

import toolspan

ORDER = {"name": "create_order", "arguments": {"book_id": 2, "copies": 1}}


def test_search_gives_tools(sample_url):
    tools = toolspan.load(sample_url)
    assert [tool.path for tool in tools.search("place an order", limit=1)] == ["/orders"]
    assert tools.search("zebra") == []
    with pytest.raises(toolspan.ToolspanError, match="limit"):
        tools.search("books", limit=-1)


def test_find_describe_and_call(sample_url):
    with toolspan.load(sample_url, from_context={"customer": "user"}) as everything:
        tools = everything.on_demand()
        assert [tool.name for tool in tools] == ["search_tools", "describe_tool", "call_tool"]
        assert "call_tool" in tools
        assert "create_order" not in tools
        assert tools.call("search_tools", {"query": "place an order"}).data[0]["name"] == "create_order"
        described = tools.call("describe_tool", {"name": "create_order"})
        assert described.data["input_schema"] == everything["create_order"].input_schema

        user = {"auth": {"token": "demo-token"}, "context": {"user": "ada"}}
        assert tools.needs_approval("call_tool", ORDER, **user)
        assert not tools.needs_approval("call_tool", {"name": "list_books"}, **user)
        assert tools.call("call_tool", ORDER, approved=False, **user).outcome == "denied"
        placed = tools.call("call_tool", ORDER, approved=True, **user)
        assert placed.ok
        assert json.loads(placed.request.body)["customer"] == "ada"
        assert asyncio.run(tools.acall("search_tools", {"query": "books"})).ok


def test_each_api_keeps_its_client_and_approver():
    spec = {"openapi": "3.1.0", "paths": {"/runs": {"post": {"operationId": "run"}}}}

    def api(prefix, approves):
        client = httpx2.Client(transport=httpx2.MockTransport(lambda _: httpx2.Response(200, json=prefix)))
        return toolspan.load(
            spec, base_url="https://api.test", prefix=prefix, client=client, approver=lambda *_: approves
        )

    tools = toolspan.combine(api("a", False), api("b", True)).on_demand()
    assert tools.call("call_tool", {"name": "a_run"}).outcome == "denied"
    assert tools.call("call_tool", {"name": "b_run"}).data == "b"
    selected = toolspan.combine(api("a", False), api("b", True)).select(operations=["b_run"])
    assert selected.on_demand().definitions("anthropic")[0]["name"] == "b_search_tools"


def test_the_command(sample_url):
    def search(*words):
        return command("search", sample_url, *words)

    assert search("which books are there?").stdout.split("\t")[:3] == ["list_books", "GET", "/books"]
    listed = json.loads(search("order a book", "--limit", "1", "--json").stdout)
    assert [tool["name"] for tool in listed] == ["create_order"]
    assert (search("zebra").stderr, search("zebra", "--json").stdout) == ("No tool matches.\n", "[]\n")
    assert "in quotes" in search("two", "words").stderr


def test_the_read_tool_is_added_on_request():
    spec = {"openapi": "3.1.0", "paths": {"/a": {"delete": {"operationId": "clear"}}}}
    tools = toolspan.load(spec).on_demand(read_tool=True)
    assert [tool.name for tool in tools] == ["search_tools", "describe_tool", "call_tool", "call_read_tool"]
    assert tools.call("call_read_tool", {"name": "clear"}, approved=True).outcome == "invalid_arguments"
