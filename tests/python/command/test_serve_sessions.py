"""Sessions, which clients of the handshake era have over HTTP."""

import asyncio
import json
from contextlib import contextmanager

from mcp import Client
from mcp_types import ToolListChangedNotification
from serving import FORMS, UPSTREAM, in_a_loop, over_http

ONCE = {"action": "accept", "content": {"decision": "allow_once"}}


@contextmanager
def writing(server, session):
    """Starts a write, and gives the messages of its stream."""
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "add_note"}}
    with server.client.stream("POST", server.url, json=call, headers=session) as response:
        yield (json.loads(line[5:]) for line in response.iter_lines() if line.startswith("data:"))


@in_a_loop
async def test_a_session_is_told_of_a_change(notes):
    heard = asyncio.Queue()
    with over_http(*notes.words) as server:
        async with Client(server.url, mode="legacy", message_handler=heard.put) as client:
            assert client.server_capabilities.tools.list_changed
            await client.list_tools()
            notes.write("/elsewhere")
            assert isinstance(await heard.get(), ToolListChangedNotification)


def test_a_request_with_no_session_is_answered(notes):
    with over_http(*notes.words) as server:
        for session in ({}, {"Mcp-Session-Id": "unknown"}):
            assert not server.call_in(session, "list_notes").json()["result"]["isError"]
            assert server.call_in(session, "add_note").json()["result"]["isError"]
            assert server.client.get(server.url, headers=session).status_code == 405
    assert [request.method for request in notes.sent] == ["GET", "GET"]


def test_another_replica_takes_up_a_session_and_can_ask_its_client(notes):
    with over_http(*notes.words) as first:
        session = first.open_session(FORMS)
    with over_http(*notes.words) as second:
        assert len(second.send(session, id=1, method="tools/list").json()["result"]["tools"]) == 3
        with writing(second, session) as messages:
            assert second.send(session, id=next(messages)["id"], result=ONCE).status_code == 202
            assert not next(messages)["result"]["isError"]


def test_a_question_is_answered_only_by_its_session_and_caller(notes):
    with over_http(*notes.words) as server:
        ada = {UPSTREAM: "Bearer ada"}
        mine = server.open_session(FORMS) | ada
        with writing(server, mine) as first, writing(server, mine) as second:
            questions = [next(first)["id"], next(second)["id"]]
            for stranger in (ada, server.open_session(FORMS) | ada, mine | {UPSTREAM: "Bearer bob"}):
                assert server.send(stranger, id=questions[0], result=ONCE).status_code == 400
            assert server.client.delete(server.url, headers=mine | {UPSTREAM: "Bearer bob"}).is_success
            assert notes.sent == []
            server.send(mine, id=questions[1], result={"action": "decline"})
            server.send(mine, id=questions[0], result=ONCE)
            assert [next(stream)["result"]["isError"] for stream in (first, second)] == [False, True]
    assert [request.headers["authorization"] for request in notes.sent] == ["Bearer ada"]


def test_a_grant_is_its_sessions_and_callers_alone(notes):
    with over_http(*notes.words) as server:
        mine = server.open_session(FORMS)
        with writing(server, mine) as messages:
            for_session = {"action": "accept", "content": {"decision": "allow_for_session"}}
            server.send(mine, id=next(messages)["id"], result=for_session)
            assert not next(messages)["result"]["isError"]
        assert not server.call_in(mine, "add_note").json()["result"]["isError"]
        for stranger in (server.open_session(FORMS), mine | {UPSTREAM: "Bearer bob"}):
            with writing(server, stranger) as messages:
                assert next(messages)["method"] == "elicitation/create"
    assert len(notes.sent) == 2


def test_a_deleted_session_is_gone(notes):
    with over_http(*notes.words) as server:
        session = server.open_session()
        with server.client.stream("GET", server.url, headers=session) as changes:
            assert server.client.delete(server.url, headers=session).is_success
            changes.read()
        assert server.call_in(session, "list_notes").status_code == 404
