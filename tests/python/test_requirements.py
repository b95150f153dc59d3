"""Tools that require a scope or a claim, from each source. The rule itself is tested in the core."""

import importlib
import json

import pytest
from loopback import SPEC, api

import toolspan

EVERYTHING = {"scope": "api agent add", "groups": ["api", "agent", "add", "program"]}
OF_PROGRAM = {"require_claims": {"groups": "program"}}


def needing(word):
    return {"require_scopes": [word], "require_claims": {"groups": word}}


def from_catalog(url, folder):
    catalog = toolspan.Catalog(folder / "toolspan.json")
    catalog.add_provider("notes", SPEC, base_url=url, **needing("api"))
    catalog.set_agent("desk", tools={"me": {}, "add": needing("add")}, **needing("agent"))
    return toolspan.Catalog(folder / "toolspan.json").toolset("desk", **OF_PROGRAM)


def from_manifests(url, folder):
    def extras(word):
        return {"requireScopes": [word], "requireClaims": {"groups": word}}

    template = {
        "type": "openapi",
        "description": "Notes",
        "openApi": {"url": url, "openApiSchema": {"value": SPEC}},
        "toolspan": {**extras("api"), "tools": {"add": extras("add")}},
    }
    spec = {"tools": [{"name": "notes", "template": template}], "toolspan": extras("agent")}
    agent = {
        "apiVersion": "agent.flokoa.ai/v1alpha1",
        "kind": "Agent",
        "metadata": {"name": "desk"},
        "spec": spec,
    }
    (folder / "agent.json").write_text(json.dumps(agent))
    return toolspan.load(folder / "agent.json", agent="desk", **OF_PROGRAM)


def open_to(tools, claims):
    context = {"claims": claims}
    shown = [entry["name"] for entry in tools.for_context(context).definitions("mcp")]
    assert shown == [name for name in ["me", "add"] if tools.call(name, context=context, approved=True).ok]
    return shown


@pytest.mark.parametrize("source", [from_catalog, from_manifests])
def test_the_requirements_of_every_layer_hold(source, tmp_path):
    with api() as server, source(server.url, tmp_path) as tools:
        assert open_to(tools, EVERYTHING) == ["me", "add"]
        for word, left in {"api": [], "agent": [], "program": [], "add": ["me"]}.items():
            groups = [group for group in EVERYTHING["groups"] if group != word]
            assert open_to(tools, {**EVERYTHING, "groups": groups}) == left
            if word != "program":
                assert open_to(tools, {**EVERYTHING, "scope": EVERYTHING["scope"].replace(word, "")}) == left


def test_a_toolset_follows_what_its_agent_requires():
    with api() as server:
        catalog = toolspan.Catalog()
        catalog.add_provider("notes", SPEC, base_url=server.url)
        catalog.set_agent("desk", tools=["me"])
        tools = catalog.toolset("desk")
        assert open_to(tools, {}) == ["me"]
        catalog.set_agent("desk", require_scopes=["read"], require_claims={"Org_Id": 7})
        catalog.set_agent("desk", instructions="Be brief.")
        assert open_to(tools, {"scope": "read"}) == open_to(tools, {"Org_Id": 7}) == []
        catalog.set_agent("desk", require_scopes=[], require_claims={"Org_Id": None})
        assert open_to(tools, {}) == ["me"]
        with pytest.raises(toolspan.ToolspanError, match="is not one scope"):
            catalog.set_agent("desk", require_scopes=["read write"])


def test_a_hand_written_tool_elsewhere_needs_what_its_provider_requires():
    catalog = toolspan.Catalog()
    catalog.add_provider("notes", SPEC, base_url="https://notes.test", require_scopes=["read"])
    catalog.add_tool(provider="notes", name="ping", url="https://other.test/ping")
    assert "ping" not in catalog.toolset().for_context({})


@pytest.mark.parametrize("org", [{}, {"id": ""}, {"id": None}, None])
def test_a_body_is_not_sent_without_its_claim(org):
    catalog = toolspan.Catalog()
    catalog.add_tool(name="add", method="POST", url="https://notes.test", body='{"org": "{{claims.org.id}}"}')
    tools = catalog.toolset()
    assert tools.request("add", context={"claims": {"org": {"id": "a"}}}).body == b'{"org": "a"}'
    with pytest.raises(toolspan.ToolspanError, match=r"has no `claims\.org\.id`"):
        tools.request("add", context={"claims": {"org": org}})


def test_a_turn_runs_only_what_is_open():
    uses = [{"type": "tool_use", "id": name, "name": name, "input": {}} for name in ["me", "add"]]
    with api() as server, toolspan.load(SPEC, base_url=server.url, tools={"add": needing("add")}) as tools:
        turn = tools.respond({"role": "assistant", "content": uses}, context={"claims": {"sub": "ann"}})
        assert [result.outcome for result in turn.results] == ["ok", "forbidden"]
        assert [seen.path for seen in server.seen] == ["/me"]


@pytest.mark.parametrize("framework", ["openai_agents", "langchain", "pydantic_ai", "adk"])
def test_an_adapter_offers_only_what_is_known_to_be_open(framework):
    adapter = importlib.import_module(f"toolspan.adapters.{framework}")
    tools, context = toolspan.load(SPEC, tools={"add": needing("add")}), {"claims": EVERYTHING}
    for toolset, given, offered in [
        (tools, None, ["me"]),
        (tools, lambda run: context, ["me"]),
        (tools, context, ["me", "add"]),
        (tools.for_context(context), lambda run: context, ["me", "add"]),
    ]:
        assert [tool.name for tool in adapter.to_tools(toolset, context=given)] == offered


def test_a_claim_that_is_named_as_in_the_context_is_a_slip():
    with pytest.raises(toolspan.ToolspanError, match=r"write `groups`, with no `claims\.`"):
        toolspan.load(SPEC, base_url="https://notes.test", require_claims={"claims.groups": "admins"})
