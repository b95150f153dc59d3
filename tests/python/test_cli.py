import json
import os
import pty
import subprocess
import sys

import pytest
from click.testing import CliRunner
from loopback import SPEC, api

from toolspan.cli import main

ORDER = ["create_order", "book_id=2", "copies=1", "customer=ada"]


@pytest.fixture
def run(sample_url):
    def run(command, *words, **settings):
        runner = CliRunner(env={"SHOP_TOKEN": "demo-token"})
        return runner.invoke(main, [command, sample_url, *words, "--token", "env:SHOP_TOKEN"], **settings)

    return run


def test_a_repeated_argument_is_refused(run):
    assert "`copies` is given twice" in run("call", *ORDER, "copies=2", "--dry-run").stderr


def test_list(run):
    listed = json.loads(run("list", "--json", "--methods", "post", "--names", "pascal").stdout)
    assert [[tool[key] for key in ("id", "name", "method", "path")] for tool in listed] == [
        ["create_order", "CreateOrder", "POST", "/orders"]
    ]
    assert run("list").stdout.splitlines()[0].split("\t")[:3] == ["list_books", "GET", "/books"]


def test_show_and_export(run):
    assert "book_id\tbody\tinteger\trequired\tThe id of a book" in run("show", "create_order").stdout
    shown = json.loads(run("show", "create_order", "--json", "--pin", "customer=ada").stdout)
    assert [argument["name"] for argument in shown["arguments"]] == ["book_id", "copies"]
    assert [
        entry["strict"]
        for entry in json.loads(run("export", "--dialect", "openai-responses", "--strict").stdout)
    ] == [True, True]


def test_call_reads_and_reports_a_failure(run):
    assert json.loads(run("call", "list_books", "genre=science").stdout)[0]["title"] == "Tide Tables"
    failed = run("call", "list_books", "genre=poems", "--json")
    assert (failed.exit_code, json.loads(failed.stdout)["outcome"]) == (1, "invalid_arguments")


@pytest.mark.parametrize(
    ("flags", "typed", "outcome"),
    [([], "y\n", "ok"), ([], "n\n", "denied"), ([], "", "needs_approval"), (["--yes"], "", "ok")],
)
def test_call_asks_before_a_write(run, flags, typed, outcome):
    ran = run("call", *ORDER, "--json", *flags, input=typed)
    assert (json.loads(ran.stdout[ran.stdout.index("{") :])["outcome"], ran.exit_code) == (
        outcome,
        int(outcome != "ok"),
    )
    assert "demo-token" not in ran.output


def holding(**member):
    return {"type": "object", "properties": {"body": {"type": "string", **member}}}


@pytest.mark.parametrize(
    ("media_type", "schema", "sent"),
    [
        (
            "multipart/form-data",
            holding(format="binary"),
            'filename="ü; 1.txt"\r\ncontent-type: text/plain\r\n\r\nhello\r\n',
        ),
        ("multipart/form-data", holding(), "\r\n\r\nhello\r\n"),
        ("application/json", holding(format="byte"), '{"body":"aGVsbG8="}'),
        ("text/plain", {"type": "string"}, "hello"),
        ("application/octet-stream", {"type": "string", "format": "binary"}, "hello"),
    ],
)
def test_a_file_keeps_its_name_and_type_where_it_is_uploaded(tmp_path, media_type, schema, sent):
    operation = {"operationId": "send", "requestBody": {"content": {media_type: {"schema": schema}}}}
    spec, file = tmp_path / "spec.json", tmp_path / "ü; 1.txt"
    spec.write_text(json.dumps(SPEC | {"paths": {"/files": {"post": operation}}}))
    file.write_text("hello")
    flags = ["--base-url", "https://api.test", "--file", "body", str(file), "--dry-run", "--json"]
    ran = CliRunner().invoke(main, ["call", str(spec), "send", *flags])
    assert sent.lower() in json.loads(ran.stdout)["body"].lower()


@pytest.fixture
def piped(tmp_path):
    def piped(answer, *flags):
        (tmp_path / "spec.json").write_text(json.dumps(SPEC))
        with api(lambda _: answer) as server:
            return CliRunner().invoke(
                main, ["call", str(tmp_path / "spec.json"), "me", "--base-url", server.url, *flags]
            )

    return piped


