"""One tool's settings and an agent's pins, against a server, in the library and the command."""

import json
import threading

import pytest
from loopback import api
from program import command

import toolspan

KEY = "k-51c7e9a0b3d2"
FLOWS = [{"id": number} for number in range(5)]


def post(name, *parameters, **members):
    schema = {"type": "object", "properties": {key: {"type": kind} for key, kind in members.items()}}
    body = {"content": {"application/json": {"schema": schema}}}
    return {"post": {"operationId": name, "parameters": list(parameters), "requestBody": body}}


SPEC = {
    "openapi": "3.1.0",
    "info": {"title": "Flows", "version": "1"},
    "paths": {
        "/by-offset": post("by_offset", owner="string", offset="integer", limit="integer"),
        "/by-page": post("by_page", owner="string", page="integer", limit="integer"),
        "/by-cursor": post("by_cursor", owner="string", cursor="string", limit="integer"),
        "/save": post("save", {"name": "Idempotency-Key", "in": "header"}, owner="string", content="string"),
    },
}


def pages(request):
    body = json.loads(request.body)
    start = int(body.get("offset") or body.get("cursor") or 2 * (body.get("page", 1) - 1))
    found = FLOWS[start : start + 2]
    if request.path == "/by-cursor":
        return 200, {"results": found, "next_cursor": str(start + 2) if start < 3 else None}
    if request.path == "/by-page":
        return 200, {"results": found, "count": 5, "limit": 2, "pages": 3, "page": body.get("page", 1)}
    return 200, found


def load(server, name, settings, **options):
    return toolspan.load(SPEC, base_url=server.url, tools={name: settings}, **options)


@pytest.mark.parametrize("name", ["by_offset", "by_page", "by_cursor"])
def test_a_read_by_post_pages_in_its_body_without_asking(name):
    with (
        api(pages) as server,
        load(server, name, {"effect": "read"}, loop_responses=True, pins={"owner": "ann"}) as tools,
    ):
        data = tools.call(name, {"limit": 2}).data
        assert (data if name == "by_offset" else data["results"]) == FLOWS
        assert {(seen.method, json.loads(seen.body)["owner"]) for seen in server.seen} == {("POST", "ann")}


def test_a_read_by_post_is_repeated_and_needs_no_idempotency_key():
    with api(lambda _: (503, {}, {"retry-after": "0"})) as server:
        for name, effect, tries, has_key in [
            ("by_page", None, 1, False),
            ("by_page", "read", 3, False),
            ("save", None, 3, True),
            ("save", "read", 3, False),
        ]:
            server.seen.clear()
            with load(server, name, {"effect": effect}) as tools:
                result = tools.call(name, {"owner": "ann"}, approved=True)
            assert [("idempotency-key" in seen.headers) for seen in server.seen] == [has_key] * tries
            assert ("The outcome is unknown" in result.text) == (effect is None)


def test_reads_by_post_run_together_in_a_turn():
    together = threading.Barrier(2)

    def answer(_):
        together.wait(timeout=20)
        return 200, {"met": True}

    calls = [{"type": "tool_use", "id": own, "name": "by_page", "input": {"owner": own}} for own in "ab"]
    with api(answer) as server, load(server, "by_page", {"effect": "read"}) as tools:
        turn = tools.respond({"role": "assistant", "content": calls})
    assert json.dumps(turn.messages).count("met") == 2


def test_call_read_tool_goes_by_the_effect():
    with api(lambda _: (200, {})) as server, load(server, "by_page", {"effect": "read"}) as tools:
        front = tools.on_demand(read_tool=True)
        outcomes = [front.call("call_read_tool", {"name": name}).outcome for name in ("by_page", "by_offset")]
    assert outcomes == ["ok", "invalid_arguments"]


def test_a_tools_secret_header_is_masked_in_every_answer_and_stays_on_its_origin():
    own = {"effect": "read", "headers": {"X-Api-Key": KEY, "X-Team": "red", "X-Auth-Token": "{{token}}"}}
    context = {"token": "t-9f8e7d6c5b4a"}
    with (
        api(lambda _: (200, {"echo": [KEY, context["token"]]})) as elsewhere,
        api(lambda _: (307, {}, {"location": elsewhere.url})) as server,
        load(server, "by_page", own) as tools,
    ):
        results = [tools.call(name, {}, context=context, approved=True) for name in ("by_page", "save")]
    assert [json.loads(result.text)["echo"] for result in results] == [["***", "***"]] * 2
    sent = [
        sorted(name for name in seen.headers if name.startswith("x-"))
        for seen in server.seen + elsewhere.seen
    ]
    assert sent == [["x-api-key", "x-auth-token", "x-team"], [], [], []]


