"""The program's own code may fail, and no result or token is lost with it."""

import asyncio
import logging
import warnings
from urllib.parse import parse_qs

import httpx2
import pytest
from loopback import SPEC, api

import toolspan
from toolspan import _file_steps

APPROVED = {"approvals": dict.fromkeys("abc", True)}
both_ways = pytest.mark.parametrize("is_async", [False, True], ids=["sync", "async"])


def run(is_async, tools, method, *arguments, **options):
    if is_async:
        return asyncio.run(getattr(tools, f"a{method}")(*arguments, **options))
    return getattr(tools, method)(*arguments, **options)


def calling(*names):
    uses = [
        {"type": "tool_use", "id": id, "name": name, "input": {}}
        for id, name in zip("abc", names, strict=False)
    ]
    return {"type": "message", "role": "assistant", "content": uses}


def fail(*_):
    raise ConnectionError("it is down")


@pytest.fixture
def server():
    """Each refresh token works once."""
    rotations = []

    def answer(request):
        if request.path != "/token":
            return 201, {"id": 7}
        if parse_qs(request.body.decode())["refresh_token"] != [f"refresh-{len(rotations)}"]:
            return 400, {"error": "invalid_grant"}
        rotations.append(request)
        return 200, {"access_token": "an-access-token", "refresh_token": f"refresh-{len(rotations)}"}

    with api(answer) as server:
        server.auth = {"client_id": "app", "refresh_token": "refresh-0", "token_url": f"{server.url}/token"}
        yield server


def writes(server):
    return sum(request.path == "/notes" for request in server.seen)


@both_ways
@pytest.mark.parametrize("name", ["toolspan", "httpx2", "httpcore2.http11", "httpcore2.connection"])
@pytest.mark.parametrize("part", ["handler", "filter"])
def test_a_log_that_fails(server, is_async, name, part, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG, name)
    logger, handler = logging.getLogger(name), logging.Handler()

    def fail_during_a_call(record):
        return str(record.msg).startswith("close") or fail()

    handler.emit = fail_during_a_call
    if part == "handler":
        monkeypatch.setattr(logger, "handlers", [handler])
    else:
        monkeypatch.setattr(logger, "filters", [*logger.filters, fail_during_a_call])
    tools = toolspan.load(SPEC, base_url=server.url, auth=server.auth)
    with tools, pytest.warns(RuntimeWarning, match="logging handler.*it is down"):
        assert run(is_async, tools, "call", "add", approved=True).data == {"id": 7}
    assert writes(server) == 1


def test_a_warning_that_is_made_an_error_is_printed_instead(server, capsys):
    tools = toolspan.load(SPEC, base_url=server.url, auth=server.auth, on_refresh_token=fail)
    with tools, warnings.catch_warnings(action="error"):
        assert tools.call("add", approved=True).ok
    assert "`on_refresh_token` failed" in capsys.readouterr().err


@both_ways
@pytest.mark.parametrize("failure", ["raises", "raises later", "is cancelled"])
def test_a_rotated_token_is_offered_until_it_is_taken(server, is_async, failure):
    offered = []

    async def later(error):
        raise error

    def keep(token, _context):
        offered.append(token)
        if len(offered) > 1:
            return None
        if failure == "raises":
            raise OSError(f"cannot save {token}")
        return later(OSError() if failure == "raises later" else asyncio.CancelledError())

    tools = toolspan.load(SPEC, base_url=server.url, auth=server.auth, on_refresh_token=keep)
    with tools, pytest.warns(RuntimeWarning, match="on_refresh_token") as caught:
        turn = run(is_async, tools, "respond", calling("add", "add", "add"), **APPROVED)
    assert [result.ok for result in turn.results] == [True] * 3
    assert (offered, writes(server)) == (["refresh-1"] * 2, 3)
    assert "refresh-1" not in str(caught[0].message)


@both_ways
def test_a_rotated_token_reaches_a_vault_that_failed_once(server, is_async, tmp_path, monkeypatch):
    handed = []
    with toolspan.Catalog(
        tmp_path / "c.json", on_refresh_token=lambda token, _: handed.append(token)
    ) as catalog:
        catalog.add_provider("notes", SPEC, base_url=server.url, credential=server.auth)
        with monkeypatch.context() as patch:
            patch.setattr(_file_steps, "_write", fail)
            with pytest.warns(RuntimeWarning, match="could not be stored"):
                assert run(is_async, catalog.toolset(), "call", "add", approved=True).ok
            with pytest.raises(toolspan.ToolspanError, match="Could not save"):
                catalog.review("other", SPEC, base_url=server.url, credential={"token": "a-new-token"})
        assert run(is_async, catalog.toolset(), "call", "me").ok
    assert handed == ["refresh-1"]
    with toolspan.Catalog(tmp_path / "c.json") as restarted:
        assert restarted.toolset().call("me").ok


