"""The MCP server in process: results, approval, reloading, and who may use it over HTTP."""

import asyncio
import json
from base64 import b64encode
from contextlib import asynccontextmanager
from functools import wraps

import httpx2
import pytest
from mcp import Client, MCPError
from mcp_types import INVALID_PARAMS, INVALID_REQUEST, ElicitResult, ErrorData

from toolspan import Catalog
from toolspan.serve import source
from toolspan.serve.catalog import CatalogSource
from toolspan.serve.http import Access, application
from toolspan.serve.server import ToolServer

KEY, OTHER_KEY = "k" * 32, "o" * 32
UPSTREAM = "X-Upstream-Authorization"
NOTE = {"type": "object", "properties": {"text": {"type": "string"}}}
ACCEPT = {"approval": {"action": "accept", "content": {}}}
both_eras = pytest.mark.parametrize("mode", ["auto", "legacy"])


def in_a_loop(test):
    return wraps(test)(lambda **given: asyncio.run(asyncio.wait_for(test(**given), 120)))


class Notes:
    """A spec file, and the API behind it, which records what it is sent."""

    def __init__(self, folder):
        self.file = folder / "notes.json"
        self.sent = []
        self.said = asyncio.Queue()
        self.response = {"json": {"done": True}}
        self.write()

    def write(self, path="/notes", schema=NOTE):
        body = {"content": {"application/json": {"schema": schema}}}
        operations = {
            "get": {"operationId": "list_notes"},
            "post": {"operationId": "add_note", "summary": "Add a note", "requestBody": body},
            "delete": {"operationId": "clear_notes"},
        }
        self.file.write_text(json.dumps({"openapi": "3.1.0", "paths": {path: operations}}))

    def answer(self, request):
        self.sent.append(request)
        return httpx2.Response(**{"status_code": 200} | self.response)

    def server(self, keys=(), context=None, **options):
        client = httpx2.AsyncClient(transport=httpx2.MockTransport(self.answer))
        options = {
            "base_url": "https://notes.test",
            "auth": {"token": "server-secret"},
            "client": client,
        } | options
        live = source.LiveSource(str(self.file), options)
        return ToolServer(
            live, self.said.put_nowait, auth=options["auth"], context=context, sealing_keys=keys
        )

    @asynccontextmanager
    async def over_http(self, access=None, **options):
        server = self.server(**options)
        transport = httpx2.ASGITransport(application(server, access or Access("127.0.0.1")))
        async with server.mcp.session_manager.run():
            yield httpx2.AsyncClient(transport=transport, base_url="http://127.0.0.1:8000")


@pytest.fixture
def notes(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "POLL_SECONDS", 0.01)
    return Notes(tmp_path)


async def post(http, name="list_notes", headers=None, **params):
    """A call of the stateless era, as it is on the wire."""
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
    }
    protocol = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": name}
    message = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": name, "_meta": meta} | params,
    }
    return await http.post("/mcp", json=message, headers=protocol | (headers or {}))


async def add(http, state=None, text="hello", **more):
    answers = {"inputResponses": ACCEPT, "requestState": state} if state else {}
    reply = (await post(http, "add_note", arguments={"text": text}, **answers | more)).json()
    return reply.get("result") or reply["error"]


def answering(reply, questions):
    async def answer(_context, question):
        questions.append(question.message)
        return ElicitResult(action=reply) if isinstance(reply, str) else reply

    return answer


@both_eras
@in_a_loop
async def test_hints_come_from_the_method(notes, mode):
    async with Client(notes.server().mcp, mode=mode) as client:
        hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
    assert {name: (h.read_only_hint, h.destructive_hint, h.idempotent_hint) for name, h in hints.items()} == {
        "list_notes": (True, False, True),
        "add_note": (False, False, False),
        "clear_notes": (False, True, True),
    }


@in_a_loop
async def test_failures(notes):
    notes.response = {"status_code": 404, "text": "Nothing for server-secret"}
    async with Client(notes.server().mcp) as client:
        failed, invalid = (
            await client.call_tool("list_notes"),
            await client.call_tool("add_note", {"txt": ""}),
        )
        with pytest.raises(MCPError, match="list_notes") as unknown:
            await client.call_tool("list_note")
        with pytest.raises(MCPError, match="cursor") as unpaged:
            await client.list_tools(cursor="2")
    assert (failed.is_error, invalid.is_error) == (True, True)
    assert "Nothing for ***" in failed.content[0].text
    assert "did you mean `text`" in invalid.content[0].text
    assert unknown.value.code == unpaged.value.code == INVALID_PARAMS


