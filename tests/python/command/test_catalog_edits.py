"""The commands `provider`, `credential`, `tool` and `agent`."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import trustme
from shop import CATALOG, names, refusal, run, settings, start_in, stored, tool

from toolspan import Catalog


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    start_in(tmp_path, monkeypatch, toys="listToys")


def binding(agent="desk"):
    return stored()["agents"][agent]["tools"][0].get("binding", {})


def test_a_provider_keeps_each_setting_that_a_flag_gives():
    said = run(
        """provider add zoo spec.json --catalog zoo.json
        --operations listPets,listToys --tags toys --paths '/toys' --methods GET
        --exclude-operations listPets --exclude-tags 'x, y' --exclude-paths /pets --exclude-methods POST
        --names snake --prefix zoo --base-url https://zoo.test --allowed-origins https://id.test
        --detail compact --timeout 2.5 --retries 0 --max-result-chars 900
        -H 'X-Team: blue' --header X-Zone:eu --token env:ZOO"""
    )
    assert (said.stdout, said.stderr) == ("", "Added zoo with 1 tool\n")
    file = json.loads(Path("zoo.json").read_text())
    assert [own["name"] for own in file["tools"]] == ["zoo_list_toys"]
    assert file["credentials"] == {"zoo": {"token": "env:ZOO"}}
    assert file["providers"]["zoo"]["settings"] == {
        "base_url": "https://zoo.test",
        "headers": {"X-Team": "blue", "X-Zone": "eu"},
        "credential": "zoo",
        "allowed_origins": ["https://id.test"],
        "detail": "compact",
        "timeout": 2.5,
        "retries": 0,
        "max_result_chars": 900,
        "source": "spec.json",
        "filters": {
            "operations": ["listPets", "listToys"],
            "tags": ["toys"],
            "paths": ["/toys"],
            "methods": ["GET"],
            "exclude_operations": ["listPets"],
            "exclude_tags": ["x", "y"],
            "exclude_paths": ["/pets"],
            "exclude_methods": ["POST"],
        },
        "names": "snake",
        "prefix": "zoo",
    }


def test_a_provider_chooses_a_server_and_its_variables():
    servers = [
        {"url": "https://a.test"},
        {"url": "https://{zone}.test", "variables": {"zone": {"default": "us"}}},
    ]
    spec = json.loads(Path("spec.json").read_text()) | {"servers": servers}
    key = {"name": "key", "in": "path", "required": True, "schema": {"type": "string"}}
    spec["paths"] = {"/files/{key}": {"get": {"operationId": "read", "parameters": [key]}}}
    Path("two.json").write_text(json.dumps(spec))
    run("provider add two two.json --keep-slashes key --server 1 --server-variable zone=eu")
    assert Catalog(CATALOG).toolset().request("read", {"key": "a/b"}).url == "https://eu.test/files/a/b"


def test_an_edit_changes_only_what_it_names():
    run("provider edit shop -H A:1 -H B:2 --timeout 5 --base-url https://b.test --tags toys --methods GET")
    run("provider edit shop -H a: --reset base-url --reset tags --reset retries --retries 1")
    assert settings() == {
        "headers": {"B": "2"},
        "timeout": 5,
        "retries": 1,
        "source": "spec.json",
        "filters": {"methods": ["GET"]},
    }
    run("provider edit shop --reset filters --reset headers")
    assert settings().keys() == {"timeout", "retries", "source"}
    assert "did you mean" in refusal("provider edit shop --reset timout")


def test_a_ca_file_is_checked_and_kept_relative_to_the_catalog(monkeypatch):
    Path("certs").mkdir()
    trustme.CA().cert_pem.write_to_path("certs/our ca.pem")
    assert "no CA file" in refusal("provider edit shop --verify-ssl spec.json")
    assert "not kept in a catalog" in refusal("provider edit shop --verify-ssl false")
    with monkeypatch.context() as inside:
        inside.chdir("certs")
        run("provider edit shop --catalog ../toolspan.json --verify-ssl 'our ca.pem'")
    assert settings()["verify_ssl"] == "certs/our%20ca.pem"
    run("provider edit shop --verify-ssl true")
    assert "verify_ssl" not in settings()


def test_the_lists_are_lines_or_what_the_library_gives():
    run("credential set main --username ann --password env:PASSWORD")
    run("provider add mail --base-url https://mail.test --credential main")
    run("agent set desk --tools listToys,listPets")
    catalog = Catalog(CATALOG)
    for noun, expected, lines in [
        (
            "provider",
            catalog.providers(),
            ["mail\t0\tmain\thttps://mail.test", "shop\t2\t\thttps://shop.test"],
        ),
        (
            "credential",
            catalog.credentials(),
            ['main\tmail\t{"username": "ann", "password": "env:PASSWORD"}'],
        ),
        ("agent", catalog.agents(), ["desk\tlistToys, listPets"]),
        (
            "tool",
            catalog.tools(),
            ["listPets\tshop:listPets\tGET\t/pets\t\tdesk", "listToys\tshop:listToys\tGET\t/toys\t\tdesk"],
        ),
    ]:
        assert json.loads(run(f"{noun} list --json").stdout) == expected
        assert run(f"{noun} list").stdout.splitlines() == lines
    assert run("tool list --provider mail").stdout == ""
    assert "did you mean `mail`" in refusal("tool list --provider mial")


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--token file:token.txt", {"token": "file:token.txt"}),
        ("--api-key keyring:key --api-key-header X-Key", {"value": "keyring:key", "header": "X-Key"}),
        ("--api-key secret:key --api-key-param key", {"value": "secret:key", "param": "key"}),
        (
            "--client-id app --client-secret env:S --refresh-token env:R"
            " --token-url https://id.test --scopes a,b",
            {
                "client_id": "app",
                "client_secret": "env:S",
                "refresh_token": "env:R",
                "token_url": "https://id.test",
                "scopes": ["a", "b"],
            },
        ),
    ],
)
def test_a_credential_keeps_its_references_unread(flags, expected):
    run(f"credential set main --catalog new.json {flags}")
    assert json.loads(Path("new.json").read_text())["credentials"] == {"main": expected}


def test_a_credential_outlasts_its_provider_and_goes_only_when_unused():
    run("provider edit shop --token env:SHOP")
    assert "is used by `shop`" in refusal("credential remove shop")
    run("provider remove shop")
    assert (names(), list(stored()["credentials"])) == ([], ["shop"])
    run("credential remove shop")
    assert Catalog(CATALOG).credentials() == []


def test_a_secret_that_is_written_out_is_neither_kept_nor_repeated(vault):
    for line, status in [
        ("provider edit shop --token hunter2", 2),
        ("credential set main --username ann --password hunter2", 2),
        ("tool add ping --url https://a.test --api-key hunter2", 2),
        ("provider edit shop --credential hunter2", 1),
        ("provider edit shop --base-url https://ann:hunter2@a.test", 1),
        ("provider edit shop -H 'Authorization Bearer hunter2'", 2),
    ]:
        assert "hunter2" not in refusal(line, status=status)
    run("provider edit shop -H 'Authorization: Bearer hunter2'")
    name = settings()["headers"]["Authorization"].removeprefix("keyring:")
    assert json.loads(vault.read_text())["secrets"] == {name: "Bearer hunter2"}


def test_an_imported_tool_is_edited_and_given_back_to_its_spec():
    run(
        """tool edit 'GET /pets' --name pets --title Pets --description 'All of them' --tags a,b
        --icon https://shop.test/i.png --argument 'kind=Cat, or a=b' --argument owner=Whose"""
    )
    assert stored()["tools"][0]["edits"] == {
        "name": "pets",
        "title": "Pets",
        "icon": "https://shop.test/i.png",
        "description": "All of them",
        "added_tags": ["a", "b"],
        "arguments": {"query:kind": "Cat, or a=b", "query:owner": "Whose"},
    }
    run("tool edit shop:listPets --reset name --reset title --reset icon --tags '' --argument owner=")
    assert stored()["tools"][0]["edits"] == {
        "description": "All of them",
        "arguments": {"query:kind": "Cat, or a=b"},
    }
    assert "is imported" in refusal("tool edit listPets --url /other")
    run("tool remove listToys")
    assert (names(), stored()["providers"]["shop"]["ignored"]) == (["listPets"], ["GET /toys"])


