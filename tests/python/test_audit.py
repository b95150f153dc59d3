"""One record for each call, given to `on_audit`."""

import asyncio
import json
import threading
from datetime import UTC, datetime
from urllib.parse import quote

import loopback
import pytest

import toolspan

NOTE = {"type": "object", "properties": {"text": {"type": "string"}}, "additionalProperties": False}
CODE = {"name": "code", "in": "query", "schema": {"type": "string", "format": "password"}}
TEXT = {"name": "q", "in": "query", "schema": {"type": "string"}}
SPEC = {
    "openapi": "3.1.0",
    "security": [{"key": []}],
    "components": {"securitySchemes": {"key": {"type": "apiKey", "in": "query", "name": "k"}}},
    "paths": {
        "/notes": {
            "get": {"operationId": "find", "parameters": [CODE, TEXT]},
            "post": {
                "operationId": "add",
                "requestBody": {"content": {"application/json": {"schema": NOTE}}},
            },
        }
    },
}
KEY = "key-0123456789"


@pytest.fixture
def api():
    with loopback.api(lambda _: (200, {"answer": "private"})) as server:
        yield server


@pytest.fixture
def records():
    return []


@pytest.fixture
def load(api, records):
    loaded = []

    def load(**options):
        given = {"base_url": api.url, "auth": {"value": KEY}, "on_audit": records.append} | options
        loaded.append(toolspan.load(SPEC, **given))
        return loaded[-1]

    yield load
    for tools in loaded:
        tools.close()


def brief(records, keys="tool outcome decision decider sent"):
    return [tuple(record[key] for key in keys.split()) for record in records]


def response(*calls):
    entries = [
        {"id": f"c{at}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        for at, (name, arguments) in enumerate(calls)
    ]
    return {"choices": [{"message": {"role": "assistant", "tool_calls": entries}}]}


def test_a_record_says_who_did_what_and_holds_no_secret_or_body(api, load, records):
    context = {"caller": "ann", "agent": "support", "other": "private"}
    load().call("add", {"text": "private"}, context=context, approved=True)
    [record] = records
    assert abs(datetime.fromisoformat(record.pop("time")) - datetime.now(UTC)).total_seconds() < 600
    assert record.pop("duration") > 0
    assert len(record.pop("id")) == 36
    assert record == {
        "caller": "ann",
        "agent": "support",
        "tool": "add",
        "effect": "write",
        "method": "POST",
        "target": f"{api.url}/notes?k=***",
        "decision": "approved",
        "decider": "program",
        "outcome": "ok",
        "reason": None,
        "status": 200,
        "sent": True,
        "trace": None,
    }


def test_a_target_hides_a_password_among_its_arguments(api, load, records):
    load().call("find", {"code": "a b", "q": "cats"})
    assert records[0]["target"] == f"{api.url}/notes?code=***&q=cats&k=***"
    assert quote("a b") in api.seen[0].path


def test_a_target_hides_the_password_of_a_url_in_it(load, records):
    load().call("find", {"q": "postgres://ann:hunter2@db/notes"})
    assert "?q=postgres%3A%2F%2Fann%3A***%40db%2Fnotes&" in records[0]["target"]


def test_a_target_shows_which_secret_a_call_is_about(api, records):
    names = ["secret_name", "reset_token"]
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}} for name in names
    ]
    paths = {"/{secret_name}/{reset_token}": {"get": {"operationId": "get", "parameters": parameters}}}
    with toolspan.load(
        {"openapi": "3.1.0", "paths": paths}, base_url=api.url, on_audit=records.append
    ) as tools:
        tools.call("get", {"secret_name": "DEPLOY", "reset_token": "a/b c"})
    assert records[0]["target"] == f"{api.url}/DEPLOY/***"


def test_each_way_that_a_call_ends_leaves_one_record(api, load, records):
    tools = load()
    tools.call("find")
    tools.call("add")
    tools.call("add", approved=False)
    tools.call("add", {"other": 1})
    tools.call(f"no\n{KEY}")
    tools.execute("add")
    api.answer = lambda _: (404, {})
    tools.call("find")
    assert tools.needs_approval("add")
    tools.request("find")
    assert brief(records) == [
        ("find", "ok", "not_required", None, True),
        ("add", "needs_approval", "pending", None, False),
        ("add", "denied", "denied", "program", False),
        ("add", "invalid_arguments", None, None, False),
        ("no\n***", "invalid_arguments", None, None, False),
        ("add", "ok", "not_required", None, True),
        ("find", "http_error", "not_required", None, True),
    ]
    assert records[4]["reason"] == "unknown_tool"
    assert len({record["id"] for record in records}) == len(records)


def test_a_call_that_raises_is_recorded(load, records):
    with pytest.raises(toolspan.ToolspanError):
        load(from_context={"q": "topic"}).call("find")
    with pytest.raises(ZeroDivisionError):
        load(approver=lambda *_: 1 / 0).call("add")
    assert brief(records, "outcome reason") == [("error", "missing_context"), ("error", "exception")]