@in_a_loop
async def test_context(notes):
    options = {"from_context": {"text": "user"}, "require_approval": "none"}
    async with (
        notes.over_http(**options) as lacking,
        notes.over_http(context={"user": "ada"}, **options) as http,
    ):
        assert "`user`" in (await post(lacking, "add_note")).json()["result"]["content"][0]["text"]
        await post(http, "add_note")
    assert [request.content for request in notes.sent] == [b'{"text":"ada"}']


@both_eras
@pytest.mark.parametrize("action", ["accept", "decline", "cancel"])
@in_a_loop
async def test_a_write_is_asked_about(notes, mode, action):
    questions = []
    async with Client(
        notes.server().mcp, mode=mode, elicitation_callback=answering(action, questions)
    ) as client:
        result = await client.call_tool("add_note", {"text": "hello"})
    assert (len(notes.sent), result.is_error) == ((1, False) if action == "accept" else (0, True))
    (question,) = questions
    assert all(part in question for part in ("POST https://notes.test/notes", "***", '{"text":"hello"}'))
    assert "server-secret" not in question


@pytest.mark.parametrize(
    ("mode", "callback"),
    [
        ("auto", None),
        ("legacy", None),
        ("legacy", answering(ErrorData(code=INVALID_REQUEST, message="No"), [])),
    ],
)
@in_a_loop
async def test_a_client_that_cannot_be_asked(notes, mode, callback):
    async with Client(notes.server().mcp, mode=mode, elicitation_callback=callback) as client:
        result = await client.call_tool("clear_notes")
    assert (result.is_error, notes.sent) == (True, [])
    assert "`--require-approval none`" in result.content[0].text


@in_a_loop
async def test_an_answer_counts_once_and_only_for_what_was_asked(notes):
    async with notes.over_http() as http:
        state = (await add(http, inputResponses=ACCEPT))["requestState"]
        assert (await add(http, state, inputResponses={}))["resultType"] == "input_required"
        assert (await add(http, state[:-8]))["code"] == INVALID_PARAMS
        assert (await add(http, state, text="other"))["code"] == INVALID_PARAMS
        assert (await add(http, state, headers={UPSTREAM: "Bearer someone-else"}))["code"] == INVALID_PARAMS
        assert notes.sent == []
        assert not (await add(http, state))["isError"]
        assert "already answered" in (await add(http, state))["content"][0]["text"]
    assert len(notes.sent) == 1


@in_a_loop
async def test_replicas_share_only_the_key(notes):
    async with notes.over_http(keys=[KEY]) as first:
        state = (await add(first))["requestState"]
    async with notes.over_http() as stranger:
        assert (await add(stranger, state))["code"] == INVALID_PARAMS
    async with notes.over_http(keys=[OTHER_KEY, KEY]) as second:
        assert not (await add(second, state))["isError"]
    assert len(notes.sent) == 1


@in_a_loop
async def test_a_reload_that_changes_the_request_asks_again(notes):
    async with notes.over_http() as http:
        state = (await add(http))["requestState"]
        notes.write("/elsewhere")
        while await notes.said.get() != "Reloaded: 3 tools":
            pass
        assert "/elsewhere" in (await add(http, state))["inputRequests"]["approval"]["params"]["message"]
    assert notes.sent == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("notes.json", '{"openapi": '),
        ("notes.json", '{"openapi": "3.1.0", "paths": {}}'),
        ("notes.json", None),
        ("note.json", '{"Note": '),
        ("note.json", '{"Renamed": {}}'),
        ("note.json", None),
    ],
)
@in_a_loop
async def test_a_broken_edit_leaves_the_last_good_version(notes, name, text):
    def write(member):
        notes.file.with_name("note.json").write_text(
            json.dumps({"Note": NOTE | {"properties": {member: {}}}})
        )
        notes.write(schema={"$ref": "note.json#/Note"})

    async def members():
        return [
            name for tool in (await client.list_tools()).tools for name in tool.input_schema["properties"]
        ]

    write("text")
    async with Client(notes.server().mcp) as client, client.listen(tools_list_changed=True) as changes:
        broken = notes.file.with_name(name)
        broken.unlink() if text is None else broken.write_text(text)
        assert (await notes.said.get()).startswith("Not reloaded")
        assert await members() == ["text"]
        assert not (await client.call_tool("list_notes")).is_error
        write("title")
        await anext(changes)
        assert await members() == ["title"]