@both_ways
def test_a_resolver_that_fails_in_the_middle_of_a_turn(server, is_async):
    with toolspan.Catalog(resolver=lambda _: fail() if writes(server) else "a-token") as catalog:
        catalog.add_provider("notes", SPEC, base_url=server.url, credential={"token": "secret:notes"})
        first, second = run(is_async, catalog.toolset(), "respond", calling("add", "add"), **APPROVED).results
    assert (first.ok, writes(server)) == (True, 1)
    assert "it is down" in second.text


@both_ways
def test_an_approver_that_fails_does_so_before_anything_is_sent(server, is_async):
    tools = toolspan.load(SPEC, base_url=server.url, approver=fail)
    with pytest.raises(ConnectionError):
        run(is_async, tools, "respond", calling("add", "add"), approvals={"a": True})
    assert server.seen == []


@both_ways
def test_any_other_failure_ends_a_turn_and_keeps_what_has_run(server, is_async):
    client = httpx2.Client()
    client.close()
    broken = toolspan.load(SPEC, base_url=server.url, prefix="broken", client=client)
    with toolspan.combine(toolspan.load(SPEC, base_url=server.url), broken) as tools:
        with pytest.raises(toolspan.ToolspanError, match="closed"):
            run(is_async, tools, "respond", calling("me", "broken_add", "add"), **APPROVED)
        with pytest.warns(RuntimeWarning, match="closed"):
            turn = run(is_async, tools, "respond", calling("add", "broken_add", "add"), **APPROVED)
    first, second, third = turn.results
    assert (first.data, writes(server)) == ({"id": 7}, 1)
    assert "outcome is unknown" in second.text
    assert "has not run" in third.text
    assert len(turn.replies[0]["content"]) == 3


@both_ways
def test_a_response_hook_of_the_callers_client_that_fails(server, is_async):
    async def afail(_):
        fail()

    async def acall():
        async with httpx2.AsyncClient(event_hooks={"response": [afail]}) as client:
            return await toolspan.load(SPEC, base_url=server.url, client=client).acall("add", approved=True)

    def call():
        with httpx2.Client(event_hooks={"response": [fail]}) as client:
            return toolspan.load(SPEC, base_url=server.url, client=client).call("add", approved=True)

    with pytest.warns(RuntimeWarning, match="response hook"):
        assert (asyncio.run(acall()) if is_async else call()).data == {"id": 7}


def test_a_transport_that_fails_leaves_the_outcome_unknown():
    client = httpx2.Client(transport=httpx2.MockTransport(lambda _: {}["oops"]))
    with pytest.warns(RuntimeWarning, match="KeyError"):
        result = toolspan.load(SPEC, base_url="https://notes.test", client=client).call("add", approved=True)
    assert "outcome is unknown" in result.text


@pytest.mark.parametrize("source", ["spec", "catalog"])
@pytest.mark.parametrize(
    "method",
    [
        "call",
        "acall",
        "execute",
        "aexecute",
        "request",
        "needs_approval",
        "aneeds_approval",
        "respond",
        "arespond",
    ],
)
def test_none_is_not_the_toolsets_credential(server, source, method):
    def use(**options):
        answer = getattr(tools, method)(calling("me") if "respond" in method else "me", **options)
        return asyncio.run(answer) if asyncio.iscoroutine(answer) else answer

    with toolspan.Catalog() as catalog:
        catalog.add_provider("notes", SPEC, base_url=server.url, credential={"token": "of-the-program"})
        loaded = toolspan.load(SPEC, base_url=server.url, auth={"token": "of-the-program"})
        with loaded if source == "spec" else catalog.toolset() as tools:
            with pytest.raises(toolspan.ToolspanError, match="`auth` that was passed is None"):
                use(auth=None)
            with pytest.raises(toolspan.ToolspanError, match="`auth` that was passed is None"):
                catalog.execute("me", auth=None)
            assert server.seen == []
            use()
        assert catalog.execute("me").ok
    assert {request.headers["authorization"] for request in server.seen} == {"Bearer of-the-program"}


def test_none_is_not_a_stored_credential_or_a_login_when_a_toolset_is_made():
    catalog = toolspan.Catalog()
    catalog.add_provider("notes", SPEC, base_url="https://notes.test")
    assert "me" in catalog.toolset(auth=None)
    assert "me" in toolspan.load(SPEC, auth=None)
    catalog.edit_provider("notes", credential={"token": "env:NOTES_TOKEN"})
    with pytest.raises(toolspan.ToolspanError, match="`auth` that was passed is None"):
        catalog.toolset(auth=None).request("me")
    with pytest.raises(toolspan.ToolspanError, match="`auth` that was passed is None"):
        toolspan.load(SPEC, base_url="https://admin:password@notes.test", auth=None)