def test_on_demand_names_the_tool_behind_it(load, records):
    tools = load(approver=lambda *_: True).on_demand(read_tool=True)
    tools.call("search_tools", {"query": "private"})
    tools.call("call_tool", {"name": "add", "arguments": {}})
    tools.call("call_read_tool", {"name": "add", "arguments": {}})
    assert brief(records) == [
        ("search_tools", "ok", None, None, False),
        ("add", "ok", "approved", "approver", True),
        ("add", "invalid_arguments", None, None, False),
    ]


def test_each_part_of_a_combined_toolset_has_its_own_audit(load, records):
    others = []
    tools = toolspan.combine(
        load(prefix="a", on_audit=None), load(prefix="b"), load(prefix="c", on_audit=others.append)
    )
    for name in ("a_find", "b_find", "c_find", "nothing"):
        tools.call(name)
    assert (brief(records, "tool"), brief(others, "tool")) == ([("b_find",), ("nothing",)], [("c_find",)])


def test_a_catalog_names_its_agent(api, records, tmp_path):
    with toolspan.Catalog(tmp_path / "catalog.json", on_audit=records.append) as catalog:
        catalog.add_provider("notes", loopback.SPEC, base_url=api.url)
        catalog.set_agent("support", tools=["me"])
        catalog.toolset("support").on_demand().call("call_tool", {"name": "me"})
    assert brief(records, "agent tool outcome") == [("support", "me", "ok")]


def test_a_turn_has_a_record_for_each_call_but_none_for_a_handler(api, load, records):
    tools = load(approver=lambda proposal, _: proposal.arguments["text"] == "yes")
    calls = [
        ("add", {"text": "yes"}),
        ("own", {}),
        ("add", {"text": "no"}),
        ("add", {"x": 1}),
        ("nothing", {}),
    ]
    tools.respond(response(*calls), handlers={"own": lambda *_: 1}, context={"caller": 7})
    assert sorted(brief(records), key=str) == [
        ("add", "denied", "denied", "approver", False),
        ("add", "invalid_arguments", None, None, False),
        ("add", "ok", "approved", "approver", True),
        ("nothing", "invalid_arguments", None, None, False),
    ]
    assert {record["caller"] for record in records} == {"7"}
    assert {record["target"] for record in records if record["decision"]} == {f"{api.url}/notes?k=***"}


def test_a_cancelled_turn_records_the_call_that_ran_and_the_one_that_did_not(api, load, records):
    arrived, release = threading.Event(), threading.Event()
    api.answer = lambda _: (arrived.set(), release.wait(), (200, {}))[-1]

    async def keep(record):
        await asyncio.sleep(0)
        records.append(record)

    async def main():
        async with load(on_audit=keep, require_approval="none") as tools:
            turn = asyncio.create_task(tools.arespond(response(("add", {}), ("find", {}))))
            await asyncio.to_thread(arrived.wait)
            turn.cancel()
            with pytest.raises(asyncio.CancelledError):
                await turn

    try:
        asyncio.run(main())
    finally:
        release.set()
    assert brief(records, "tool outcome sent") == [("add", "cancelled", True), ("find", "cancelled", False)]


def test_no_write_is_sent_while_a_record_is_owed(api, load, records):
    is_down = True

    def keep(record):
        if is_down:
            raise OSError("the database is down")
        records.append(record)

    tools = load(on_audit=keep, require_approval="none")
    with pytest.warns(RuntimeWarning) as warned:
        results = [tools.call("find"), tools.call("add"), tools.call("find")]
    assert [result.outcome for result in results] == ["ok", "transport_error", "ok"]
    assert results[1].text.startswith("The call to `add` was not sent, since its audit record cannot be kept")
    assert 'the database is down). No write is sent until it takes this record: {"id"' in str(
        warned[0].message
    )
    is_down = False
    assert tools.call("add").ok
    assert [seen.method for seen in api.seen] == ["GET", "GET", "POST"]
    assert brief(records, "tool reason") == [
        ("find", None),
        ("add", "audit_failed"),
        ("find", None),
        ("add", None),
    ]


def test_closing_offers_what_is_owed(load, records):
    takers = iter([lambda _: 1 / 0, records.append])
    tools = load(on_audit=lambda record: next(takers)(record))
    with pytest.warns(RuntimeWarning, match="ZeroDivisionError"):
        assert tools.call("add", approved=True).ok
    tools.close()
    assert brief(records, "tool outcome") == [("add", "ok")]


def test_before_write_sees_each_write_first_and_can_stop_it(api, load, records):
    intents = []

    def admit(intent):
        intents.append((intent["id"], intent["outcome"], len(api.seen)))
        if intent["caller"] == "bob":
            raise OSError("no room")

    tools = load(before_write=admit, require_approval="none")
    tools.call("find")
    assert tools.call("add", context={"caller": "ann"}).ok
    with pytest.warns(RuntimeWarning, match="no room"):
        assert not tools.call("add", context={"caller": "bob"}).ok
    assert intents == [(records[1]["id"], "unknown", 1), (records[2]["id"], "unknown", 2)]
    assert len(api.seen) == 2
    assert brief(records[2:], "reason sent") == [("audit_failed", False)]
