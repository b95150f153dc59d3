"""Required scopes and claims on the command line."""

import json

import pytest
from serving import over_stdio
from shop import refusal, run, settings, start_in, stored


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    start_in(tmp_path, monkeypatch, toys="listToys")


def exported(words):
    return [tool["name"] for tool in json.loads(run(f"export --dialect mcp {words}").stdout)]


def test_the_flags_close_tools_and_the_context_opens_them():
    flags = """spec.json --require-claim 'groups=["a","b"]' --tool-scopes listToys=toys,read"""
    assert exported(flags) == []
    assert exported(f"{flags} --context claims.groups=b") == ["listPets"]
    assert exported(f"{flags} --context claims.groups=a --context 'claims.scope=read toys'") == [
        "listPets",
        "listToys",
    ]


@pytest.mark.parametrize(
    "flag",
    ["--require-scopes ''", "--require-claim groups=", "--tool-scopes listToys=", "--tool-claim listToys=a="],
)
def test_an_empty_value_leaves_nothing_open(flag):
    assert "require" in refusal(f"list spec.json {flag}", status=2 if flag.endswith("''") else 1)


def test_a_catalog_keeps_them_until_they_are_reset():
    run("provider edit shop --require-scopes shop")
    run("agent set desk --require-scopes desk --require-claim org=acme --require-claim team=red")
    run("agent bind desk listToys --require-claim groups=admins")
    run("agent bind desk listToys --require-scopes toys")
    desk = stored()["agents"]["desk"]
    assert settings()["require_scopes"] == ["shop"]
    assert (desk["require_scopes"], desk["require_claims"]) == (["desk"], {"org": "acme", "team": "red"})
    assert desk["tools"][0]["binding"] == {"require_scopes": ["toys"], "require_claims": {"groups": "admins"}}
    assert "acme" in run("agent show desk").stdout

    run("provider edit shop --reset require-scopes")
    run("agent set desk --reset require-scopes --reset require-claims --require-claim team=blue")
    run("agent bind desk listToys --reset require-scopes --reset require-claims")
    assert exported("toolspan.json --agent desk") == []
    assert exported("toolspan.json --agent desk --context claims.team=blue") == ["listToys"]


@pytest.mark.parametrize(
    ("scope", "instructions"),
    [
        ("desk toys", "Use listPets, then listToys."),
        ("desk", "Use listPets, then (a tool that you do not have)."),
        ("toys", None),
    ],
)
def test_instructions_name_no_closed_tool(scope, instructions):
    run("agent set desk --tools listPets --require-scopes desk")
    run("agent set desk --instructions 'Use @listPets, then @listToys.'")
    run("agent bind desk listToys --require-scopes toys")
    for mode in ([], ["--on-demand"]):
        with over_stdio(
            "toolspan.json", "--agent", "desk", "--context", f"claims.scope={scope}", *mode
        ) as server:
            assert server.shake_hands().get("instructions") == instructions
