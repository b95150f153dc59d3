"""Overlays in each place that takes a spec. What an action does is tested in the core."""

import asyncio
import json
import shutil
from pathlib import Path

import httpx2
import pytest
from loopback import SPEC, api
from program import command

import toolspan

FIX = "my fixes/#1.json"


def renaming(old, new):
    action = {"target": f"$.paths.*[?@.operationId == '{old}']", "update": {"operationId": new}}
    return {"overlay": "1.1.0", "info": {"title": "Names", "version": "1"}, "actions": [action]}


def write(path, document):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(json.dumps(document, indent=2))


def names(tools):
    return [tool.name for tool in tools]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("spec.json", SPEC)
    write("my fixes/#1.json", renaming("me", "who"))


@pytest.mark.parametrize(
    "load",
    [
        lambda **options: toolspan.load("spec.json", **options),
        lambda **options: toolspan.load(SPEC, **options),
        lambda **options: asyncio.run(toolspan.aload("spec.json", **options)),
        lambda **options: toolspan.parse(json.dumps(SPEC).encode(), **options),
        lambda **options: toolspan.from_env({"OPENAPI_URL": "spec.json"}, **options),
    ],
    ids=["load", "document", "aload", "parse", "from_env"],
)
def test_each_is_a_path_a_url_or_a_document(load):
    write("second.json", renaming("who", "b"))
    with api(lambda request: (200, renaming("b", "c"))) as server:
        overlays = (FIX, Path("second.json"), server.url, renaming("c", "d"))
        assert names(load(overlays=overlays)) == ["d", "add"]


def test_parse_reads_nothing_but_the_overlays():
    with api() as server:
        spec = SPEC | {"paths": SPEC["paths"] | {"/more": {"$ref": f"{server.url}/more"}}}
        tools = toolspan.parse(json.dumps(spec), overlays=[FIX], allowed_origins=[server.url])
        assert (names(tools), server.seen) == (["who", "add"], [])


def test_check_gives_the_line_of_an_idle_action_and_of_a_wrong_one():
    write("wrong.json", renaming("me", "who") | {"overlay": "3"})
    for overlays, code, line in [([FIX, FIX], "unmatched_action", 9), (["wrong.json"], "invalid_overlay", 2)]:
        (found,) = [each for each in toolspan.check("spec.json", overlays=overlays) if each.code == code]
        assert (Path(found.file), found.line) == (Path(overlays[0]).absolute(), line)
    with pytest.raises(toolspan.ToolspanError, match=r"Overlay 2: Could not read .*gone\.yaml"):
        toolspan.check("spec.json", overlays=[FIX, "gone.yaml"])


def test_a_catalog_that_has_moved_applies_its_overlay_as_it_now_is(tmp_path, monkeypatch):
    toolspan.Catalog("toolspan.json").add_provider("notes", "spec.json", overlays=[FIX])
    assert str(tmp_path) not in Path("toolspan.json").read_text()
    clone = Path(shutil.copytree(tmp_path, tmp_path.with_name(f"{tmp_path.name}-clone")))
    monkeypatch.chdir(tmp_path.parent)
    catalog = toolspan.Catalog(clone / "toolspan.json")
    assert (names(catalog.toolset()), catalog.review("notes")["drift"]) == (["who", "add"], False)
    write(clone / FIX, renaming("me", "my_account"))
    catalog.edit_provider("notes", retries=1)
    catalog.apply(catalog.review("notes"), accept_all=True)
    assert names(catalog.toolset()) == ["my_account", "add"]


def test_a_parsed_overlay_is_kept_as_it_is_and_can_be_replaced_or_removed():
    emptying = {
        "target": "$",
        "update": {"security": [], "x-my_key": {"required": False, "none": None, "text": ""}},
    }
    overlay = renaming("me", "a")
    overlay["actions"].append(emptying)
    catalog = toolspan.Catalog("toolspan.json")
    catalog.add_provider("notes", "spec.json", overlays=[overlay])
    assert toolspan.Catalog("toolspan.json").providers()[0]["settings"]["overlays"] == [overlay]
    for overlays, name in [([FIX], "who"), (None, "me")]:
        catalog.edit_provider("notes", overlays=overlays)
        catalog.apply(catalog.review("notes"), accept_all=True)
        assert names(catalog.toolset()) == [name, "add"]
    assert "overlays" not in Path("toolspan.json").read_text()
    with pytest.raises(toolspan.ToolspanError, match="applies overlays when it imports"):
        catalog.toolset(overlays=[FIX])


