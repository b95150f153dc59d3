"""`file:NAME` at the command's prompt, and in the MCP server's question."""

import json

import pytest
from conftest import ROOT
from loopback import api
from mcp import Client
from mcp_types import ElicitResult
from program import command
from serving import both_eras, for_sdk, in_a_loop

SPEC = str(ROOT / "tests/uploads/spec.json")


@pytest.fixture
def server(tmp_path):
    (tmp_path / "a.bin").write_bytes(b"first")
    with api(lambda _: (200, {})) as server:
        server.flags = ["--base-url", server.url, "--files", str(tmp_path)]
        yield server


def test_the_command_shows_the_file_and_sends_it(server):
    words = ["call", SPEC, "form", "data=file:a.bin", *server.flags]
    assert "file:a.bin (5 bytes)" in command(*words).stderr
    assert "file:a.bin (5 bytes)" in command(*words, "--dry-run").stdout
    assert not server.seen
    assert command(*words, "--yes").returncode == 0
    assert server.seen[0].body == b"data=Zmlyc3Q%3D"
    missing = command("call", SPEC, "raw", "body=file:b.bin", "--dry-run", *server.flags)
    assert (missing.returncode, "a.bin" in missing.stderr) == (1, True)


@both_eras
@pytest.mark.parametrize("changes", [False, True])
@in_a_loop
async def test_a_yes_over_mcp_is_for_the_file_that_was_shown(server, tmp_path, mode, changes):
    asked = []

    async def answer(_context, question):
        asked.append(question.message)
        if len(asked) > 1:
            return ElicitResult(action="decline")
        if changes:
            (tmp_path / "a.bin").write_bytes(b"other")
        return ElicitResult(action="accept", content={"decision": "allow_once"})

    async with Client(for_sdk(SPEC, *server.flags), mode=mode, elicitation_callback=answer) as client:
        result = await client.call_tool("create", {"content": "file:a.bin"})
    assert "file:a.bin (5 bytes)" in asked[0]
    assert result.is_error == changes
    assert [json.loads(seen.body) for seen in server.seen] == ([] if changes else [{"content": "Zmlyc3Q="}])
