"""Manifests through Python and the command line. The core's tests have their rules."""

import asyncio
import json
from pathlib import Path

import httpx2
import pytest
from click.testing import CliRunner
from mcp import Client, MCPError

import toolspan
from toolspan.cli import main
from toolspan.serve import source
from toolspan.serve.server import ToolServer

EXAMPLE = Path(__file__).parents[2] / "deploy/server"


def echoing():
    return httpx2.MockTransport(lambda request: httpx2.Response(200, json={"host": request.url.host}))


def run(*words):
    return CliRunner().invoke(main, [str(word) for word in words], env={"KEY": "a-secret"})


def test_a_folder_gives_its_agents_tools():
    with httpx2.Client(transport=echoing()) as client, toolspan.load(EXAMPLE, client=client) as tools:
        assert [tool.name for tool in tools] == ["getOrder", "trackParcel"]
        assert tools.call("getOrder", {"id": 1}).data == {"host": "orders.shop.svc.cluster.local"}
        assert tools.call("trackParcel", {"code": "a"}).data == {"host": "parcels.example.com"}
    assert [finding for finding in toolspan.check(EXAMPLE) if finding.severity != "advice"] == []


def test_a_credential_is_given_for_one_api():
    def shown(*words):
        return run(
            "call",
            EXAMPLE,
            *words,
            "--dry-run",
            "--auth=orders:api-key=env:KEY",
            "--auth=orders:header=X-Shop",
        )

    assert "x-shop" in shown("getOrder", "id=1").stdout.lower()
    assert (
        shown("trackParcel", "code=a")
        .stdout.strip()
        .startswith("GET https://parcels.example.com/v2/parcels/a")
    )
    assert "x-shop" not in shown("trackParcel", "code=a").stdout.lower()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["list", EXAMPLE, "--auth=orders=a-secret"], "give a secret as a reference"),
        (["list", EXAMPLE, "--auth=orders:tokn=env:KEY"], "the field after `orders:` is one of"),
        (["list", EXAMPLE, "--auth=order=env:KEY"], "did you mean `orders`?"),
        (["list", EXAMPLE, "--token=env:KEY"], "must be keyed by AgentTool"),
        (["list", EXAMPLE, "--agent=sales"], "no Agent `sales`"),
        (["serve", "--cluster"], "--cluster takes --agent"),
        (["operator", "--health=8080"], "an address and a port"),
    ],
)
def test_a_mistake_is_named(words, cause):
    ran = run(*words)
    assert ran.exit_code != 0
    assert cause in ran.stderr
    assert "a-secret" not in ran.stderr


def test_the_server_logs_each_call_and_sees_a_new_file(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "POLL_SECONDS", 0.01)
    declared, _, agent = (EXAMPLE / "agent.yaml").read_text().rpartition("---\n")
    (tmp_path / "tools.yaml").write_text(declared)

    async def visit():
        said, lines = asyncio.Queue(), []
        async with httpx2.AsyncClient(transport=echoing()) as http:
            live = source.LiveSource(str(tmp_path), {"client": http})
            async with (
                asyncio.timeout(30),
                Client(ToolServer(live, said.put_nowait, log=lines.append).mcp) as client,
            ):
                with pytest.raises(MCPError):
                    await client.call_tool("track\nParcel")
                (tmp_path / "agent.yaml").write_text(agent)
                assert await said.get() == "Reloaded: 2 tools"
                await client.call_tool("getOrder", {})
                result = await client.call_tool("trackParcel", {"code": "a"})
        assert json.loads(result.content[0].text) == {"host": "parcels.example.com"}
        return [line.rpartition(" ms=")[0] for line in lines]

    assert asyncio.run(visit()) == [
        'call tool="track\\nParcel" outcome=unknown_tool status=-',
        "call tool=getOrder outcome=invalid_arguments status=-",
        "call tool=trackParcel outcome=ok status=200",
    ]
