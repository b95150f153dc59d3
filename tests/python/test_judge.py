"""Real calls to a FastAPI application, loaded from the spec that it serves."""

import asyncio
import json
from pathlib import Path

import pytest

import toolspan

CALLS = json.loads((Path(__file__).parents[1] / "judge/calls.json").read_bytes())


@pytest.fixture(scope="module")
def tools(judge_url):
    with toolspan.load(judge_url) as tools:
        yield tools


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call["tool"])
def test_the_server_understands_what_was_meant(tools, call):
    given = call["tool"], call["arguments"]
    results = [
        tools.call(*given, auth=call.get("auth"), approved=True),
        tools.execute(*given, auth=call.get("auth")),
        asyncio.run(tools.acall(*given, auth=call.get("auth"), approved=True)),
    ]
    assert [(result.outcome, result.data) for result in results] == [("ok", call["data"])] * 3


def test_the_programs_own_bytes_are_a_file(tools):
    assert tools.execute("put_blob", {"body": bytes(range(256))}).data["hex"] == bytes(range(256)).hex()
    assert tools.execute("upload", {"title": "t", "files": [b"\xff"]}).data["files"][0][2] == "ff"
    with pytest.raises(toolspan.ToolspanError, match="pass its bytes"):
        tools.execute("put_blob", {"body": Path(__file__)})


def test_execute_ignores_pins_and_call_does_not(judge_url):
    with toolspan.load(judge_url, pins={"shelf": "mine"}) as tools:
        assert tools.call("find", {"item": 1}).data["shelf"] == "mine"
        assert tools.call("find", {"item": 1, "shelf": "yours"}).outcome == "invalid_arguments"
        assert tools.execute("find", {"item": 1, "shelf": "yours"}).data["shelf"] == "yours"


def test_each_api_of_a_combined_toolset_keeps_its_server_and_credential(judge_url, sample_url):
    judge = toolspan.load(judge_url, prefix="judge", auth={"value": "abcd"})
    shop = asyncio.run(toolspan.aload(sample_url, prefix="shop", auth={"token": "demo-token"}))
    with toolspan.combine(judge, shop) as both:
        reads = both.select(methods=["get"])
        assert reads.call("judge_by_header").data == "dcba"
        assert len(reads.call("shop_list_books").data) == 2
        assert reads.call("shop_create_order", approved=True).outcome == "invalid_arguments"


def test_from_env(sample_url, monkeypatch):
    monkeypatch.setenv("SHOP", sample_url.split("/")[2])
    variables = {"URL": "http://{SHOP}/openapi.json", "BEARER_TOKEN": "demo-token", "METHODS": " get, "}
    for name, value in (variables | {"INTEGRATION_CODE": "shop", "NAME_TRANSFORMER": "Camel"}).items():
        monkeypatch.setenv(f"OPENAPI_{name}", value)
    with toolspan.from_env() as tools:
        assert [tool.name for tool in tools] == ["shop_listBooks"]
        assert tools.call("shop_listBooks").ok
    with toolspan.from_env({"OPENAPI_URL": "http://{SHOP}/openapi.json"}, retries=0) as tools:
        assert tools.call("list_books").status == 401


def test_needs_approval_asks_the_approver_and_sends_nothing(judge_url):
    def approver(request, _context):
        return {"small": True, "banned": False}.get(request.arguments["nick"])

    with toolspan.load(judge_url, base_url="http://127.0.0.1:1", approver=approver) as tools:
        asked = [
            tools.needs_approval("sign_up", {"nick": nick, "picks": [1]})
            for nick in ("small", "banned", "big")
        ]
        assert asked == [False, False, True]
        assert not asyncio.run(tools.aneeds_approval("sign_up", {"nick": "big"}))
