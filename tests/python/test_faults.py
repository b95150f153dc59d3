"""Real connections to a server that misbehaves: the shared table, then what only Python has."""

import asyncio
import json
import logging
import os
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from control import FAULTS, get
from demo import serving
from native import call_natively

import toolspan

SPEC = FAULTS / "spec.json"
NAMES = [scenario["name"] for scenario in json.loads((FAULTS / "scenarios.json").read_bytes())]
# The server gives up after 20 seconds, so anything quicker than this was ended by the client.
PROMPT_SECONDS = 10


@pytest.fixture(scope="module")
def server():
    with serving(FAULTS / "server.py") as url:
        yield url


@pytest.fixture
def open_run(server, monkeypatch):
    """Opens a run of the named scenario, and gives the scenario."""
    for variable in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(variable)

    def open_run(name):
        scenario = get(f"{server}/open/{NAMES.index(name)}")
        for variable, value in scenario.get("environment", {}).items():
            monkeypatch.setenv(variable, value)
        return scenario

    return open_run


@pytest.fixture
def start(open_run):
    """Gives a scenario's toolset too."""

    def start(name, **options):
        scenario = open_run(name)
        return toolspan.load(SPEC, **scenario["options"] | options), scenario

    return start


def call_sync(tools, calls):
    with tools:
        return [tools.call(*call) for call in calls]


def call_async(tools, calls):
    async def run():
        async with tools:
            return [await tools.acall(*call) for call in calls]

    return asyncio.run(run())


def calls_of(scenario):
    return [(scenario.get("tool", "list"), scenario.get("arguments"))] * scenario.get("calls", 1)


def judge(scenario, result, seconds, log):
    expect, seen = scenario["expect"], get(scenario["seen"])
    for key in expect.keys() & {"outcome", "status", "text", "data"}:
        assert getattr(result, key) == expect[key], result.text
    assert all(words in result.text for words in expect.get("says", [])), result.text
    assert not any(words in result.text for words in expect.get("lacks", [])), result.text
    assert expect.get("least_seconds", 0) <= seconds < PROMPT_SECONDS
    assert len({request["connection"] for request in seen}) <= expect.get("most_connections", len(seen))
    for request, wanted in zip(seen, expect.get("requests", seen), strict=True):
        assert {key: request.get(key) for key in wanted} == wanted
    assert "secret" not in f"{result.text} {result.data} {result.request} {log}"


@pytest.mark.parametrize("run", [call_sync, call_async])
@pytest.mark.parametrize("name", NAMES)
def test_scenario(start, caplog, name, run):
    caplog.set_level(logging.DEBUG)
    tools, scenario = start(name)
    began = time.monotonic()
    result = run(tools, calls_of(scenario))[-1]
    judge(scenario, result, time.monotonic() - began, caplog.text)
    assert {"toolspan", "httpcore2.connection"} <= {record.name for record in caplog.records}


@pytest.mark.parametrize("name", NAMES)
def test_scenario_on_the_native_host(open_run, name):
    scenario = open_run(name)
    began = time.monotonic()
    result, log = call_natively(SPEC, scenario["options"], calls_of(scenario))
    judge(scenario, result, time.monotonic() - began, log)
    assert "LogEntry" in log


def test_a_401_can_be_diagnosed_from_the_log(start, caplog):
    caplog.set_level(logging.INFO)
    call_sync(start("echoed secrets are scrubbed")[0], [("list",)])
    library, ours = (record for record in caplog.records if record.name in ("httpx2", "toolspan"))
    assert "/items?key=***" in library.getMessage()
    assert (ours.exchange.status, ours.exchange.headers["authorization"]) == (401, "Bearer ***")


def test_the_programs_own_requests_are_logged_as_before(start, caplog):
    caplog.set_level(logging.DEBUG)
    with httpx2.Client() as client:
        tools, scenario = start("an answer", client=client, timeout=0.5)
        assert tools.call("list").ok
        time.sleep(0.5)
        assert client.get(scenario["seen"] + "?key=mine").is_success
    assert "?key=mine" in caplog.text
    assert "return_value=(b'HTTP/1.1'" in caplog.text