@in_a_loop
async def test_a_catalogs_agent_is_served_as_it_changes(notes):
    path = notes.file.with_name("toolspan.json")
    writer, said = Catalog(path), notes.said.put_nowait
    writer.add_provider(
        "notes", notes.file, base_url="https://notes.test", credential={"token": "stored-secret"}
    )
    writer.set_agent("desk", tools=["list_notes"])
    served = Catalog(path, client=httpx2.AsyncClient(transport=httpx2.MockTransport(notes.answer)))
    server = ToolServer(CatalogSource(served, {"agent": "desk"}), said)

    async def names():
        return [tool.name for tool in (await client.list_tools()).tools]

    async with Client(server.mcp) as client, client.listen(tools_list_changed=True) as changes:
        writer.bind("desk", "add_note")
        await anext(changes)
        assert await names() == ["list_notes", "add_note"]
        good = path.read_bytes()
        path.write_text("{")
        while not (await notes.said.get()).startswith("Not reloaded"):
            pass
        assert not (await client.call_tool("list_notes")).is_error
        path.write_bytes(good)
        writer.remove_agent("desk")
        while await names():
            await anext(changes)
    assert notes.sent[0].headers["authorization"] == "Bearer stored-secret"


@pytest.mark.parametrize(
    ("access", "headers", "status"),
    [
        (Access("127.0.0.1"), {"Host": "localhost", "Origin": "http://localhost:5173"}, 200),
        (Access("127.0.0.2"), {"Host": "127.0.0.2:8000"}, 200),
        (Access("127.0.0.1"), {"Host": "other.test"}, 421),
        (Access("127.0.0.1"), {"Origin": "https://other.test"}, 403),
        (Access("127.0.0.1", hosts=["mcp.test"]), {"Host": "mcp.test"}, 200),
        (Access("0.0.0.0", "t0ken"), {}, 401),
        (Access("0.0.0.0", "t0ken"), {"Authorization": "Bearer t0ke"}, 401),
        (Access("0.0.0.0", "t0ken"), {"Authorization": "bearer t0ken", "Host": "mcp.test"}, 200),
        (Access("0.0.0.0", "t0ken"), {"Authorization": "Bearer t0ken", "Origin": "http://localhost"}, 403),
        (Access("0.0.0.0", "t0ken", ["mcp.test"]), {"Authorization": "Bearer t0ken"}, 421),
        (Access("0.0.0.0", "t0ken"), {"Authorization": "Bearer t0ken", UPSTREAM: "Bearer t0ken"}, 400),
        *(
            (Access("::1"), {UPSTREAM: bad}, 400)
            for bad in ("", "Bearer", "Basic !", "Basic YQ==", "Digest a")
        ),
    ],
)
@in_a_loop
async def test_who_is_answered(notes, access, headers, status):
    async with notes.over_http(access) as http:
        assert (await post(http, headers=headers)).status_code == status
    assert len(notes.sent) == (status == 200)


@in_a_loop
async def test_a_named_origin_can_use_it_from_a_browser(notes):
    origin = {"Origin": "https://app.test"}
    async with notes.over_http(Access("127.0.0.1", "t0ken", origins=["https://app.test"])) as http:
        preflight = await http.options("/mcp", headers=origin | {"Access-Control-Request-Method": "POST"})
        call = await post(http, headers=origin | {"Authorization": "Bearer t0ken"})
    for response in (preflight, call):
        assert (response.status_code, response.headers["access-control-allow-origin"]) == (
            200,
            "https://app.test",
        )


BASIC = f"Basic {b64encode(b'ada:pass:word').decode()}"


@pytest.mark.parametrize(
    ("brought", "name", "value"),
    [
        ("Bearer mine", "authorization", "Bearer mine"),
        (BASIC, "authorization", BASIC),
        ("mine", "x-key", "mine"),
    ],
)
@in_a_loop
async def test_a_callers_credential_replaces_the_servers_for_one_call(notes, brought, name, value):
    headers = {"Authorization": "Bearer t0ken", "Cookie": "session=t0ken"}
    auth = {"value": "server-secret", "header": "x-key"}
    async with notes.over_http(Access("127.0.0.1", "t0ken"), auth=auth) as http:
        await post(http, headers=headers | {UPSTREAM: brought})
        await post(http, headers=headers)
    own, shared = (dict(request.headers) for request in notes.sent)
    assert (own[name], shared["x-key"]) == (value, "server-secret")
    assert "server-secret" not in str(own)
    assert "t0ken" not in str([own, shared])
