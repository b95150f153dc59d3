"""Calls in flight: beside each other, cancelled, and while the MCP server stops."""

import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from serving import FORMS, PATIENCE, over_http, over_stdio

UNASKED = ["--require-approval", "none"]
WRITTEN = "call tool=add_note outcome=ok status=201"
CANCELLED = "call tool=add_note outcome=cancelled status=-"


class Gate:
    """Holds each write at the API until it is opened."""

    def __init__(self):
        self.reached, self.opened = threading.Event(), threading.Event()

    def __call__(self, request):
        if request.method == "GET":
            return 200, []
        self.reached.set()
        self.opened.wait(PATIENCE)
        return 201, {"id": 7}


@pytest.fixture
def gate(notes):
    notes.answer = gate = Gate()
    yield gate
    gate.opened.set()


@pytest.fixture
def pool():
    with ThreadPoolExecutor() as pool:
        yield pool


def start_write(server, gate):
    server.shake_hands()
    server.start(1, "add_note")
    assert gate.reached.wait(PATIENCE)


def test_a_slow_call_holds_up_no_other_and_outlives_a_reload(notes, gate):
    with over_stdio(*notes.words, *UNASKED) as server:
        start_write(server, gate)
        notes.write("/elsewhere")
        assert server.receive()["method"] == "notifications/tools/list_changed"
        server.start(2, "list_notes")
        assert server.receive()["id"] == 2
        gate.opened.set()
        assert server.receive()["result"]["content"][0]["text"] == '{"id":7}'
    assert [request.path for request in notes.sent] == ["/notes", "/elsewhere"]


def test_a_cancel_on_stdio_stops_the_call_and_gets_no_answer(notes, gate):
    with over_stdio(*notes.words, *UNASKED) as server:
        start_write(server, gate)
        server.send(method="notifications/cancelled", params={"requestId": 1})
        assert server.said.until("call ").startswith(CANCELLED)
        server.process.stdin.close()
        assert list(server.out) == []


def test_a_cancel_in_a_session_stops_only_that_sessions_call(notes, gate, pool):
    with over_http(*notes.words, *UNASKED) as server:
        mine, other = server.open_session(), server.open_session()
        running = pool.submit(server.call_in, mine, "add_note")
        assert gate.reached.wait(PATIENCE)
        cancel = {"method": "notifications/cancelled", "params": {"requestId": 1}}
        assert server.send(other, **cancel).status_code == 202
        server.call_in(other, "list_notes")
        assert "list_notes" in server.said.until("call ")
        server.send(mine, **cancel)
        assert server.said.until("call ").startswith(CANCELLED)
        assert running.result().text == ""


def test_hanging_up_cancels_a_call_of_the_stateless_era(notes, gate):
    with over_http(*notes.words, *UNASKED) as server:
        server.client.timeout = 1
        with pytest.raises(httpx2.ReadTimeout):
            server.post("add_note")
        assert server.said.until("call ").startswith(CANCELLED)


def test_on_sigterm_stdio_finishes_running_calls_and_starts_no_more(notes, gate):
    with over_stdio(*notes.words, *UNASKED) as server:
        start_write(server, gate)
        server.process.terminate()
        while True:
            server.start(2, "list_notes")
            if (result := server.receive()["result"])["isError"]:
                break
        assert "nothing was sent" in result["content"][0]["text"]
        gate.opened.set()
        assert [json.loads(line)["result"]["isError"] for line in server.out] == [False]
        assert server.calls()[-1] == WRITTEN
        assert server.process.wait() == -signal.SIGTERM


def test_the_end_of_input_lets_calls_finish(notes, gate):
    with over_stdio(*notes.words, *UNASKED) as server:
        server.shake_hands()
        server.start(1, "add_note")
        server.process.stdin.close()
        assert gate.reached.wait(PATIENCE)
        gate.opened.set()
        assert [json.loads(line)["id"] for line in server.out] == [1]
        assert (server.calls(), server.process.wait()) == ([WRITTEN], 0)


@pytest.mark.parametrize("era", ["stateless", "session", "no session"])
def test_on_sigterm_http_finishes_running_calls(notes, gate, pool, era):
    with over_http(*notes.words, *UNASKED) as server:
        session = server.open_session()
        with server.client.stream("GET", server.url, headers=session) as changes:
            if era == "stateless":
                running = pool.submit(server.post, "add_note")
            else:
                running = pool.submit(server.call_in, session if era == "session" else {}, "add_note")
            assert gate.reached.wait(PATIENCE)
            server.process.terminate()
            changes.read()
        gate.opened.set()
        assert '"isError":false' in running.result().text
        assert server.calls() == [WRITTEN]


def test_a_call_that_outlasts_the_30_seconds_is_answered_and_logged(notes, gate):
    with over_stdio(*notes.words, *UNASKED, "--timeout", "100") as server:
        start_write(server, gate)
        server.process.terminate()
        assert "may have been sent" in server.receive()["result"]["content"][0]["text"]
        assert server.calls() == [CANCELLED]


@pytest.mark.parametrize("ending", ["sigterm", "end of input"])
def test_a_call_that_waits_for_approval_ends_at_once_unsent(notes, ending):
    with over_stdio(*notes.words) as server:
        server.shake_hands(FORMS)
        server.start(1, "add_note")
        assert server.receive()["method"] == "elicitation/create"
        server.process.terminate() if ending == "sigterm" else server.process.stdin.close()
        (result,) = [message["result"] for message in map(json.loads, server.out) if "result" in message]
        assert (result["isError"], notes.sent) == (True, [])
        assert server.calls() == ["call tool=add_note outcome=needs_approval status=-"]