def test_a_hand_written_tool_keeps_each_field():
    run(
        """tool add send --title Send --description '- Sends it' --icon https://a.test/i.png --tags mail
        --method post --url 'https://a.test/{zone}' -H 'X-Team: blue' --token env:MAIL --body '{"n": {{n}}}'
        --param zone --param 'n:integer!=How many: 1@2=3!' --param trace@header
        --param 'dry:boolean@query='"""
    )
    assert stored()["tools"][-1]["written"] == {
        "name": "send",
        "title": "Send",
        "icon": "https://a.test/i.png",
        "description": "- Sends it",
        "tags": ["mail"],
        "method": "POST",
        "url": "https://a.test/{zone}",
        "headers": {"X-Team": "blue"},
        "credential": "send",
        "parameters": [
            {"key": "zone"},
            {"key": "n", "type": "integer", "description": "How many: 1@2=3!", "required": True},
            {"key": "trace", "location": "header"},
            {"key": "dry", "type": "boolean", "location": "query"},
        ],
        "body": '{"n": {{n}}}',
    }
    run("tool edit send --method GET --url https://a.test/ --param q! -H x-team: --reset body")
    written = tool("send")["written"]
    assert (written["headers"], written["body"], written["title"]) == ({}, None, "Send")
    assert [(own["key"], own["required"]) for own in written["parameters"]] == [("q", True)]


