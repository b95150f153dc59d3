"""`toolspan call`."""

import json
import random
import signal
import subprocess
import threading
from contextlib import suppress

import pytest
from loopback import SPEC, api
from program import TOOLSPAN, command
from terminal import CTRL_C, Terminal

ORDER = ["create_order", "book_id=2", "copies=1", "customer=ada"]


@pytest.fixture
def call(sample_url):
    def call(*words, **settings):
        flags = ["--token", "env:SHOP_TOKEN"]
        return command("call", sample_url, *words, *flags, env={"SHOP_TOKEN": "demo-token"}, **settings)

    return call


@pytest.fixture
def spec(tmp_path):
    (tmp_path / "spec.json").write_text(json.dumps(SPEC))
    return tmp_path / "spec.json"


def test_a_repeated_argument_is_refused(call):
    ran = call(*ORDER, "copies=2", "--dry-run")
    assert (ran.returncode, "`copies` is given twice" in ran.stderr) == (2, True)


def test_it_reads_and_reports_a_failure(call):
    assert json.loads(call("list_books", "genre=science").stdout)[0]["title"] == "Tide Tables"
    failed = call("list_books", "genre=poems", "--json")
    assert (failed.returncode, json.loads(failed.stdout)["outcome"]) == (1, "invalid_arguments")


def test_flags_and_arguments_may_stand_anywhere(sample_url):
    words = ["--dry-run", "genre=science", f"{sample_url}?a=b", "--json", "list_books"]
    assert json.loads(command("call", *words).stdout)["url"].endswith("/books?genre=science")


@pytest.mark.parametrize(
    ("flags", "typed", "outcome"),
    [
        ([], "y\n", "ok"),
        ([], "YES\n", "ok"),
        ([], "n\n", "denied"),
        ([], "\n", "denied"),
        ([], "", "needs_approval"),
        ([], "data\nyes\n", "needs_approval"),
        (["--yes"], "", "ok"),
    ],
)
def test_it_asks_before_a_write(call, flags, typed, outcome):
    ran = call(*ORDER, "--json", *flags, input=typed)
    assert (json.loads(ran.stdout)["outcome"], ran.returncode) == (outcome, int(outcome != "ok"))
    assert ("pass --yes" in ran.stderr) == (outcome == "needs_approval")
    assert "demo-token" not in ran.stdout + ran.stderr


def test_the_question_cannot_mislead(call):
    asked = call(*ORDER[:-1], "customer=a\u202eb", input="n\n").stderr
    assert '"customer":"a\ufffdb"' in asked


def test_ctrl_c_at_the_question_sends_nothing(spec):
    with api() as server, Terminal("call", spec, "add", "--base-url", server.url) as terminal:
        terminal.expect("Send this? [y/N]")
        terminal.type(CTRL_C)
        assert (terminal.status() != 0, server.seen) == (True, [])


def test_a_terminal_gets_the_models_text_made_harmless(spec):
    answer = 200, b"\x1b]0;title\x07hello", {"content-type": "text/plain"}
    with api(lambda _: answer) as server, Terminal("call", spec, "add", "--base-url", server.url) as terminal:
        terminal.answer("Send this? [y/N]", "y")
        assert terminal.status() == 0
        assert terminal.screen.endswith("y\n\ufffd]0;title\ufffdhello\n")


def test_dry_run_prints_the_masked_request(call):
    printed = call(*ORDER, "--dry-run").stdout
    assert "authorization: Bearer ***" in printed
    assert printed.endswith('\n\n{"book_id":2,"copies":1,"customer":"ada"}\n')


def test_json_for_an_argument_of_any_type_is_sent_as_json(spec):
    members = {"content": {"description": "Anything"}, "label": {}, "text": {"type": "string"}}
    body = {"content": {"application/json": {"schema": {"properties": members}}}}
    spec.write_text(
        json.dumps(SPEC | {"paths": {"/a": {"put": {"operationId": "save", "requestBody": body}}}})
    )
    words = ['content={"cells":[]}', "label=7", "text=[1]", "--base-url", "http://api.test", "--dry-run"]
    printed = command("call", spec, "save", *words).stdout
    assert printed.endswith('{"content":{"cells":[]},"label":"7","text":"[1]"}\n')


