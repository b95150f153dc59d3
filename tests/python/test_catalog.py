"""The catalog in Python: files, secrets and live toolsets. Its rules are tested in the core."""

import asyncio
import json
import os
import shutil
import stat
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import jsonschema
import pytest
from conftest import ROOT
from program import command

import toolspan
from toolspan import Catalog, ToolspanError

VERSIONS = ROOT.parent / "shared/specs/versions"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "toolspan.json"


@pytest.fixture
def catalog(path, sample_url):
    with Catalog(path) as catalog:
        catalog.add_provider("shop", sample_url, credential={"token": "demo-token"})
        catalog.set_agent("desk", instructions="Use @list_books.", tools=["list_books"])
        yield catalog


def test_an_agent_calls_with_its_binding_and_execute_without(catalog, path):
    catalog.bind("desk", "create_order", from_context={"customer": "user"}, require_approval=False)
    order = {"book_id": 2, "copies": 1}
    with Catalog(path) as again:
        assert (
            again.toolset("desk").call("create_order", order, context={"user": "ada"}).data["customer"]
            == "ada"
        )
    assert catalog.execute("POST /orders", order | {"customer": "bo"}).data["customer"] == "bo"
    assert catalog.instructions("desk") == "Use list_books."


def test_a_literal_secret_is_in_an_owner_only_file_and_nowhere_else(catalog, path, vault):
    assert "demo-token" not in path.read_text() + json.dumps(catalog.credentials())
    assert list(json.loads(vault.read_text())["secrets"].values()) == ["demo-token"]
    assert stat.S_IMODE(vault.stat().st_mode) == 0o600
    request = catalog.toolset().request("list_books")
    assert request.headers["authorization"] == "Bearer demo-token"
    assert "demo-token" not in repr(request)


def test_each_kind_of_reference_is_read_when_a_call_needs_it(catalog, path, monkeypatch):
    tools = catalog.toolset("desk")
    catalog.set_credential("shop", {"token": "env:SHOP_TOKEN"})
    assert (
        tools.call("list_books").text == "The secret `env:SHOP_TOKEN` cannot be read: SHOP_TOKEN is not set"
    )
    with pytest.raises(ToolspanError, match="env:SHOP_TOKEN") as raised:
        tools.request("list_books")
    assert raised.value.kind == "missing_secret"
    monkeypatch.setenv("SHOP_TOKEN", "demo-token")
    assert tools.call("list_books").ok
    catalog.set_credential("shop", {"token": "file:token.txt"})
    path.with_name("token.txt").write_text("demo-token\n")
    assert asyncio.run(tools.acall("list_books")).ok


def test_a_resolver_is_asked_first_and_may_be_async(catalog, path):
    async def resolve(reference):
        return {"secret:shop/token": "demo-token"}[reference]

    catalog.set_credential("shop", {"token": "secret:shop/token"})
    assert "no `resolver` has given it" in catalog.execute("list_books").text
    with Catalog(path, resolver=resolve) as resolving:
        assert resolving.execute("list_books").ok
        resolving.set_credential("shop", {"token": "secret:other"})
        assert "the `resolver` raised KeyError" in resolving.execute("list_books").text


def test_toolsets_and_their_views_follow_every_writer(catalog, path):
    tools = catalog.toolset("desk")
    other = toolspan.parse("{openapi: 3.1.0, paths: {/ping: {get: {}}}}")
    views = [tools, tools.select(paths=["/"]), toolspan.combine(tools, other)]
    on_demand = tools.on_demand()
    Catalog(path).bind("desk", "create_order")
    assert [len(view) for view in views] == [2, 2, 3]
    assert "create_order" in on_demand.call("search_tools", {"query": "order a book"}).text
    catalog.remove_agent("desk")
    with pytest.raises(ToolspanError, match="no agent named `desk`"):
        tools.call("list_books")


def test_a_toolset_does_not_follow_an_edit_that_frees_its_callers_pin(path):
    def taking(*names):
        operations = ({"get": {"parameters": [{"name": name, "in": "query"}]}} for name in names)
        return {"openapi": "3.1.0", "paths": dict(zip(["/a", "/b"], operations, strict=True))}

    catalog = Catalog(path)
    catalog.add_provider("api", taking("tenant", "tenant"))
    tools = catalog.toolset(pins={"tenant": "mine"})
    head, _, tail = path.read_text().rpartition('"tenant"')
    path.write_text(f'{head}"tenantId"{tail}')
    for _ in range(2):
        with pytest.raises(ToolspanError, match="`tenant` is pinned"):
            tools.definitions("openai")