@pytest.mark.parametrize(
    ("media_type", "body"),
    [
        ("text/plain", "\x1b[32mgrün\x1b[0m\r\n".encode() * 9000),
        (
            "application/json",
            b"[" + b",".join([b'{"price":1.10,"id":12345678901234567890123}'] * 2000) + b"]",
        ),
        ("application/zip", bytes(range(256)) * 200),
    ],
    ids=["text", "JSON", "bytes"],
)
def test_a_pipe_gets_the_whole_body_and_nothing_else(piped, media_type, body):
    ran = piped((200, body, {"content-type": media_type, "etag": '"7"'}))
    assert (ran.exit_code, ran.stdout_bytes, ran.stderr) == (0, body, "")


def test_what_is_said_of_a_piped_answer_goes_to_standard_error(piped):
    page = piped((200, [{"id": 1}], {"link": '</me?page=2>; rel="next"'}))
    assert page.stdout == '[{"id":1}]'
    assert "not the whole list" in page.stderr
    masked = piped((200, b"key-123456\n", {"content-type": "text/plain"}), "--header", "X-Key: key-123456")
    assert (masked.stdout, "must not be written back" in masked.stderr) == ("***\n", True)
    empty = piped((204, b""))
    assert (empty.exit_code, empty.stdout, "204" in empty.stderr) == (0, "", True)
    failed = piped((404, {"message": "No such note"}))
    assert (failed.exit_code, failed.stdout, "No such note" in failed.stderr) == (1, "", True)


def test_a_pipe_gets_the_models_text_if_its_length_is_given(piped):
    assert len(piped((200, list(range(5000))), "--max-result-chars", "500").stdout.strip()) <= 500


def test_the_question_is_that_of_the_mcp_server(run):
    asked = run("call", *ORDER[:-1], "customer=a\u202eb", input="n\n").stderr
    assert '"customer":"a\ufffdb"' in asked


def test_dry_run_prints_the_masked_request(run):
    printed = run("call", *ORDER, "--dry-run").stdout
    assert "authorization: Bearer ***" in printed
    assert printed.endswith('\n\n{"book_id":2,"copies":1,"customer":"ada"}\n')


def test_with_no_source_the_environment_names_it(sample_url):
    runner = CliRunner(env={"OPENAPI_URL": sample_url, "OPENAPI_BEARER_TOKEN": "demo-token"})
    assert runner.invoke(main, ["call", "list_books", "genre=history"]).exit_code == 0
    assert runner.invoke(main, ["show", "list_books"]).stdout.startswith("list_books: GET /books")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["list", "nowhere.yaml"], "No such file"),
        (["list"], "OPENAPI_URL is not set"),
        (["list", __file__], "line"),
        (["list", "a.yaml", "--token", "sk-literal"], "env:NAME or file:PATH"),
        (["list", "a.yaml", "--token", "env:UNSET_NAME"], "UNSET_NAME is not set"),
        (["call"], "Expected [SOURCE] TOOL"),
    ],
)
def test_bad_input_gets_a_plain_message(words, cause):
    ran = CliRunner().invoke(main, words, catch_exceptions=False)
    assert ran.exit_code != 0
    assert cause in ran.stderr
    assert "sk-literal" not in ran.output


def test_a_terminal_gets_a_table_in_which_a_specs_text_stays_text(tmp_path):
    spec = {
        "openapi": "3.1.0",
        "paths": {"/a\x1b]0;title\x07": {"get": {"operationId": "run", "summary": "[red]hi[/red]"}}},
    }
    (tmp_path / "spec.json").write_text(json.dumps(spec))
    terminal, device = pty.openpty()
    subprocess.run(
        [sys.executable, "-m", "toolspan", "list", tmp_path / "spec.json"], stdout=device, check=True
    )
    screen = os.read(terminal, 65536).decode()
    os.close(terminal)
    os.close(device)
    assert "Method" in screen
    assert "[red]hi[/red]" in screen
    assert "\x1b]" not in screen
