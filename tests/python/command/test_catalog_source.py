"""A catalog that the commands have made, as the source of the other commands."""

import json
from pathlib import Path

import pytest
from shop import CATALOG, run, start_in, stored


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    start_in(tmp_path, monkeypatch)


def test_a_command_says_why_a_tool_is_left_out():
    run("agent set desk --tools listPets")
    assert run("list toolspan.json --agent desk").stderr == ""
    CATALOG.write_text(json.dumps(stored() | {"providers": {}}))
    for line, status in [("list", 0), ("export --dialect mcp", 0), ("call listPets", 1)]:
        command, *more = line.split()
        result = run(f"{command} toolspan.json --agent desk", *more, status=status)
        assert "Note: The catalog lacks the provider `shop`" in result.stderr


def test_every_command_takes_a_catalog_and_an_agent():
    run("tool edit listPets --name pets --argument", "kind=Cat or dog")
    run("agent set desk --tools pets --instructions", "Use @pets and @toys")
    assert "Cat or dog" in run("show toolspan.json pets --agent desk").stdout
    assert json.loads(run("export toolspan.json --dialect mcp --agent desk").stdout)[0]["name"] == "pets"
    assert run("search toolspan.json pets --agent desk").stdout.startswith("pets\t")
    assert (
        "toolspan.json:4:23: error: The instructions of `desk` mention `@toys`"
        in run("check toolspan.json", status=1).stdout
    )
    assert run("agent show desk").stdout.startswith("Use pets and @toys")
    Path("desk.json").write_text(run("agent export desk").stdout)
    assert run("list desk.json").stdout.startswith("pets\t")
    assert "did you mean `desk`" in run("list toolspan.json --agent dsk", status=1).stderr


def test_a_hand_written_tool_calls_a_real_api_with_a_stored_secret(sample_url, vault):
    said = run("secret set shop", input="demo-token\n").stdout
    assert str(vault) in said
    run("credential set main --token keyring:shop")
    run("provider add books --credential main --base-url", sample_url.removesuffix("/openapi.json"))
    body = '{"book_id": {{book}}, "copies": 1, "customer": "{{uid}}"}'
    run(
        "tool add order --provider books --method post --url /orders --param book:integer!=Which --body", body
    )
    result = run("call toolspan.json order book=2 --yes --context", 'uid=a "b"')
    assert json.loads(result.stdout)["customer"] == 'a "b"'
    assert run("call", sample_url, "list_books", "--token", "keyring:shop").stdout.startswith("[")
    listings = [run(f"{what} list --json").stdout for what in ("secret", "credential", "provider", "tool")]
    assert "demo-token" not in said + "".join(listings)
    run("secret remove shop")
    assert (
        "toolspan secret set shop"
        in run("call toolspan.json order book=2 --yes --context uid=a", status=1).stderr
    )
