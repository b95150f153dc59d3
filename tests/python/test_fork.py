"""A child process neither uses nor disturbs what its parent has open."""

import asyncio
import gc
import multiprocessing
import os
import socket
import ssl
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest
import trustme
from control import get
from loopback import SPEC, api, who_asks

import toolspan

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]
USERS = ["ann", "bob", "cy", "di"]
PATIENCE = 60
# The parent's connection must outlast the children, however slow the machine is.
LASTING = httpx2.Limits(keepalive_expiry=None)


@pytest.fixture(autouse=True)
def lasting_connections(monkeypatch):
    monkeypatch.setattr("toolspan._clients._LIMITS", LASTING)


def in_children(work, *arguments):
    """What `work` gives for each argument, each in a process of its own, all at once."""
    forking = multiprocessing.get_context("fork")
    pipes = [forking.Pipe(duplex=False) for _ in arguments]
    children = [
        forking.Process(target=lambda end, given: end.send(work(given)), args=(pipe[1], argument))
        for pipe, argument in zip(pipes, arguments, strict=True)
    ]
    for child, (_, end) in zip(children, pipes, strict=True):
        child.start()
        end.close()
    try:
        assert all(answer.poll(PATIENCE) for answer, _ in pipes), "a child hangs"
        return [answer.recv() for answer, _ in pipes]
    finally:
        for child in children:
            child.kill()
            child.join()


def as_user(user):
    return {"auth": {"token": f"token-of-{user}"}}


def assert_apart(answers, parents_connection):
    """Each user's answers are their own, and came on one connection that nobody else used."""
    assert [{each["user"] for each in own} for own in answers] == [{user} for user in USERS]
    connections = [number for own in answers for number in {each["connection"] for each in own}]
    assert len({*connections, parents_connection}) == len(connections) + 1 == len(USERS) + 1


class Wrapping(httpx2.BaseTransport):
    def __init__(self, inner):
        self.inner = inner

    def handle_request(self, request):
        return self.inner.handle_request(request)

    def close(self):
        self.inner.close()


@pytest.fixture(params=["http", "https"])
def served(request, tmp_path):
    """The API, and the file of the authority that vouches for it."""
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with api(tls=tls if request.param == "https" else None) as server:
        yield server, tmp_path / "ca.pem"


def test_children_open_their_own_connections_and_close_only_those(served):
    server, authority = served
    with toolspan.load(SPEC, base_url=server.url, verify_ssl=authority, retries=0) as tools:
        first = tools.call("me").data["connection"]

        def work(user):
            with tools:
                answers = [tools.call("me", **as_user(user)).data for _ in range(10)]
            gc.collect()
            return answers

        assert_apart(in_children(work, *USERS), first)
        assert tools.call("me").data["connection"] == first


@pytest.mark.parametrize("is_given", [False, True], ids=["our client", "the caller's client"])
def test_a_fork_inside_an_event_loop(served, is_given):
    server, authority = served

    async def parent():
        async with httpx2.AsyncClient(
            limits=LASTING, verify=ssl.create_default_context(cafile=authority)
        ) as client:
            options = {"client": client} if is_given else {"verify_ssl": authority}
            tools = toolspan.load(SPEC, base_url=server.url, retries=0, **options)
            first = (await tools.acall("me")).data["connection"]

            async def child(user):
                async with tools:
                    answers = [(await tools.acall("me", **as_user(user))).data for _ in range(10)]
                gc.collect()
                return answers

            assert_apart(in_children(lambda user: asyncio.run(child(user)), *USERS), first)
            assert (await tools.acall("me")).data["connection"] == first

    asyncio.run(parent())


@pytest.mark.parametrize("wrap", [lambda transport: transport, Wrapping], ids=["plain", "wrapped"])
@pytest.mark.parametrize("opener", ["toolspan", "the caller"])
def test_the_callers_client_gets_new_connections(wrap, opener):
    with api() as server, httpx2.Client(transport=wrap(httpx2.HTTPTransport(limits=LASTING))) as client:
        tools = toolspan.load(SPEC, base_url=server.url, client=client, retries=0)
        first = tools.call("me").data if opener == "toolspan" else client.get(server.url).json()
        answers = in_children(
            lambda user: [tools.call("me", **as_user(user)).data for _ in range(10)], *USERS
        )
        assert_apart(answers, first["connection"])
        assert tools.call("me").data["connection"] == first["connection"]


