"""Manifests through Python and the command line. The core's tests have their rules."""

from pathlib import Path

import httpx2
import pytest
from program import command

import toolspan

EXAMPLE = Path(__file__).parents[2] / "deploy/server"


def echoing():
    return httpx2.MockTransport(lambda request: httpx2.Response(200, json={"host": request.url.host}))


def run(*words):
    return command(*words, env={"KEY": "a-secret"})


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
        (["operator", "--health=8080"], "an address and a port"),
    ],
)
def test_a_mistake_is_named(words, cause):
    ran = run(*words)
    assert ran.returncode != 0
    assert cause in ran.stderr
    assert "a-secret" not in ran.stderr