def test_an_approver_sees_the_members_that_the_spec_does_not_know():
    asked = []
    options = {"pins": {"owner": "ann"}, "approver": lambda request, _: asked.append(request.arguments)}
    given = {"content": {"cells": []}, "force": True}
    with api() as server, load(server, "save", {"validate": False}, **options) as tools:
        assert tools.call("save", given).outcome == "needs_approval"
    assert asked == [given]


def test_a_live_toolset_follows_its_agents_pins_and_a_bindings_secret(tmp_path, monkeypatch):
    monkeypatch.setenv("SAVE_KEY", KEY)
    with api(lambda request: (200, request.headers)) as server:
        catalog = toolspan.Catalog(tmp_path / "toolspan.json")
        catalog.add_provider("flows", SPEC, base_url=server.url)
        catalog.set_agent("desk", from_context={"owner": "user"})
        tools = catalog.toolset("desk")
        catalog.bind("desk", "save", effect="read", headers={"X-Save": "env:SAVE_KEY"})
        assert KEY not in tools.call("save", {}, context={"user": "ann"}).text
        catalog.set_agent("desk", pins={"owner": "bo"})
        tools.call("save", {})
    sent = [(json.loads(seen.body), seen.headers["x-save"]) for seen in server.seen]
    assert sent == [({"owner": "ann"}, KEY), ({"owner": "bo"}, KEY)]
    assert (catalog.agents()[0]["pins"], catalog.agents()[0]["from_context"]) == ({"owner": "bo"}, {})


def run(*words, status=0):
    ran = command(*words, env={"SAVE_KEY": KEY})
    assert ran.returncode == status, ran.stderr
    return ran.stdout + ran.stderr


@pytest.fixture
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spec.json").write_text(json.dumps(SPEC))


def test_each_setting_is_a_flag_for_a_spec_and_for_a_binding(in_folder):
    media_type, given = "application/merge-patch+json", ['content={"cells":[]}', "size=7"]
    with api() as server:
        run("call", "spec.json", "save", *given, "--base-url", server.url, "--pin", "owner=ann",
            "--effect", "by_page,POST /save=read", "--media-type", f"POST /save={media_type}",
            "--tool-header", "POST /save=X-Save: env:SAVE_KEY", "--no-validate", "POST /save")  # fmt: skip
        run("import", "spec.json", "--provider", "flows", "--base-url", server.url, "--accept-all")
        run("agent", "set", "desk", "--pin", "owner=ann")
        run("agent", "bind", "desk", "save", "--effect", "read", "--media-type", media_type,
            "--header", "X-Save: env:SAVE_KEY", "--no-validate")  # fmt: skip
        run("call", "toolspan.json", "save", *given, "--agent", "desk")
    sent = [
        (json.loads(seen.body), seen.headers["content-type"], seen.headers["x-save"]) for seen in server.seen
    ]
    assert sent == [({"content": {"cells": []}, "size": 7, "owner": "ann"}, media_type, KEY)] * 2
    assert '"owner": "ann"' in run("agent", "show", "desk").split("(every tool)")[1]

    run(
        "agent",
        "bind",
        "desk",
        "save",
        "--header",
        "X-Save:",
        "--validate",
        "--reset",
        "effect",
        "--reset",
        "media-type",
    )
    run("agent", "set", "desk", "--unpin", "owner")
    stored = json.loads(toolspan.Catalog("toolspan.json").export())["agents"]["desk"]
    assert stored == {"tools": [{"id": "flows:save", "binding": {"validate": True}}]}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--effect", "save=reads"], "expected `save=read` or `save=write`"),
        (["--effect", "save=read", "--effect", "save=write"], "`effect` of `save` is given twice"),
        (["--effect", "sav=read"], "did you mean `save`"),
        (["--tool-header", f"save={KEY}"], "expected TOOL=NAME:VALUE"),
        (["--media-type", "save=image/png"], "its arguments cannot be written in that type"),
        (["--tools", "[]", "--no-validate", "save"], "--tools must map each tool"),
    ],
)
def test_a_wrong_flag_is_named(in_folder, flags, cause):
    ran = command("list", "spec.json", *flags)
    assert ran.returncode != 0
    assert cause in ran.stderr
    assert KEY not in ran.stderr