def test_a_transport_that_hides_its_connections_is_refused_once_the_parent_has_used_it():
    def outcome(_):
        try:
            return tools.call("me").outcome
        except toolspan.ToolspanError as error:
            return str(error)

    with api() as server, httpx2.HTTPTransport() as hidden:

        class Hiding(httpx2.BaseTransport):
            def handle_request(self, request):
                return hidden.handle_request(request)

        tools = toolspan.load(SPEC, base_url=server.url, client=httpx2.Client(transport=Hiding()))
        assert in_children(outcome, None) == ["ok"]
        assert tools.call("me").ok
        assert "before this process was forked" in in_children(outcome, None)[0]


def test_a_child_does_not_wait_for_a_token_that_a_thread_of_its_parent_is_fetching():
    asked, may_answer = threading.Event(), threading.Event()

    def answer(request):
        if request.path != "/token":
            return who_asks(request)
        if not asked.is_set():
            asked.set()
            may_answer.wait(PATIENCE)
        return 200, {"access_token": "token-of-app"}

    with api(answer) as server, ThreadPoolExecutor() as threads:
        auth = {"client_id": "app", "client_secret": "app-secret", "token_url": f"{server.url}/token"}
        with toolspan.load(SPEC, base_url=server.url, auth=auth, timeout=PATIENCE) as tools:
            waiting = threads.submit(tools.call, "me")
            assert asked.wait(PATIENCE)
            assert in_children(lambda _: tools.call("me").data["user"], None) == ["app"]
            may_answer.set()
            assert waiting.result().ok


def test_a_child_inherits_no_lock_from_threads_at_work():
    """Definitions and the search index are built on first use, under locks and without the GIL."""
    schema = {"type": "object", "properties": {f"field{n}": {"type": "string"} for n in range(30)}}
    post = {"post": {"requestBody": {"content": {"application/json": {"schema": schema}}}}}
    large = SPEC | {"paths": {f"/things{n}": post for n in range(100)}}
    done = threading.Event()

    def use(tools):
        return len(tools.definitions("mcp")) + len(tools.search("things7", limit=1))

    def keep_busy():
        while not done.is_set():
            newest[0] = toolspan.load(large)
            use(newest[0])
            catalog.set_agent("desk")

    newest, catalog = [toolspan.load(large)], toolspan.Catalog()
    with ThreadPoolExecutor() as threads:
        busy = threads.submit(keep_busy)
        try:
            for _ in range(10):
                assert in_children(lambda _: catalog.set_agent("child") or use(newest[0]), None) == [101]
        finally:
            done.set()
        busy.result()


def test_gunicorn_with_preload():
    together = threading.Barrier(len(USERS), timeout=PATIENCE)

    def answer(request):
        if request.path == "/openapi.json":
            return 200, SPEC
        # No answer is given until every worker has a request under way.
        together.wait()
        return who_asks(request)

    with api(answer) as server, socket.create_server(("127.0.0.1", 0)) as listener:
        flags = ["--preload", f"--workers={len(USERS)}", f"--bind=fd://{listener.fileno()}"]
        with subprocess.Popen(
            [sys.executable, "-m", "gunicorn", *flags, "preloaded_app:app"],
            cwd=Path(__file__).parent,
            env=os.environ | {"API": server.url},
            pass_fds=[listener.fileno()],
        ) as gunicorn:
            try:
                url, users = f"http://127.0.0.1:{listener.getsockname()[1]}", USERS * 10
                with ThreadPoolExecutor(len(USERS)) as threads:
                    answers = list(threads.map(lambda user: get(f"{url}/?{user}"), users))
            finally:
                gunicorn.terminate()
    assert [each["user"] for each in answers] == users
    pairs = {(each["worker"], each["connection"]) for each in answers}
    assert len({worker for worker, _ in pairs}) == len(USERS)
    assert len({connection for _, connection in pairs} - {server.seen[0].connection}) == len(pairs)
