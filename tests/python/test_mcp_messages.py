"""Runs tests/mcp-messages.json on the server, as the Node suite does on the adapter."""

import asyncio
import json
from base64 import b64decode
from contextlib import asynccontextmanager
from pathlib import Path

import httpx2
import pytest

from toolspan.serve.http import Access, application
from toolspan.serve.server import ToolServer
from toolspan.serve.source import LiveSource

CASES = json.loads((Path(__file__).parents[1] / "mcp-messages.json").read_text())


def each(kind):
    return pytest.mark.parametrize("case", CASES[kind], ids=lambda case: case["name"])


@asynccontextmanager
async def serving(folder, answer, elicitation):
    """Gives a function that calls a tool, as a client of the stateless era."""
    spec = folder / "spec.json"
    spec.write_text(json.dumps(CASES["spec"]))
    auth = {"token": "server-secret"}
    client = httpx2.AsyncClient(transport=httpx2.MockTransport(answer))
    server = ToolServer(LiveSource(str(spec), {"auth": auth, "client": client}), print, auth=auth)
    transport = httpx2.ASGITransport(application(server, Access("127.0.0.1")))
    http = httpx2.AsyncClient(transport=transport, base_url="http://127.0.0.1:8000")
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {}
        if elicitation is None
        else {"elicitation": elicitation},
    }

    async def call(name, **params):
        headers = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": name}
        message = {
            "jsonrpc": "2.0",
            "id": 1,
            "method": "tools/call",
            "params": {"name": name, "_meta": meta} | params,
        }
        return (await http.post("/mcp", json=message, headers=headers)).json()["result"]

    async with server.mcp.session_manager.run():
        yield call


@each("results")
def test_a_result(tmp_path, case):
    def answer(_request):
        headers = {"content-type": case["media_type"]}
        return httpx2.Response(case["status"], headers=headers, content=b64decode(case["base64"]))

    async def run():
        async with serving(tmp_path, answer, None) as call:
            return await call("read")

    result = asyncio.run(run())
    (block,) = result["content"]
    assert block | case["block"] == block
    assert result["isError"] == (case["status"] != 200)


@each("questions")
def test_a_question(tmp_path, case):
    async def run():
        async with serving(tmp_path, None, {}) as call:
            return await call("write", arguments={"body": case["body"] * case["times"]})

    message = CASES["question_head"] + case["shown"] * case["times"]
    form = {"mode": "form", "message": message, "requestedSchema": {"type": "object", "properties": {}}}
    assert asyncio.run(run())["inputRequests"] == {
        "approval": {"method": "elicitation/create", "params": form}
    }


@each("answers")
def test_an_answer(tmp_path, case):
    sent = []

    def answer(request):
        sent.append(request)
        return httpx2.Response(200, text="done")

    async def run():
        async with serving(tmp_path, answer, case["elicitation"]) as call:
            first = await call("write", arguments={"body": "a"})
            if "requestState" not in first:
                return first
            reply = {"requestState": first["requestState"], "inputResponses": {"approval": case["answer"]}}
            return await call("write", arguments={"body": "a"}, **reply)

    assert case["comes_to"] in asyncio.run(run())["content"][0]["text"]
    assert len(sent) == (case["comes_to"] == "done")