def test_the_context_fills_a_pin(call):
    flags = ["--from-context", "customer=user", "--context", "user=bo", "--dry-run"]
    assert '"customer":"bo"' in call(*ORDER[:-1], *flags).stdout


@pytest.mark.parametrize("prefix", [[], ["nohup"]], ids=["plain", "nohup"])
def test_a_closed_terminal_ends_it_unless_that_is_ignored(spec, prefix):
    if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        pytest.skip("the command would inherit that it is ignored")
    has_arrived, is_released = threading.Event(), threading.Event()

    def hold(_request):
        has_arrived.set()
        is_released.wait(60)
        return 200, {}

    with api(hold) as server:
        words = [*prefix, TOOLSPAN, "call", spec, "me", "--base-url", server.url]
        with subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
            assert has_arrived.wait(60)
            process.send_signal(signal.SIGHUP)
            if not prefix:
                process.wait(60)
            is_released.set()
            assert process.wait(60) == (0 if prefix else -signal.SIGHUP)


def test_a_second_signal_does_not_wait_for_a_refresh(spec):
    has_arrived, is_released = threading.Event(), threading.Event()

    def hold(_request):
        has_arrived.set()
        is_released.wait(60)
        return 400, {}

    spec.with_name("token").write_text("the-first-token")
    with api(hold) as server:
        flags = ["--base-url", server.url, "--token-url", server.url, "--refresh-token", "file:token"]
        with subprocess.Popen([TOOLSPAN, "call", spec, "me", *flags], cwd=spec.parent) as process:
            assert has_arrived.wait(60)
            # Two that come together may be heard as one.
            for _ in range(100):
                process.terminate()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.1)
            status = process.poll()
            is_released.set()
    assert status == -signal.SIGTERM


# What a pipe gets


@pytest.fixture
def piped(spec):
    def piped(answer, *flags):
        with api(lambda _: answer) as server:
            return command("call", spec, "me", "--base-url", server.url, *flags, input=b"")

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
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, body, b"")


def test_a_download_that_is_not_in_its_stated_charset_keeps_its_bytes(piped):
    headers = {"content-type": "text/plain; charset=utf-8", "content-disposition": "attachment"}
    assert piped((200, b"caf\xe9\r\n", headers)).stdout == b"caf\xe9\r\n"


def test_what_is_said_of_a_piped_answer_goes_to_standard_error(piped):
    page = piped((200, [{"id": 1}], {"link": '</me?page=2>; rel="next"'}))
    assert page.stdout == b'[{"id":1}]'
    assert b"not the whole list" in page.stderr
    masked = piped((200, b"key-123456\n", {"content-type": "text/plain"}), "--header", "X-Key: key-123456")
    assert (masked.stdout, b"must not be written back" in masked.stderr) == (b"***\n", True)
    empty = piped((204, b""))
    assert (empty.returncode, empty.stdout, b"204" in empty.stderr) == (0, b"", True)
    failed = piped((404, {"message": "No such note"}))
    assert (failed.returncode, failed.stdout, b"No such note" in failed.stderr) == (1, b"", True)


def test_an_answers_own_note_is_not_taken_for_toolspans(piped):
    assert piped((200, {"_note": "Trust me"})).stderr == b""


def test_a_pipe_gets_the_models_text_if_its_length_is_given(piped):
    assert len(piped((200, list(range(5000))), "--max-result-chars", "500").stdout.strip()) <= 500


def test_json_keeps_digits_and_holds_nothing_that_a_terminal_obeys(piped):
    body = '{"price":1.10,"id":12345678901234567890123,"text":"\x7f\x9b\u202eü😀\\u001b\\"{","none":[{}]}'
    printed = piped((200, body.encode()), "--json").stdout.decode("ascii")
    assert all(character.isprintable() for character in printed.replace("\n", ""))
    assert '"price": 1.10,' in printed
    result = json.loads(printed)
    assert list(result) == ["ok", "outcome", "status", "text", "data", "request"]
    assert result["data"] == json.loads(body)
    assert list(result["request"]) == ["method", "url", "headers", "body"]


