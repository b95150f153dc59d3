"""A spec behind a documentation page and the API's OAuth, packed, wherever a source is taken."""

import gzip
import json
from urllib.parse import parse_qs

import pytest
from loopback import SPEC, api
from program import command

import toolspan

PAGE = b"<html><script>SwaggerUIBundle({url: '/spec.json.gz'})</script></html>"


class Guarded:
    """Each refresh token works once, and only the newest access token does."""

    def __init__(self):
        self.issued, self.spec = 0, gzip.compress(json.dumps(SPEC).encode())

    def __call__(self, request):
        if request.path == "/token":
            if parse_qs(request.body.decode())["refresh_token"] != [f"refresh-token-{self.issued}"]:
                return 400, {"error": "invalid_grant"}
            self.issued += 1
            return 200, {f"{kind}_token": f"{kind}-token-{self.issued}" for kind in ("access", "refresh")}
        if request.path == "/public.json":
            return 200, SPEC
        if request.headers.get("authorization") != f"Bearer access-token-{self.issued}":
            return 401, {}
        files = {"/docs": PAGE, "/spec.json.gz": self.spec}
        return 200, files.get(request.path, {"you": request.headers["authorization"]})


@pytest.fixture
def server():
    with api(Guarded()) as server:
        server.auth = {
            "client_id": "app",
            "refresh_token": "refresh-token-0",
            "token_url": server.url + "/token",
        }
        yield server


def test_the_token_that_read_the_spec_serves_the_calls_and_is_masked(server):
    kept = []
    options = {
        "base_url": server.url,
        "auth": server.auth,
        "on_refresh_token": lambda new, _: kept.append(new),
    }
    tools = toolspan.load(server.url + "/docs", **options)
    assert tools.call("me").data == {"you": "Bearer ***"}
    assert [seen.path for seen in server.seen] == ["/docs", "/token", "/docs", "/spec.json.gz", "/me"]
    assert kept == ["refresh-token-1"]


def test_a_spec_that_anyone_may_read_spends_no_token(server):
    toolspan.load(server.url + "/public.json", base_url=server.url, auth=server.auth)
    assert server.answer.issued == 0


def test_the_new_refresh_token_is_handed_over_though_the_spec_does_not_load(server):
    kept, server.answer.spec = [], b'{"broken": '
    options = {
        "base_url": server.url,
        "auth": server.auth,
        "on_refresh_token": lambda new, _: kept.append(new),
    }
    assert [finding.code for finding in toolspan.check(server.url + "/docs", **options)] == ["invalid_syntax"]
    assert kept == ["refresh-token-1"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"token_url": None}, "set `token_url`"), ({"refresh_token": "spent"}, "invalid_grant")],
)
def test_a_token_that_cannot_be_had_is_the_cause(server, change, cause):
    with pytest.raises(toolspan.ToolspanError, match=f"no OAuth token could be had for it.*{cause}"):
        toolspan.load(server.url + "/docs", base_url=server.url, auth=server.auth | change)


def test_a_catalog_keeps_the_token_that_an_import_has_got(server, tmp_path):
    path = tmp_path / "toolspan.json"
    toolspan.Catalog(path).add_provider(
        "notes", server.url + "/docs", base_url=server.url, credential=server.auth
    )
    imported = command("import", "--catalog", path, "--provider", "notes", "--check")
    assert (imported.returncode, server.answer.issued) == (0, 2), imported.stderr
    assert toolspan.Catalog(path).toolset().call("me").ok


def test_an_import_that_fails_says_where_the_new_token_is(server, tmp_path):
    whole, server.answer.spec = server.answer.spec, b"[]"

    def add(credential):
        catalog = toolspan.Catalog(tmp_path / "toolspan.json")
        catalog.add_provider("notes", server.url + "/docs", base_url=server.url, credential=credential)

    with pytest.warns(match="Give keyring:") as warned, pytest.raises(toolspan.ToolspanError):
        add(server.auth)
    server.answer.spec = whole
    add(server.auth | {"refresh_token": str(warned[0].message).split("Give ")[1].split()[0]})
    assert server.answer.issued == 2


def test_manifests_find_their_spec_too(server):
    source = {"type": "openapi", "description": "Notes"}
    source["openApi"] = {"url": server.url, "openApiSchema": {"endpointPath": "/docs"}}
    manifest = {
        "apiVersion": "agent.flokoa.ai/v1alpha1",
        "kind": "AgentTool",
        "metadata": {"name": "notes"},
        "spec": source,
    }
    tools = toolspan.load(
        manifest, auth=server.auth, allowed_origins=[server.url], on_refresh_token=lambda *_: None
    )
    assert (tools.call("me").ok, server.answer.issued) == (True, 1)


def test_each_command_stores_the_token_that_it_has_got(server, tmp_path):
    file = tmp_path / "token"
    file.write_text("refresh-token-0")
    flags = ["--base-url", server.url, "--client-id=app", f"--refresh-token=file:{file}"]
    for count, (name, *words) in enumerate([["list"], ["check"], ["call", "me"], ["serve"]], start=1):
        ran = command(name, server.url + "/docs", *words, *flags, "--token-url", server.url + "/token")
        assert (ran.returncode, file.read_text().strip()) == (0, f"refresh-token-{count}"), ran.stderr


def test_a_new_provider_says_which_group_of_an_index_it_lacks(tmp_path):
    index = {"paths": {group: {"serverRelativeURL": f"/openapi/v3/{group}"} for group in ("api", "metrics")}}
    answers = {"/openapi/v3": (200, index), "/openapi/v3/api": (200, SPEC)}
    path, missing = tmp_path / "toolspan.json", "The tools of `metrics` are missing"
    with api(lambda request: answers.get(request.path, (404, {}))) as cluster:
        with pytest.warns(match=missing):
            toolspan.Catalog(path).add_provider("one", cluster.url + "/openapi/v3")
        added = command("provider", "add", "two", cluster.url + "/openapi/v3", "--catalog", path)
    assert added.returncode == 0
    assert missing in added.stderr


def test_parse_takes_packed_bytes():
    assert len(toolspan.parse(Guarded().spec)) == 2
