"""Who may use the MCP server over HTTP, and whose credential a call takes."""

from base64 import b64encode

import pytest
from serving import UPSTREAM, over_http

TOKEN = {"Authorization": "Bearer t0ken"}
PUBLIC = "--host 0.0.0.0 --mcp-token env:MCP"
BASIC = f"Basic {b64encode(b'ada:pass:word').decode()}"
STATUSES = {
    "": [
        ({"Host": "localhost", "Origin": "http://localhost:5173"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "other.test"}, 421),
        ({"Host": "localhost.other.test"}, 421),
        ({"Origin": "https://other.test"}, 403),
        ({"Origin": "http://localhost.other.test"}, 403),
        ({"Origin": "null"}, 403),
        *(({UPSTREAM: bad}, 400) for bad in ("", "Bearer", "Basic !", "Basic YQ==", "Digest a")),
    ],
    "--host 127.0.0.2": [({}, 200)],
    "--mcp-hosts mcp.test,one.test:81": [
        ({"Host": "mcp.test"}, 200),
        ({"Host": "mcp.test:8443"}, 200),
        ({"Host": "one.test:81"}, 200),
        ({"Host": "one.test:82"}, 421),
        ({}, 200),
    ],
    PUBLIC: [
        ({}, 401),
        ({"Authorization": "Bearer t0ke"}, 401),
        ({"Authorization": "bearer t0ken", "Host": "mcp.test"}, 200),
        (TOKEN | {"Origin": "http://localhost"}, 403),
        (TOKEN | {UPSTREAM: "Bearer t0ken"}, 400),
        (TOKEN | {UPSTREAM: "t0ken"}, 400),
    ],
    f"{PUBLIC} --mcp-hosts mcp.test": [(TOKEN, 421), (TOKEN | {"Host": "mcp.test"}, 200)],
}


@pytest.mark.parametrize("flags", STATUSES)
def test_who_is_answered(notes, flags):
    cases = STATUSES[flags]
    with over_http(*notes.words, *flags.split()) as server:
        assert [(headers, server.post(headers=headers).status_code) for headers, _ in cases] == cases
    assert len(notes.sent) == sum(status == 200 for _, status in cases)


def test_a_named_origin_can_use_it_from_a_browser(notes):
    origin = {"Origin": "https://app.test"}
    asked = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    with over_http(*notes.words, "--mcp-token", "env:MCP", "--mcp-origins", "https://app.test") as server:
        preflight = server.client.options(server.url, headers=origin | asked)
        call = server.post(headers=origin | TOKEN)
        stranger = server.client.options(server.url, headers=asked | {"Origin": "https://other.test"})
    for response in (preflight, call):
        assert response.status_code == 200
        assert response.headers["access-control-allow-origin"] == "https://app.test"
    assert preflight.headers["access-control-allow-headers"] == "authorization"
    assert "access-control-allow-origin" not in stranger.headers


@pytest.mark.parametrize(
    ("brought", "name", "value"),
    [
        ("Bearer mine", "authorization", "Bearer mine"),
        (BASIC, "authorization", BASIC),
        ("mine", "x-key", "mine"),
    ],
)
def test_a_callers_credential_replaces_the_servers_for_one_call(notes, brought, name, value):
    headers = TOKEN | {"Cookie": "session=t0ken"}
    flags = ["--mcp-token", "env:MCP", "--api-key", "env:API", "--api-key-header", "x-key"]
    with over_http(notes.file, *flags) as server:
        server.post(headers=headers | {UPSTREAM: brought})
        server.post(headers=headers)
    own, shared = (request.headers for request in notes.sent)
    assert (own[name], shared["x-key"]) == (value, "server-secret")
    assert "server-secret" not in str(own)
    assert "t0ken" not in str([own, shared])


def test_a_server_with_no_key_can_say_where_a_callers_key_goes(notes):
    with over_http(notes.file, "--api-key-param", "key") as server:
        server.post(headers={UPSTREAM: "mine"})
    assert [request.path for request in notes.sent] == ["/notes?key=mine"]
