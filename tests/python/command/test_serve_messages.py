"""What the MCP server makes of odd messages, on both transports."""

import json
import random

import pytest
from program import command
from serving import hello, modern, over_http, over_stdio

UNASKED = ["--require-approval", "none"]
JSON = {"Content-Type": "application/json"}
PARSE_ERROR, INVALID_REQUEST, INVALID_PARAMS = -32700, -32600, -32602


def call(params):
    return b'{"jsonrpc":"2.0","id":7,"method":"tools/call","params":%s}' % params


def nested(levels):
    return b'{"a":' * levels + b"1" + b"}" * levels


REFUSED = [
    (b"{", None, PARSE_ERROR, "not JSON"),
    (b"hello", None, PARSE_ERROR, "not JSON"),
    (b'{"jsonrpc":"2.0","id":7,"method":"\xff"}', None, PARSE_ERROR, "not JSON"),
    (b"5", None, INVALID_REQUEST, "not JSON-RPC"),
    (b'[{"jsonrpc":"2.0","id":7,"method":"ping"}]', None, INVALID_REQUEST, "one message at a time"),
    (b'{"id":7,"method":"ping"}', 7, INVALID_REQUEST, "jsonrpc"),
    (b'{"jsonrpc":"2.0","id":{},"method":"ping"}', None, INVALID_REQUEST, "not JSON-RPC"),
    (b'{"jsonrpc":"2.0","id":7}', None, INVALID_REQUEST, "not valid"),
    (b'{"jsonrpc":"2.0","id":7,"method":"ping","params":%s}' % nested(10_000), 7, INVALID_REQUEST, "levels"),
    (call(b"[]"), 7, INVALID_PARAMS, "`params` must be an object"),
    (call(b"{}"), 7, INVALID_PARAMS, "name"),
    (call(b'{"name":"list_notes","arguments":[]}'), 7, INVALID_PARAMS, "`arguments` must be an object"),
    (call(b'{"name":"list_notes","_meta":%s}' % nested(10_000)), 7, INVALID_PARAMS, "levels"),
]


@pytest.fixture(params=["stdio", "http"])
def ask(request, notes):
    """Sends bytes as a client of the handshake era, and gives the answer."""
    notes.write(schema={"type": "object"})
    if request.param == "http":
        with over_http(*notes.words, *UNASKED) as server:
            yield lambda message: server.client.post(server.url, content=message, headers=JSON).json()
        return
    with over_stdio(*notes.words, *UNASKED) as server:
        server.shake_hands()
        yield lambda message: server.write(message) or server.receive()


def test_a_bad_message_is_refused_and_the_next_is_answered(ask):
    for message, id, code, reason in REFUSED:
        answer = ask(message)
        assert (answer.get("id"), answer["error"]["code"]) == (id, code), message[:80]
        assert reason in answer["error"]["message"]
    assert not ask(call(b'{"name":"list_notes","arguments":null}'))["result"]["isError"]


def test_a_message_may_have_100_levels(ask):
    assert not ask(call(b'{"name":"list_notes","_meta":%s}' % nested(98)))["result"]["isError"]
    assert ask(b'{"jsonrpc":"2.0","id":7,"method":"ping","params":%s}' % nested(99))["result"] == {}


def test_deep_arguments_are_a_result_for_the_model(ask, notes):
    for levels in (100, 100_000):
        result = ask(call(b'{"name":"add_note","arguments":{"body":%s}}' % nested(levels)))["result"]
        assert (result["isError"], notes.sent) == (True, [])
        assert "limit" in result["content"][0]["text"]


def test_numbers_keep_their_digits(ask, notes):
    body = b'{"a":1.123456789012345678,"b":123456789012345678901234567890,"c":1.10}'
    notes.answer = lambda request: (200, request.body)
    result = ask(call(b'{"name":"add_note","arguments":{"body":%s}}' % body))["result"]
    assert result["content"][0]["text"].encode() == notes.sent[0].body == body


def test_damaged_calls_each_get_an_answer(ask):
    chance = random.Random(1)
    for _ in range(200):
        arguments = bytearray(b'{"body":{"text":"\\u00e9","list":[1.5e3,null,true]}}')
        arguments[chance.randrange(len(arguments))] = chance.choice(b'{}[]",:\\e0 \xff')
        answer = ask(call(b'{"name":"add_note","arguments":%s}' % arguments))
        assert "result" in answer or answer["error"]["code"] in (PARSE_ERROR, INVALID_PARAMS)


def test_a_body_past_the_limit(notes):
    with over_http(*notes.words, *UNASKED) as server:
        assert not server.post("add_note", arguments={"text": "a" * 4_000_000}).json()["result"]["isError"]
        refused = server.post("add_note", arguments={"text": "a" * 4 * 2**20})
        assert (refused.status_code, len(notes.sent)) == (413, 1)
        assert "4 MiB" in refused.json()["error"]["message"]


def test_a_line_past_the_limit(notes):
    with over_stdio(*notes.words) as server:
        server.write(b"a" * (129 * 2**20))
        assert "128 MiB" in server.receive()["error"]["message"]
        assert server.shake_hands()["serverInfo"]["name"] == "toolspan"


def test_stray_lines_before_the_handshake_do_not_end_it(notes):
    with over_stdio(*notes.words) as server:
        server.write(b"\r\n  ")
        server.send(id=1, result={})
        server.send(method="notifications/unknown")
        assert server.shake_hands()["protocolVersion"] == "2025-11-25"


def test_a_form_or_plain_text_is_not_taken(notes):
    with over_http(*notes.words) as server:
        headers = {"Content-Type": "text/plain"}
        refused = server.client.post(server.url, content=call(b'{"name":"list_notes"}'), headers=headers)
    assert (refused.status_code, notes.sent) == (415, [])


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Mcp-Name": "=?base64?bGlzdF9ub3Rlcw==?="}, 200),
        ({"Mcp-Name": "add_note"}, 400),
        ({"Mcp-Method": "tools/list"}, 400),
        ({"MCP-Protocol-Version": "2025-11-25"}, 400),
    ],
)
def test_headers_must_agree_with_the_body(notes, headers, status):
    with over_http(*notes.words) as server:
        assert server.post(headers=headers).status_code == status
    assert len(notes.sent) == (status == 200)


def test_the_list_is_what_export_gives_in_both_eras(notes):
    exported = json.loads(command("export", notes.file, "--dialect", "mcp").stdout)
    with over_stdio(notes.file) as old, over_stdio(notes.file) as new:
        old.shake_hands()
        old.send(id='"tools":[]}}', method="tools/list")
        new.send(id=1, **modern("tools/list"))
        assert old.receive()["result"] == {"tools": exported}
        hints = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
        assert new.receive()["result"] == {"tools": exported} | hints


@pytest.mark.parametrize("version", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "1999-01-01"])
def test_the_handshake_settles_on_a_version(ask, version):
    message = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello({}, version)}
    settled = ask(json.dumps(message).encode())["result"]["protocolVersion"]
    assert settled == version.replace("1999-01-01", "2025-11-25")
