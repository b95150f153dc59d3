"""`--audit`: one line for each call, and no write without its line."""

import json
import os
import resource
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from program import TOOLSPAN
from serving import PATIENCE, both_eras, environment, in_a_loop, over_http, over_stdio
from test_approval import FOR_SESSION, ONCE, add, answering, both_transports, connected

UNASKED = ["--require-approval", "none"]
NOT_SENT = "was not sent, since its audit record cannot be kept"


@pytest.fixture
def audit(tmp_path):
    return tmp_path / "audit.jsonl"


def brief(file, keys="tool outcome"):
    records = map(json.loads, file.read_text().splitlines())
    return [tuple(record[key] for key in keys.split()) for record in records]


def run(*words):
    return subprocess.run(
        [TOOLSPAN, *map(str, words)],
        env=environment(),
        input="",
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )


def text_of(result):
    return result["content"][0]["text"]


@contextmanager
def stalling(notes):
    """Gives an event that tells of a request's arrival. No request is answered."""
    arrived, release = threading.Event(), threading.Event()
    notes.answer = lambda _: (arrived.set(), release.wait(), (200, {}))[-1]
    try:
        yield arrived
    finally:
        release.set()


@both_transports
@both_eras
@pytest.mark.parametrize(
    ("reply", "record"),
    [
        (ONCE, ("ok", "approved", "user")),
        ({"action": "decline"}, ("denied", "denied", "user")),
        ({"action": "cancel"}, ("needs_approval", "pending", None)),
    ],
)
@in_a_loop
async def test_an_approval_is_one_call(notes, audit, transport, mode, reply, record):
    words = [*notes.words, "--audit", audit]
    async with connected(transport, words, mode=mode, elicitation_callback=answering(reply, [])) as client:
        await client.call_tool("add_note", {"text": "private"})
        assert brief(audit, "outcome decision decider") == [record]
    assert not any(word in audit.read_text() for word in ("private", "server-secret"))
    assert not list(audit.parent.glob("*.pending"))


@in_a_loop
async def test_a_grant_for_the_session_is_told_from_an_answer(notes, audit):
    words = [*notes.words, "--audit", audit, "--on-demand"]
    async with connected("stdio", words, elicitation_callback=answering(FOR_SESSION, [])) as client:
        for _ in range(2):
            await client.call_tool("call_tool", {"name": "add_note", "arguments": {}})
    assert brief(audit, "tool decider") == [("add_note", "user"), ("add_note", "session")]


def test_a_users_text_stays_on_its_line(notes, audit):
    text = 'a"}\n{"tool":"\u2028\x85\x1b\u202e'
    with over_stdio(*notes.words, "--audit", audit, "--context", f"caller={text}") as server:
        server.shake_hands()
        server.start(1, text)
        assert "error" in server.receive()
    assert brief(audit, "caller tool reason") == [(text, text, "unknown_tool")]
    assert audit.read_text().isascii()


def test_a_cancelled_write_is_recorded(notes, audit):
    with stalling(notes) as arrived, over_stdio(*notes.words, *UNASKED, "--audit", audit) as server:
        server.shake_hands()
        server.start(1, "add_note")
        assert arrived.wait(PATIENCE)
        server.send(method="notifications/cancelled", params={"requestId": 1})
        server.process.stdin.close()
        server.process.wait(PATIENCE)
    assert brief(audit, "outcome sent") == [("cancelled", True)]


def test_a_killed_server_leaves_a_trace_which_the_next_one_adds(notes, audit):
    def call():
        return run("call", *notes.words, "nothing", "--audit", audit)

    with stalling(notes) as arrived, over_stdio(*notes.words, *UNASKED, "--audit", audit) as server:
        server.shake_hands()
        server.start(1, "add_note")
        assert arrived.wait(PATIENCE)
        call()
        assert brief(audit) == [("nothing", "invalid_arguments")]
        server.process.kill()
        server.process.wait()
    [pending] = audit.parent.glob("*.pending")
    trace = pending.read_text()
    call()
    assert brief(audit)[1] == ("add_note", "unknown")
    # As if it had died between adding the line and removing this.
    pending.write_text(trace)
    call()
    assert [tool for tool, _ in brief(audit)] == ["nothing", "add_note", "nothing", "nothing"]
    assert not pending.exists()


