"""The commands that show tools: `list`, `show` and `export`."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from loopback import SPEC
from program import TOOLSPAN, command
from terminal import Terminal


@pytest.fixture
def spec_of(tmp_path):
    def spec_of(paths):
        (tmp_path / "spec.json").write_text(json.dumps(SPEC | {"paths": paths}))
        return tmp_path / "spec.json"

    return spec_of


def test_list(sample_url):
    listed = json.loads(
        command("list", sample_url, "--json", "--methods", "post", "--names", "pascal").stdout
    )
    assert [[tool[key] for key in ("id", "name", "method", "path")] for tool in listed] == [
        ["create_order", "CreateOrder", "POST", "/orders"]
    ]
    assert list(listed[0])[4:] == ["description", "tags", "deprecated", "requires_approval"]
    assert command("list", sample_url).stdout.splitlines()[0].split("\t")[:3] == [
        "list_books",
        "GET",
        "/books",
    ]


def test_list_notes_a_filter_that_matches_nothing(sample_url):
    listed = command("list", sample_url, "--paths", "/books, /bocks")
    assert (listed.returncode, listed.stdout.count("\n")) == (0, 1)
    assert listed.stderr.startswith("Note: In the filter")


def test_show(sample_url):
    printed = command("show", sample_url, "create_order").stdout
    assert printed.startswith("create_order: POST /orders (needs approval)\n\n")
    assert "book_id\tbody\tinteger\trequired\tThe id of a book" in printed
    shown = json.loads(command("show", sample_url, "--json", "create_order", "--pin", "customer=ada").stdout)
    assert [argument["name"] for argument in shown["arguments"]] == ["book_id", "copies"]
    assert list(shown["input_schema"]["properties"]) == ["book_id", "copies"]


def test_show_gives_the_answer_where_the_spec_has_one(spec_of):
    schema = {"type": "array", "items": {"type": "object", "properties": {"id": {"type": "integer"}}}}
    responses = {"200": {"content": {"application/json": {"schema": schema}}}}
    spec = spec_of({"/a": {"get": {"operationId": "a", "responses": responses}, "put": {"operationId": "b"}}})
    assert command("show", spec, "a").stdout.endswith("\nReturns [{id: number}]\n")
    assert "Returns" not in command("show", spec, "b").stdout
    shown = [json.loads(command("show", spec, name, "--json").stdout) for name in "ab"]
    assert [tool["output_schema"] for tool in shown] == [schema, None]


def test_export(sample_url):
    printed = command("export", sample_url, "--dialect", "openai-responses", "--strict").stdout
    assert [entry["strict"] for entry in json.loads(printed)] == [True, True]
    assert printed == json.dumps(json.loads(printed), indent=2) + "\n"


def test_numbers_keep_their_digits(spec_of):
    limit = {"name": "limit", "in": "query", "schema": {"type": "number", "enum": ["PRICE", "LONG"]}}
    spec = spec_of({"/a": {"get": {"operationId": "run", "parameters": [limit]}}})
    spec.write_text(
        spec.read_text().replace('"PRICE"', "1.10").replace('"LONG"', "0.12345678901234567890123")
    )
    for words in (["show", spec, "run"], ["show", spec, "run", "--json"], ["export", spec, "--dialect=mcp"]):
        printed = command(*words).stdout
        assert ("1.10" in printed, "0.12345678901234567890123" in printed) == (True, True)


def test_a_terminal_gets_a_table_in_which_a_specs_text_stays_text(spec_of):
    spec = spec_of({"/a\x1b]0;title\x07": {"get": {"operationId": "run", "summary": "[red]hi[/red]"}}})
    with Terminal("list", spec) as terminal:
        assert terminal.status() == 0
    assert "Method" in terminal.screen
    assert "[red]hi[/red]" in terminal.screen
    assert "\x1b]" not in terminal.screen


def test_no_color_is_heeded(sample_url):
    with Terminal("list", sample_url, env={"NO_COLOR": "1"}) as terminal:
        assert terminal.status() == 0
    assert ("list_books" in terminal.screen, "\x1b" in terminal.screen) == (True, False)


@pytest.mark.parametrize(
    "words", [["list"], ["export", "--dialect=mcp"], ["check"], ["list", "--help"]], ids=str
)
def test_a_closed_pipe_ends_it_quietly(sample_url, words):
    reader, writer = os.pipe()
    os.close(reader)
    ran = subprocess.run([TOOLSPAN, *words, sample_url], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ran.returncode, ran.stderr) == (0, b"")


def test_a_pipe_that_does_not_block_gets_everything(spec_of):
    spec = spec_of({f"/things/{number}": {"get": {}} for number in range(3000)})
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with subprocess.Popen([TOOLSPAN, "list", spec, "--json"], stdout=writer), os.fdopen(reader) as output:
        os.close(writer)
        assert len(json.load(output)) == 3000


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs a device that is always full")
def test_output_that_cannot_be_written_is_a_failure(sample_url):
    with Path("/dev/full").open("wb") as full:
        ran = subprocess.run([TOOLSPAN, "list", sample_url], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (ran.returncode, "No space left" in ran.stderr) == (1, True)