@pytest.mark.parametrize("name", ["silence", "a body that drips", "a 429 is waited out, even by a write"])
def test_cancelling_the_task_stops_the_call(start, name):
    tools, scenario = start(name, timeout=60)

    async def run():
        task = asyncio.create_task(tools.acall("list"))
        while not get(scenario["seen"]):
            await asyncio.sleep(0.005)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        await asyncio.sleep(0.5 if "429" in name else 0)

    began = time.monotonic()
    asyncio.run(run())
    assert time.monotonic() - began < PROMPT_SECONDS
    assert len(get(scenario["seen"])) == 1


def test_threads_and_their_event_loops_share_a_toolset(start):
    tools, scenario = start("an answer")

    def call(user):
        call = {"arguments": {"amount": user}, "auth": {"token": f"user-{user}"}}
        return asyncio.run(tools.acall("create", **call)) if user % 2 else tools.call("create", **call)

    with tools, ThreadPoolExecutor(16) as pool:
        assert all(result.ok for result in pool.map(call, range(64)))
    seen = {
        json.loads(request["body"])["amount"]: request["authorization"] for request in get(scenario["seen"])
    }
    assert seen == {user: f"Bearer user-{user}" for user in range(64)}


def test_closing_drops_the_connections_but_a_view_does_not(start):
    tools, scenario = start("an answer")
    for closed in (tools.select(methods=["get"]), tools, tools):
        assert tools.call("list").ok
        closed.close()
    tools.close()
    assert [request["connection"] for request in get(scenario["seen"])] == [0, 0, 1]


@pytest.mark.parametrize(
    ("kind", "run"),
    [(httpx2.Client, call_sync), (httpx2.Client, call_async), (httpx2.AsyncClient, call_async)],
)
def test_the_callers_client_keeps_its_settings_at_home_and_stays_open(start, kind, run):
    client = kind(
        headers={"x-mine": "1"},
        auth=("me", "mine"),
        cookies={"sid": "mine"},
        follow_redirects=True,
        limits=httpx2.Limits(max_keepalive_connections=0),
    )
    tools, scenario = start("a redirect to another port leaves them behind", client=client, auth=None)
    assert run(tools, [("list",)])[0].ok
    seen = [
        [request.get(name) for name in ("x-mine", "authorization", "cookie")]
        for request in get(scenario["seen"])
    ]
    assert seen == [["1", "Basic bWU6bWluZQ==", None], [None, None, None]]
    assert not client.is_closed


def test_the_deadline_holds_on_the_callers_client(start):
    with httpx2.Client(timeout=None) as client:
        assert "timed out" in start("headers that drip", client=client)[0].call("list").text


def test_a_connection_that_times_out_was_never_made(start):
    def unreachable(request):
        raise httpx2.ConnectTimeout("timed out")

    tools, _ = start(
        "an answer", client=httpx2.Client(transport=httpx2.MockTransport(unreachable)), retries=0
    )
    assert tools.call("create").text.startswith("Could not connect")


def test_a_bad_proxy_setting_is_an_error_without_its_password(start, monkeypatch):
    tools, _ = start("an answer")
    monkeypatch.setenv("HTTP_PROXY", "gopher://me:secret@127.0.0.1")
    with pytest.raises(toolspan.ToolspanError, match="proxy in the environment") as caught:
        tools.call("list")
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("run", [call_sync, call_async])
@pytest.mark.parametrize("is_async", [False, True])
def test_an_approver_asks_only_above_an_amount(start, run, is_async):
    def approver(request, context):
        return request.arguments["amount"] <= 100 or None

    async def async_approver(request, context):
        return approver(request, context)

    tools, scenario = start(
        "an answer", require_approval="writes", approver=async_approver if is_async else approver
    )
    results = run(tools, [("create", {"amount": amount}) for amount in (100, "101")])
    assert [result.outcome for result in results] == ["ok", "needs_approval"]
    assert len(get(scenario["seen"])) == 1


def test_a_context_may_hold_objects_for_the_approver(start):
    session, circle = object(), {}
    circle["self"] = circle
    context = {"user": {"id": 7, "session": session}, "circle": circle, "ratio": float("nan"), (1, 2): 3}
    tools, scenario = start(
        "an answer",
        require_approval="all",
        approver=lambda _, context: context["user"]["session"] is session,
        headers={"x-user": "{{user.id}}"},
    )
    with tools:
        assert tools.call("list", context=context).ok
        with pytest.raises(toolspan.ToolspanError, match=r"has no `user\.id`"):
            tools.call("list", context={"user": {"id": session}})
    assert get(scenario["seen"])[0]["x-user"] == "7"
