"""The MCP server follows its spec, its catalog or its manifests."""

import asyncio
import json
from pathlib import Path

import pytest
from mcp import Client
from mcp_types import ToolListChangedNotification
from serving import NOTE, both_eras, for_sdk, in_a_loop, over_http

from toolspan import Catalog

MANIFESTS = Path(__file__).parents[3] / "deploy/server/agent.yaml"


async def names(client):
    return [tool.name for tool in (await client.list_tools()).tools]


async def names_at(server):
    async with Client(server.url) as client:
        return await names(client)


async def members(client):
    tools = (await client.list_tools()).tools
    return [name for tool in tools for name in tool.input_schema["properties"] if name != "_query"]


@in_a_loop
async def test_http_tells_of_a_change_and_ends_subscriptions_when_it_stops(notes):
    with over_http(*notes.words) as server:
        async with Client(server.url) as client, client.listen(tools_list_changed=True) as changes:
            notes.write(schema=NOTE | {"properties": {"title": {}}})
            await anext(changes)
            assert await members(client) == ["title"]
            server.process.terminate()
            assert [change async for change in changes] == []
        assert list(server.said) == ["Reloaded: 3 tools"]


@in_a_loop
async def test_stdio_tells_a_client_of_the_handshake_era_of_a_change(notes):
    heard = asyncio.Queue()
    async with Client(for_sdk(*notes.words), mode="legacy", message_handler=heard.put) as client:
        assert client.server_capabilities.tools.list_changed
        assert await members(client) == ["text"]
        notes.write(schema=NOTE | {"properties": {"title": {}}})
        assert isinstance(await heard.get(), ToolListChangedNotification)
        assert await members(client) == ["title"]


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
        note = {"Note": NOTE | {"properties": {member: {}}}}
        notes.file.with_name("note.json").write_text(json.dumps(note))
        notes.write(schema={"$ref": "note.json#/Note"})

    write("text")
    with over_http(*notes.words) as server:
        async with Client(server.url) as client, client.listen(tools_list_changed=True) as changes:
            broken = notes.file.with_name(name)
            broken.unlink() if text is None else broken.write_text(text)
            server.said.until("Not reloaded")
            assert await members(client) == ["text"]
            assert not (await client.call_tool("list_notes")).is_error
            write("title")
            await anext(changes)
            assert await members(client) == ["title"]


@in_a_loop
async def test_a_catalogs_agent_is_served_as_it_changes(notes):
    path = notes.file.with_name("toolspan.json")
    with Catalog(path) as writer:
        writer.add_provider("notes", notes.file, credential={"token": "env:STORED"})
        writer.set_agent("desk", tools=["list_notes"])
        with over_http(path, "--agent", "desk", env={"STORED": "stored-secret"}) as server:
            async with Client(server.url) as client, client.listen(tools_list_changed=True) as changes:
                writer.bind("desk", "add_note")
                await anext(changes)
                assert await names(client) == ["list_notes", "add_note"]
                good = path.read_bytes()
                path.write_text("{")
                server.said.until("Not reloaded")
                assert not (await client.call_tool("list_notes")).is_error
                path.write_bytes(good)
                writer.remove_agent("desk")
                server.said.until("No tools are served")
                while await names(client):
                    await anext(changes)
    assert notes.sent[0].headers["authorization"] == "Bearer stored-secret"


@in_a_loop
async def test_a_new_file_in_a_folder_of_manifests_is_seen(tmp_path):
    declared, _, agent = MANIFESTS.read_text().rpartition("---\n")
    (tmp_path / "tools.yaml").write_text(declared)
    with over_http(tmp_path) as server:
        async with Client(server.url) as client:
            assert await names(client) == ["getOrder"]
            (tmp_path / "agent.yaml").write_text(agent)
            assert server.said.until("Reloaded") == "Reloaded: 2 tools"
            assert await names(client) == ["getOrder", "trackParcel"]


@both_eras
@in_a_loop
async def test_an_agents_instructions_reach_the_client(notes, mode):
    path, manifests = notes.file.with_name("toolspan.json"), notes.file.with_name("agent.yaml")
    with Catalog(path) as writer:
        writer.add_provider("notes", notes.file)
        writer.set_agent("desk", instructions="Start with @list-notes.", tools=["list_notes"])
    manifests.write_text(MANIFESTS.read_text() + "  instruction: {template: Be brief.}\n")
    for words, instructions in [
        ([path, "--agent", "desk", "--prefix", "my"], "Start with my_list_notes."),
        ([path, "--agent", "desk", "--prefix", "p" * 40], f"Start with {'p' * 40}_HASH."),
        ([path], None),
        ([manifests, "--on-demand"], "Be brief."),
        ([notes.file], None),
    ]:
        async with Client(for_sdk(*words), mode=mode) as client:
            hashed = (await names(client))[0][-4:]
            assert client.instructions == (instructions and instructions.replace("HASH", hashed))


def test_an_edited_overlay_is_followed(notes, tmp_path):
    def correct(name):
        action = {"target": "$.paths.*.get.operationId", "update": name}
        (tmp_path / "fix.json").write_text(json.dumps({"overlay": "1.1.0", "actions": [action]}))

    correct("read_notes")
    with over_http(*notes.words, "--overlay", tmp_path / "fix.json") as server:
        assert asyncio.run(names_at(server))[0] == "read_notes"
        correct("read_all_notes")
        server.said.until("Reloaded")
        assert asyncio.run(names_at(server))[0] == "read_all_notes"


def test_an_action_that_stops_matching_is_logged(notes, tmp_path):
    notes.write("/secret")
    action = {"target": "$.paths['/secret'].get", "update": {"summary": "Corrected"}}
    (tmp_path / "fix.json").write_text(json.dumps({"overlay": "1.1.0", "actions": [action]}))
    with over_http(*notes.words, "--overlay", tmp_path / "fix.json") as server:
        notes.write("/elsewhere")
        assert "`$.paths['/secret'].get` matches nothing" in server.said.until("Note: ")


def test_a_token_outlasts_a_reload(notes):
    def answer(request):
        return 200, {"access_token": "fetched-token", "expires_in": 3600} if request.path == "/token" else []

    notes.answer = answer
    oauth = ["--client-id", "me", "--client-secret", "env:API", "--token-url", f"{notes.url}/token"]
    with over_http(notes.file, *oauth) as server:
        server.post()
        notes.write("/elsewhere")
        server.said.until("Reloaded")
        server.post()
    assert [request.path for request in notes.sent] == ["/token", "/notes", "/elsewhere"]
