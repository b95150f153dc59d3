import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from toolspan import Catalog
from toolspan.cli import main


def write_spec(summary="List pets", owner="owner", **more_paths):
    parameters = [{"name": name, "in": "query", "schema": {"type": "string"}} for name in (owner, "kind")]
    paths = {"/pets": {"get": {"operationId": "listPets", "summary": summary, "parameters": parameters}}}
    paths |= {f"/{name}": {"get": {"operationId": own}} for name, own in more_paths.items()}
    Path("spec.json").write_text(
        json.dumps({"openapi": "3.1.0", "servers": [{"url": "https://shop.test"}], "paths": paths})
    )


def run(line, *more, status=0, **settings):
    result = CliRunner(**({"env": settings.pop("env")} if "env" in settings else {})).invoke(
        main, [*line.split(), *more], **settings
    )
    assert result.exit_code == status, result.output
    assert isinstance(result.exception, SystemExit | None)
    return result


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_spec()
    run("import spec.json --catalog toolspan.json --provider shop --accept-all")


def names(*flags):
    return [tool["name"] for tool in json.loads(run("list toolspan.json --json", *flags).stdout)]


def test_a_command_says_why_a_tool_is_left_out():
    run("agent set desk --tools listPets")
    assert run("list toolspan.json --agent desk").stderr == ""
    file = json.loads(Path("toolspan.json").read_text())
    Path("toolspan.json").write_text(json.dumps(file | {"providers": {}}))
    for line, status in [("list", 0), ("export --dialect mcp", 0), ("call listPets", 1)]:
        command, *more = line.split()
        result = run(f"{command} toolspan.json --agent desk", *more, status=status)
        assert "Note: The catalog lacks the provider `shop`" in result.stderr


def test_without_answers_nothing_changes_and_check_fails_on_drift():
    run("import --check")
    before = Path("toolspan.json").read_bytes()
    write_spec("Find \x1b[2Jpets", toys="listToys")
    shown = run("import", color=True).stdout
    assert all(part in shown for part in ("\x1b[32m+ listToys", '\x1b[31m      - "List pets"'))
    assert "\x1b[2J" not in shown
    run("import --check", status=1)
    run("import spec.json --catalog new.json --provider shop")
    assert (Path("toolspan.json").read_bytes(), Path("new.json").exists()) == (before, False)


def test_the_specs_path_is_kept_relative_to_the_catalog(tmp_path, monkeypatch):
    assert Catalog("toolspan.json").providers()[0]["settings"]["source"] == "spec.json"
    monkeypatch.chdir(tmp_path.parent)
    run("import --check --catalog", str(tmp_path / "toolspan.json"))


def test_a_saved_review_is_applied_later_and_only_once():
    write_spec(toys="listToys", vets="listVets")
    review = json.loads(run("import --json").stdout)
    review["new"][0]["decision"] = "reject"
    Path("review.json").write_text(json.dumps(review))
    run("import --apply review.json --accept-all")
    assert names() == ["listPets", "listVets"]
    assert "has changed since" in run("import --apply review.json", status=1).stderr


def test_a_person_decides_field_by_field_on_a_terminal():
    write_spec("Find pets", toys="listToys", vets="listVets")
    ours, theirs = pty.openpty()
    os.write(ours, b"o\nr\ne\nvets\n\nf\ne\nOur words\ny\n")
    command = [sys.executable, "-m", "toolspan", "import"]
    subprocess.run(command, stdin=theirs, capture_output=True, check=True, timeout=60)
    os.close(ours), os.close(theirs)
    catalog = Catalog("toolspan.json")
    assert (names(), catalog.tool("listPets")["description"]) == (["listPets", "vets"], "Our words")
    assert catalog.providers()[0]["ignored"] == ["GET /toys"]


def test_a_blocked_tool_fails_the_import_and_keeps_its_pin():
    run("agent set desk --tools listPets")
    run("agent bind desk listPets --pin owner=ann")
    write_spec(owner="keeper", toys="listToys")
    result = run("import --accept-all", status=1)
    assert "Blocked: The agent `desk` pins `owner`" in result.stdout
    assert (names(), names("--agent", "desk")) == (["listPets", "listToys"], ["listPets"])
    assert (
        run("call toolspan.json listPets --agent desk --dry-run").stdout
        == "GET https://shop.test/pets?owner=ann\n"
    )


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


def test_bad_input_gets_a_message():
    assert "as a reference" in run("provider edit shop --token hunter2", status=2).stderr
    assert "There is no catalog at other.json" in run("agent list --catalog other.json", status=1).stderr
    assert "it is a spec" in run("agent list --catalog spec.json", status=1).stderr
    assert "not a review" in run("import --apply spec.json", status=1).stderr
    assert "empty" in run("secret set a", input="\n", status=1).stderr