def test_the_review_says_when_an_action_has_stopped_matching():
    catalog = toolspan.Catalog("toolspan.json")
    catalog.add_provider("notes", "spec.json", overlays=[FIX])
    assert catalog.review("notes")["notes"] == []
    Path("spec.json").write_text(json.dumps(SPEC).replace('"me"', '"getMe"'))
    (note,) = catalog.review("notes")["notes"]
    assert "matches nothing" in note
    assert f"{FIX}, line 9" in note
    added = command("provider", "add", "again", "spec.json", "--overlay", FIX)
    assert added.returncode == 0
    assert "matches nothing" in added.stderr


def test_a_catalog_sends_its_credential_for_an_overlay_on_the_apis_origin_and_keeps_none_in_a_url(
    monkeypatch,
):
    monkeypatch.setenv("NOTES_TOKEN", "tok-0123456789")
    catalog = toolspan.Catalog()
    with api(lambda request: (200, renaming("me", "who"))) as server:
        settings = {"base_url": server.url, "credential": {"token": "env:NOTES_TOKEN"}}
        with pytest.raises(toolspan.ToolspanError, match="holds a credential"):
            catalog.add_provider(
                "notes", SPEC, overlays=[f"{server.url}/fix?access_token=abc123456"], **settings
            )
        catalog.add_provider("notes", SPEC, overlays=[f"{server.url}/fix"], **settings)
    assert [request.headers["authorization"] for request in server.seen] == ["Bearer tok-0123456789"]


def test_a_catalog_remembers_that_a_public_overlay_has_named_its_server():
    """The client answers for the public host, so nothing is sent."""
    moving = {
        "overlay": "1.1.0",
        "actions": [{"target": "$", "update": {"servers": [{"url": "http://localhost:1"}]}}],
    }
    client = httpx2.Client(transport=httpx2.MockTransport(lambda _: httpx2.Response(200, json=moving)))
    catalog = toolspan.Catalog("toolspan.json", client=client)
    catalog.add_provider("notes", "spec.json", overlays=["https://fixes.test/fix.json"])
    for overlays in [["https://fixes.test/fix.json"], []]:
        # The spec names no server, so the overlay's stays even when the overlay has gone.
        catalog.apply(catalog.review("notes", overlays=overlays), accept_all=True)
        with pytest.raises(toolspan.ToolspanError, match="has an overlay from a public host"):
            toolspan.Catalog("toolspan.json").toolset().request("me", {})


@pytest.mark.parametrize(
    "words", [["list"], ["call", "me", "--dry-run", "--base-url", "http://api.test"], ["show", "me"]]
)
def test_a_command_says_once_that_an_action_matches_nothing(words):
    write("stale.json", renaming("gone", "b"))
    done = command(words[0], "spec.json", *words[1:], "--overlay", "stale.json")
    assert (done.returncode, done.stderr.count("matches nothing")) == (0, 1)


def test_the_command_takes_overlays_with_a_spec_and_keeps_those_of_an_import():
    write("second.json", renaming("who", "b"))
    listed = command("list", "spec.json", "--overlay", FIX, "--overlay", "second.json", "--json")
    assert [tool["name"] for tool in json.loads(listed.stdout)] == ["b", "add"]
    assert "second.json:9" in command("check", "spec.json", "--overlay", "second.json").stdout

    assert (
        command("import", "spec.json", "--provider", "notes", "--overlay", FIX, "--accept-all").returncode
        == 0
    )
    assert command("import", "--check").returncode == 0
    assert "Overlays of notes: my%20fixes/%231.json" in command("provider", "list").stdout
    assert "Give `--overlay` to the provider" in command("list", "toolspan.json", "--overlay", FIX).stderr
    command("provider", "edit", "notes", "--overlay", "second.json")
    assert "Note: The overlay's" in command("import").stdout
    command("provider", "edit", "notes", "--reset", "overlays")
    assert "Overlays" not in command("provider", "list").stdout
