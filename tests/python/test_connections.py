"""Names that resolve to private addresses. A proxy on loopback plays the public side."""

import asyncio
import os
import socket
from contextlib import ExitStack

import httpx2
import pytest
from loopback import SPEC, api

import toolspan

PUBLIC = "http://public.example.com"
NEVER_DIALLED = "192.0.2.1"


@pytest.fixture
def answers(monkeypatch):
    """What the next lookups give. After those, every name is loopback."""
    answers, real = [], socket.getaddrinfo

    def getaddrinfo(host, *arguments, **options):
        return real(answers.pop(0) if answers and host != "127.0.0.1" else "127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return answers


@pytest.fixture
def inner(answers):
    def answer(request):
        if request.path == "/openapi.json":
            return 200, SPEC | {"servers": [{"url": f"http://other.example.com:{server.server_port}"}]}
        return 200, {"agent": request.headers["user-agent"]}, {"ETag": '"7"', "Set-Cookie": "a=b"}

    with api(answer) as server:
        server.url = f"http://inner.example.com:{server.server_port}"
        yield server


@pytest.fixture(autouse=True)
def proxy(inner, monkeypatch):
    def answer(request):
        path = request.path.removeprefix(PUBLIC)
        if path == "/openapi.json":
            return 200, SPEC | {"servers": [{"url": server.named or inner.url}]}
        return (307, b"", {"location": f"{inner.url}/me"}) if path == "/me" else (200, "through the proxy")

    with api(answer) as server:
        server.named = None
        for variable in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(variable)
        monkeypatch.setenv("HTTP_PROXY", f"http://proxy.example.com:{server.server_port}")
        monkeypatch.setenv("NO_PROXY", "inner.example.com,other.example.com")
        yield server


class Host:
    """Loads and calls, in one of the ways that Python can."""

    def __init__(self, way, stack):
        self.is_async, self.stack = "async" in way, stack
        self.wait = stack.enter_context(asyncio.Runner()).run
        self.client = None
        if way == "own client":
            self.client = stack.enter_context(httpx2.Client())
        elif way == "own async client":
            self.client = httpx2.AsyncClient()
            stack.callback(lambda: self.wait(self.client.aclose()))

    def load(self, source, **options):
        options["client"] = self.client
        tools = (
            self.wait(toolspan.aload(source, **options))
            if self.is_async
            else toolspan.load(source, **options)
        )
        return self.stack.enter_context(tools)

    def call(self, tools, name="me", **options):
        return self.wait(tools.acall(name, **options)) if self.is_async else tools.call(name, **options)


@pytest.fixture(params=["sync", "async", "own client", "own async client"])
def host(request, proxy):
    with ExitStack() as stack:
        yield Host(request.param, stack)


def assert_stopped(result):
    assert result.outcome == "transport_error"
    assert "private address (127.0.0.1)" in result.text


def test_a_public_spec_cannot_name_one(host, inner):
    result = host.call(host.load(f"{PUBLIC}/openapi.json"), "add", approved=True)
    assert_stopped(result)
    assert "unknown" not in result.text
    assert inner.connections == []


def test_a_public_api_cannot_redirect_to_one(host, inner):
    assert_stopped(host.call(host.load(SPEC, base_url=PUBLIC)))
    assert inner.connections == []


def test_a_name_that_is_public_only_when_it_is_checked(host, inner, answers):
    tools = host.load(f"{PUBLIC}/openapi.json")
    answers.append(NEVER_DIALLED)
    assert_stopped(host.call(tools))
    assert (answers, inner.seen) == ([], [])


@pytest.mark.parametrize("host", ["sync", "async"], indirect=True)
def test_no_tls_handshake_is_begun_with_one(host, inner, proxy, answers):
    proxy.named = inner.url.replace("http:", "https:")
    tools = host.load(f"{PUBLIC}/openapi.json")
    answers.append(NEVER_DIALLED)
    assert_stopped(host.call(tools))


@pytest.mark.parametrize("host", ["own client", "own async client"], indirect=True)
def test_a_connection_that_is_already_open_is_not_used(host, inner):
    opening = host.client.get(f"{inner.url}/first")
    assert (host.wait(opening) if host.is_async else opening).is_success
    assert_stopped(host.call(host.load(SPEC, base_url=PUBLIC)))
    assert [request.path for request in inner.seen] == ["/first"]


def test_the_program_may_name_one(host, inner):
    assert host.call(host.load(SPEC, base_url=inner.url)).ok
    assert host.call(host.load(f"{PUBLIC}/openapi.json", allowed_origins=[inner.url])).ok


def test_an_intranets_spec_may_name_another(host, inner):
    # The second time, the spec comes on a connection that was kept alive.
    for _ in range(2):
        assert host.call(host.load(f"{inner.url}/openapi.json")).ok


def test_the_proxy_itself_may_be_private(host, proxy):
    proxy.named = "http://api.example.com"
    assert host.call(host.load(f"{PUBLIC}/openapi.json")).data == "through the proxy"


def test_the_headers_of_an_answer(host, inner):
    headers = host.call(host.load(SPEC, base_url=inner.url)).headers
    assert headers["etag"] == '"7"'
    assert "set-cookie" not in headers


def test_our_user_agent_gives_way_to_any_other(host, inner):
    def agent(**options):
        return host.call(host.load(SPEC, base_url=inner.url, **options)).data["agent"]

    assert agent().startswith("toolspan/")
    assert agent(headers={"User-Agent": "shop/1"}) == "shop/1"
    if host.client:
        host.client.headers["user-agent"] = "mine/2"
        assert agent() == "mine/2"