@pytest.mark.parametrize("parameter", ["", ":integer", "n:", "n@", "n!:integer", "n@query:integer", "n!!"])
def test_a_parameter_in_another_form_is_refused(parameter):
    assert "KEY[:TYPE][@LOCATION]" in refusal("tool add a --url https://a.test --param", parameter, status=2)


def test_a_binding_changes_only_in_what_is_named():
    run("agent set desk --instructions 'Use @list-pets'")
    run(
        """agent bind desk listPets --pin kind=cat --from-context owner=user
        --require-approval all --loop-responses --fields id,owner.name"""
    )
    assert binding() == {
        "pins": {"kind": "cat"},
        "from_context": {"owner": "user"},
        "require_approval": "all",
        "loop_responses": True,
        "fields": ["id", "owner.name"],
    }
    run("agent bind desk listPets --unpin kind --no-loop-responses --reset fields --reset require-approval")
    run("agent set desk --tools listPets,listToys")
    assert binding() == {"from_context": {"owner": "user"}, "loop_responses": False}
    assert run("agent show desk").stdout.splitlines() == [
        "Use listPets",
        "",
        'listPets\t{"from_context": {"owner": "user"}, "loop_responses": false}',
        "listToys\t",
    ]
    assert json.loads(run("agent show desk --json").stdout) == {
        "name": "desk",
        "instructions": "Use listPets",
        "pins": {},
        "from_context": {},
        "tools": Catalog(CATALOG).agents()[0]["tools"],
    }
    assert run("agent export desk").stdout == Catalog(CATALOG).export("desk")


def test_an_agent_loses_its_tools_and_goes():
    run("agent set desk --tools listPets --tools listToys")
    run("agent unbind desk listPets")
    assert run("agent list").stdout == "desk\tlistToys\n"
    run("agent set desk --tools ''")
    assert run("agent list").stdout == "desk\t\n"
    assert "did you mean `desk`" in refusal("agent show dsk")
    run("agent remove desk")
    assert run("agent list --json").stdout == "[]\n"


def test_the_flag_wins_over_the_variable_which_wins_over_the_default():
    env = {"TOOLSPAN_CATALOG": "sub/other.json"}
    run("tool add ping --url https://a.test/ping", env=env)
    assert run("tool list", env=env).stdout.startswith("ping\t")
    assert run("tool list --catalog toolspan.json", env=env).stdout.startswith("listPets\t")
    assert run("tool list", env={"TOOLSPAN_CATALOG": ""}).stdout.startswith("listPets\t")


def test_commands_that_run_at_once_lose_no_edit():
    lines = [f"agent set agent{number} --tools listPets" for number in range(6)]
    lines += [f"provider add api{number} spec.json" for number in range(3)]
    lines += ["import spec.json --provider late --accept-all"]
    with ThreadPoolExecutor(len(lines)) as pool:
        list(pool.map(run, lines))
    assert (len(stored()["agents"]), len(stored()["providers"]), len(names())) == (6, 5, 10)
    assert list(Path().glob(".*.claim")) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_catalog_that_windows_saved_is_edited_like_any_other(encoding):
    run("tool edit listPets --description 'Übersicht 🐈'")
    Path("saved.json").write_text(CATALOG.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n")
    for path in ("saved.json", CATALOG):
        run("agent set desk --tools listPets --catalog", path)
    assert Catalog("saved.json").export() == Catalog(CATALOG).export()


@pytest.mark.parametrize(
    ("line", "status", "expected"),
    [
        ("agent list --catalog other.json", 1, "There is no catalog at other.json"),
        ("agent set desk --catalog other.json", 1, "There is no catalog at other.json"),
        ("agent list --catalog spec.json", 1, "it is a spec"),
        ("agent list --catalog .", 2, "--catalog"),
        ("provider add shop", 1, "already has a provider named `shop`"),
        ("provider add zoo gone.json", 1, "gone.json"),
        ("provider edit shop --credential a --token env:A", 2, "either --credential or"),
        ("provider edit shop --retries many", 2, "--retries"),
        ("provider remove zoo", 1, "`zoo`"),
        ("credential set main", 1, "`--token`"),
        ("tool add ping", 1, "url"),
        ("tool edit listPets --name listToys", 1, "`listToys`"),
        ("tool edit listPets --argument kind", 2, "NAME=VALUE"),
        ("tool add a --url https://a.test --param n:int", 2, "`integer`"),
        ("agent bind desk listPets --reset pins", 2, "--unpin"),
        ("agent bind desk listPets", 1, "`desk`"),
        ("agent bind desk listPets --pin a=1 --pin a=2", 2, "given twice"),
        ("agent bind desk listPets --require-approval maybe", 2, "--require-approval"),
    ],
)
def test_bad_input_gets_a_message(line, status, expected):
    assert expected in refusal(line, status=status)
    assert not Path("other.json").exists()