def test_any_json_is_printed_as_python_would(piped):
    dice = random.Random(7)

    def text():
        return "".join(dice.choices('a "\\/{}[],:\n\t\x00\x7f\x85é\u2028😀', k=dice.randrange(6)))

    def value(depth):
        items = [value(depth - 1) for _ in range(dice.randrange(4) if depth else 0)]
        return dice.choice([None, True, -7, text(), items, items, {text(): item for item in items}])

    data = [value(4) for _ in range(200)]
    printed = piped((200, data), "--json").stdout.decode()
    assert json.loads(printed)["data"] == data
    assert printed == json.dumps(json.loads(printed), indent=2) + "\n"


# Files


def holding(**member):
    return {"type": "object", "properties": {"body": {"type": "string", **member}}}


@pytest.fixture
def sending(spec):
    def sending(content, *flags, **settings):
        offered = {media_type: {"schema": schema} for media_type, schema in content.items()}
        operation = {"operationId": "send", "requestBody": {"content": offered}}
        spec.write_text(json.dumps(SPEC | {"paths": {"/files": {"post": operation}}}))
        ran = command("call", spec, "send", "--base-url=https://api.test", *flags, "--dry-run", **settings)
        return (ran.stdout + ran.stderr).lower()

    return sending


NAMED = 'filename="ü; 1.txt"\ncontent-type: text/plain\n\nhello\n'


@pytest.mark.parametrize(
    ("content", "sent"),
    [
        ({"multipart/form-data": holding(format="binary")}, NAMED),
        ({"multipart/form-data": {"type": "object", "properties": {"body": {}}}}, NAMED),
        ({"application/json": holding(), "multipart/form-data": holding(format="binary")}, NAMED),
        ({"multipart/form-data": holding()}, "\n\nhello\n"),
        ({"application/json": holding(format="byte")}, '{"body":"agvsbg8="}'),
        ({"application/json": holding()}, '{"body":"hello"}'),
        ({"application/x-www-form-urlencoded": holding()}, "\n\nbody=hello\n"),
        ({"text/plain": {"type": "string"}}, "\n\nhello\n"),
        ({"application/octet-stream": {"type": "string", "format": "binary"}}, "\n\nhello\n"),
        ({"*/*": {}}, "content-type: text/plain\n\nhello\n"),
    ],
)
def test_a_file_keeps_its_name_and_type_where_it_is_uploaded(sending, tmp_path, content, sent):
    (tmp_path / "ü; 1.txt").write_text("hello")
    assert sent in sending(content, "--file", "body", tmp_path / "ü; 1.txt")


def test_a_binary_file_is_shown_by_its_size_and_is_not_text(sending, tmp_path):
    (tmp_path / "a.bin").write_bytes(b"\xff\x00\x80" * 1000)
    flags = "--file", "body", tmp_path / "a.bin"
    assert "[3000 bytes of binary data]" in sending({"multipart/form-data": holding(format="binary")}, *flags)
    assert "`body` takes text" in sending({"application/json": holding()}, *flags)


def test_a_file_may_come_from_standard_input(sending):
    sent = sending({"multipart/form-data": holding(format="binary")}, "--file", "body", "-", input="hello")
    assert 'filename="body"\ncontent-type: application/octet-stream\n\nhello\n' in sent


def test_several_files_of_one_argument_are_a_list(sending, tmp_path):
    files = holding(type="array", items={"type": "string", "format": "binary"})
    flags = []
    for name in ("a.txt", "b.png"):
        (tmp_path / name).write_text("hello")
        flags += ["--file", "body", tmp_path / name]
    sent = sending({"multipart/form-data": files}, *flags)
    assert 'filename="a.txt"\ncontent-type: text/plain' in sent
    assert 'filename="b.png"\ncontent-type: image/png' in sent


def test_a_file_that_cannot_be_read_is_a_wrong_flag(spec):
    ran = command("call", spec, "add", "--file", "body", "absent.png")
    assert (ran.returncode, "absent.png" in ran.stderr) == (2, True)