def test_it_follows_a_rotation_and_waits_out_a_missing_folder(notes, tmp_path):
    folder, moved = tmp_path / "logs", tmp_path / "moved"
    folder.mkdir()
    audit = folder / "audit.jsonl"
    with over_http(*notes.words, *UNASKED, "--audit", audit) as server:
        server.post()
        audit.rename(folder / "audit.1")
        add(server)
        folder.rename(moved)
        assert NOT_SENT in text_of(add(server))
        assert not server.post().json()["result"]["isError"]
        folder.mkdir()
        add(server)
    assert brief(moved / "audit.1") + brief(moved / "audit.jsonl") == [
        ("list_notes", "ok"),
        ("add_note", "ok"),
    ]
    assert brief(audit, "tool reason") == [
        ("add_note", "audit_failed"),
        ("list_notes", None),
        ("add_note", None),
    ]
    assert [request.method for request in notes.sent] == ["GET", "POST", "GET", "POST"]


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="It limits another process")
def test_a_file_that_fills_up_in_a_write_loses_nothing(notes, audit):
    with over_http(*notes.words, *UNASKED, "--audit", audit) as server:
        server.post()
        server.post()
        pid, (_, most) = server.process.pid, resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (audit.stat().st_size + 50, most))
        assert not add(server)["isError"]
        assert NOT_SENT in text_of(add(server))
        [pending] = audit.parent.glob("*.pending")
        assert (len(brief(audit)), brief(pending)) == (2, [("add_note", "ok")])
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (most, most))
        add(server)
    assert brief(audit, "outcome")[2:] == [("ok",), ("transport_error",), ("ok",)]
    assert (len(notes.sent), pending.exists()) == (4, False)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="It needs /dev/full")
def test_a_device_that_takes_nothing_stops_the_first_write(notes):
    ended = run("call", *notes.words, "add_note", "--yes", "--audit", "/dev/full")
    assert (ended.returncode, notes.sent) == (1, [])
    assert all(part in ended.stderr for part in (NOT_SENT, "No space left", '"reason":"audit_failed"'))


def test_a_pipe_is_written_until_its_reader_goes(notes, audit):
    os.mkfifo(audit)
    with (
        os.fdopen(os.open(audit, os.O_RDONLY | os.O_NONBLOCK)) as reader,
        over_http(*notes.words, *UNASKED, "--audit", audit) as server,
    ):
        add(server)
        record = json.loads(reader.readline())
        intent = json.loads(server.said.until("Sending: ").removeprefix("Sending: "))
        assert (intent["id"], intent["outcome"], record["outcome"]) == (record["id"], "unknown", "ok")
        reader.close()
        assert NOT_SENT in text_of(add(server))
    assert len(notes.sent) == 1


def add_with_audit_on(notes, stream, sink):
    words = [TOOLSPAN, "call", *map(str, notes.words), "add_note", "--yes", "--audit", f"/dev/{stream}"]
    subprocess.run(words, env=environment(), timeout=PATIENCE, check=True, **{stream: sink})


def outcomes_in(lines):
    return [json.loads(line)["outcome"] for line in lines if line.lstrip().startswith('{"id"')]


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_standard_stream_may_be_a_socket_as_under_systemd(notes, stream):
    ours, theirs = socket.socketpair()
    with ours, ours.makefile() as lines:
        with theirs:
            add_with_audit_on(notes, stream, theirs)
        assert outcomes_in(lines) == ["ok"]


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_other_output_does_not_overwrite_the_records_in_a_redirected_stream(notes, audit, stream):
    with audit.open("w") as file:
        add_with_audit_on(notes, stream, file)
    assert outcomes_in(audit.read_text().splitlines()) == ["ok"]


def test_replicas_share_a_file(notes, audit):
    words = [*notes.words, *UNASKED, "--audit", audit]
    with over_http(*words) as first, over_http(*words) as second, ThreadPoolExecutor(8) as pool:
        list(pool.map(add, [first, second] * 40))
    assert brief(audit) == [("add_note", "ok")] * 80
    assert len(set(brief(audit, "id"))) == 80


def test_the_command_records_a_call_but_not_a_dry_run(notes, audit):
    audit.write_text('{"torn')
    run("call", *notes.words, "add_note", "--dry-run", "--audit", audit)
    run("call", *notes.words, "add_note", "--yes", "--context", "caller=ann", "--audit", audit)
    _, line = audit.read_text().splitlines()
    assert json.loads(line).items() >= {"caller": "ann", "decider": "program", "status": 200}.items()


@pytest.mark.parametrize(
    ("place", "told"),
    [("no/folder", "Cannot write the audit file"), (".", "directory"), ("/dev/stdout", "carries MCP")],
)
def test_a_place_that_cannot_be_used_stops_the_start(notes, place, told):
    ended = run("serve", *notes.words, "--audit", place)
    assert ended.returncode != 0
    assert told in ended.stderr