def test_a_call_in_flight_finishes_on_the_old_version():
    arrived, may_answer = threading.Event(), threading.Event()

    def answer(request):
        arrived.set()
        may_answer.wait()
        page = request.url.params.get("page", "1")
        link = {"link": f"<{request.url.copy_set_param('page', 2)}>; rel=next"} if page == "1" else {}
        return httpx2.Response(200, json=[f"{request.url.host} {page}"], headers=link)

    catalog = Catalog(client=httpx2.Client(transport=httpx2.MockTransport(answer)))
    catalog.add_provider("api", base_url="https://old.test", tools=[{"name": "items", "url": "/items"}])
    catalog.set_agent("desk", tools={"items": {"loop_responses": True}})
    tools = catalog.toolset("desk")
    with ThreadPoolExecutor() as threads:
        running = threads.submit(tools.call, "items")
        arrived.wait()
        catalog.edit_provider("api", base_url="https://new.test")
        may_answer.set()
    assert running.result().data == ["old.test 1", "old.test 2"]
    assert tools.call("items").data == ["new.test 1", "new.test 2"]


@pytest.mark.parametrize("damage", [b"", b'{"toolspan_catalog": 1, "tools": [', b'{"toolspan_catalog": 2}'])
def test_a_damaged_or_newer_file_is_refused_and_left_untouched(catalog, path, damage):
    tools = catalog.toolset("desk")
    path.write_bytes(damage)
    for use in (lambda: Catalog(path), catalog.tools, lambda: catalog.set_agent("other")):
        with pytest.raises(ToolspanError) as raised:
            use()
        assert raised.value.kind == "not_catalog"
    assert (path.read_bytes(), [*path.parent.iterdir()]) == (damage, [path])
    assert tools.call("list_books").ok


def test_saving_keeps_a_link_and_the_files_mode(catalog, path):
    path.chmod(0o640)
    (link := path.with_name("link.json")).symlink_to(path)
    Catalog(link).set_agent("other")
    assert (link.is_symlink(), stat.S_IMODE(path.stat().st_mode), len(catalog.agents())) == (True, 0o640, 2)


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="only root can give a file away")
def test_root_leaves_the_file_to_its_owner(catalog, path):
    os.chown(path, 65534, 65533)
    catalog.set_agent("other")
    assert (path.stat().st_uid, path.stat().st_gid) == (65534, 65533)


def test_saving_follows_links_to_a_file_that_is_not_there_yet(tmp_path):
    (tmp_path / "first.json").symlink_to("second #2.json")
    (tmp_path / "second #2.json").symlink_to("new földer/toolspan.json")
    Catalog(tmp_path / "first.json").set_agent("desk")
    assert Catalog(tmp_path / "new földer/toolspan.json").agents()[0]["name"] == "desk"
    assert (tmp_path / "first.json").is_symlink()


def test_while_the_file_is_away_it_is_read_from_memory_and_not_saved(catalog, path):
    tools = catalog.toolset("desk")
    away = path.rename(path.with_name("away.json"))
    with pytest.raises(ToolspanError, match="the file has gone"):
        catalog.set_agent("other")
    assert (len(catalog.agents()), len(tools), [*path.parent.iterdir()]) == (1, 1, [away])
    away.rename(path)
    catalog.bind("desk", "create_order")
    assert len(tools) == 2


@pytest.mark.parametrize("in_memory", [False, True])
def test_a_batch_saves_all_of_its_changes_or_none(path, sample_url, in_memory):
    catalog = Catalog(None if in_memory else path)

    def set_up(tool, then=lambda: None):
        with catalog.batch() as batch:
            batch.set_credential("shop", {"token": "demo-token"})
            batch.add_provider("shop", sample_url, credential="shop")
            batch.set_agent("desk", tools=[tool])
            assert catalog.providers() == []
            then()
        return batch

    with pytest.raises(ToolspanError, match=r"In change 3 \(`set_agent`\)"):
        set_up("no_such_tool")
    with pytest.raises(ZeroDivisionError):
        set_up("list_books", lambda: 1 / 0)
    assert (catalog.credentials(), path.exists()) == ([], False)
    batch = set_up("list_books")
    assert catalog.toolset("desk").call("list_books").ok
    with pytest.raises(ToolspanError, match="This batch has ended"):
        batch.remove_agent("desk")
    catalog.close()


def test_a_provider_is_replaced_in_one_batch(catalog, sample_url):
    with catalog.batch() as batch:
        batch.remove_provider("shop")
        batch.add_provider("shop", sample_url, credential={"token": "demo-token"}, prefix="new")
    assert catalog.execute("new_list_books").ok


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_what_git_merges_is_named_by_check_and_mended_by_commands(catalog, path):
    def git(*words):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *identity, *words], cwd=path.parent, check=True, capture_output=True)

    tools = catalog.toolset("desk")
    git("init", "-b", "ours")
    git("add", path.name)
    git("commit", "-m", "Start")
    git("checkout", "-b", "theirs")
    catalog.remove_tool("create_order")
    git("commit", "-am", "Remove")
    git("checkout", "ours")
    catalog.bind("desk", "create_order")
    git("commit", "-am", "Bind")
    git("merge", "theirs", "--no-edit")
    assert [tool.name for tool in tools] == ["list_books"]
    checked = command("check", path, "--json")
    assert (checked.returncode, json.loads(checked.stdout)[0]["code"]) == (1, "dangling_reference")
    command("agent", "unbind", "desk", "shop:create_order", "--catalog", path)
    assert command("check", path).returncode == 0


def test_an_export_loads_as_an_object_and_a_review_as_json(catalog, sample_url):
    with Catalog(json.loads(catalog.export("desk"))) as small:
        assert [tool.name for tool in small.toolset()] == ["list_books"]
        assert small.toolset().call("list_books").ok
    catalog.remove_tool("create_order")
    review = json.loads(json.dumps(catalog.review("shop")))
    review["ignored"][0]["decision"] = "accept"
    catalog.apply(review)
    assert len(catalog.toolset()) == 2


def test_a_catalog_is_opened_only_on_purpose(catalog, path, sample_url):
    for open_it, kind in [
        (lambda: toolspan.load(path), "catalog_as_spec"),
        (lambda: Catalog(sample_url), "forbidden_url"),
    ]:
        with pytest.raises(ToolspanError) as raised:
            open_it()
        assert raised.value.kind == kind


def test_the_first_format_opens_whole_and_fits_the_published_schema(catalog, path, monkeypatch):
    fixture = ROOT / "tests/catalog/version-1.json"
    expected = json.loads(fixture.with_name("version-1.expected.json").read_text())
    old = Catalog(fixture.read_bytes(), resolver=lambda reference: f"<{reference}>")
    assert old.instructions("desk") == expected["instructions"]
    for case in expected["calls"]:
        tools = old.toolset(case.get("agent"))
        request = tools.request(case["tool"], case["arguments"], context=expected["context"])
        body = request.body and request.body.decode()
        sent = {"line": f"{request.method} {request.url}", "headers": request.headers, "body": body}
        assert sent | {"description": tools[case["tool"]].description} == case["gives"]
    old.set_agent("desk")
    assert json.loads(old.export()) == json.loads(fixture.read_text())
    schema = json.loads((ROOT / "docs/catalog.schema.json").read_text())
    for file in (fixture, path):
        jsonschema.validate(json.loads(file.read_text()), schema)


def test_a_review_that_was_saved_beside_the_first_format_still_applies():
    old = Catalog((ROOT / "tests/catalog/version-1.json").read_bytes())
    old.apply(json.loads((ROOT / "tests/catalog/version-1.review.json").read_text()))
    (shop,) = old.providers()
    assert (shop["settings"]["retries"], shop["ignored"]) == (1, ["DELETE /pets/{id}", "DELETE /toys/{id}"])
    assert [argument.name for argument in old.toolset()["listToys"].arguments] == ["size"]


@pytest.mark.skipif(not VERSIONS.is_dir(), reason="needs ../shared")
@pytest.mark.parametrize(("api", "added", "removed"), [("agent-protocol", 12, 11), ("firecracker", 8, 0)])
def test_real_apis_change_and_every_edit_survives(path, api, added, removed):
    old, new = sorted(Path(VERSIONS, api).iterdir())
    catalog = Catalog(path)
    catalog.add_provider("api", old)
    ids = [tool["id"] for tool in catalog.tools()]
    for at, tool in enumerate(ids):
        catalog.edit_tool(tool, name=f"ours_{at}", description=f"Ours {at}", tags=["ours"])
    review = catalog.review("api", new)
    assert (len(review["new"]), len(review["missing"])) == (added, removed)
    catalog.apply(review, accept_all=True)
    for at, tool in enumerate(map(catalog.tool, ids)):
        assert (tool["name"], tool["description"], "ours" in tool["tags"]) == (
            f"ours_{at}",
            f"Ours {at}",
            True,
        )
    ours = {(tool.method, tool.path): tool.input_schema for tool in catalog.toolset()}
    assert all(ours[tool.method, tool.path] == tool.input_schema for tool in toolspan.load(new))
    before, again = path.read_bytes(), catalog.review("api")
    catalog.apply(again, accept_all=True)
    assert (again["drift"], path.read_bytes()) == (False, before)
