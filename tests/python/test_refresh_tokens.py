"""A refresh token that works only once is never lost: against Authlib, and with real processes."""

import asyncio
import json
import multiprocessing
import os
import signal
import stat
import subprocess
import sys
import threading
from contextvars import ContextVar
from pathlib import Path

import httpx2
import pytest
from control import FAULTS, get
from demo import serving
from loopback import SPEC, api
from mcp import Client, StdioServerParameters
from program import TOOLSPAN

import toolspan
from toolspan import _file_steps

CLIENT = {"client_id": "client_secret_basic", "client_secret": "client+secret/%41:é"}
PATIENCE = 60
on_unix = pytest.mark.skipif(not hasattr(os, "fork"), reason="it needs fork and signals")


class Server:
    def __init__(self, url):
        self.url, self.spec = url, f"{url}/openapi.json"

    def __call__(self, path):
        return get(f"{self.url}/{path}")

    def sign_in(self, user="ann"):
        return self(f"sign-in?user={user}")["refresh_token"]

    def auth(self, refresh_token):
        return CLIENT | {"refresh_token": refresh_token}


@pytest.fixture(scope="module")
def running():
    with serving(FAULTS / "authorization.py") as url:
        yield Server(url)


@pytest.fixture
def server(running, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("CLIENT_SECRET", CLIENT["client_secret"])
    yield running
    running("release")
    assert running("counts")["reuses"] == 0


def run(*words, **options):
    return subprocess.run([TOOLSPAN, *words], capture_output=True, text=True, timeout=PATIENCE, **options)


def flags(reference):
    return [
        "--client-id",
        CLIENT["client_id"],
        "--client-secret",
        "env:CLIENT_SECRET",
        "--refresh-token",
        reference,
    ]


def stored(kind, token, folder):
    if kind == "keyring":
        run("secret", "set", "rt", input=token, check=True)
        return "keyring:rt"
    (folder / "rt").write_text(f"{token}\n")
    return f"file:{folder / 'rt'}"


def new_catalog(server, folder, reference, **options):
    catalog = toolspan.Catalog(folder / "toolspan.json", **options)
    credential = server.auth(reference) | {"client_secret": "env:CLIENT_SECRET"}
    catalog.add_provider("shop", server.spec, credential=credential)
    return catalog


@pytest.fixture(params=["keyring", "file"])
def catalog(request, server, tmp_path):
    with new_catalog(server, tmp_path, stored(request.param, server.sign_in(), tmp_path)) as catalog:
        yield catalog


def names_in(folder):
    return sorted(entry.name for entry in folder.iterdir())


def works_after_a_restart(folder):
    with toolspan.Catalog(folder / "toolspan.json") as restarted:
        return restarted.toolset().call("me").ok


# The command


@pytest.mark.parametrize("kind", ["keyring", "file"])
def test_the_command_stores_a_rotated_token_where_it_found_the_old_one(server, kind, tmp_path):
    reference = stored(kind, server.sign_in(), tmp_path)
    for _ in range(2):
        called = run("call", server.spec, "me", *flags(reference))
        assert (called.returncode, called.stderr) == (0, "")
    assert server("counts")["refreshes"] == 2


def test_a_flag_of_a_catalogs_command_names_a_file_from_the_working_folder(server, tmp_path):
    (tmp_path / "project").mkdir()
    new_catalog(server, tmp_path / "project", "env:UNUSED").close()
    stored("file", server.sign_in(), tmp_path)
    for _ in range(2):
        assert run("call", "project/toolspan.json", "me", *flags("file:rt"), cwd=tmp_path).returncode == 0
    assert names_in(tmp_path / "project") == ["toolspan.json"]


@pytest.mark.parametrize("reference", ["env:RT", "file:-"])
def test_a_token_that_has_nowhere_to_go_is_warned_of(server, reference, tmp_path):
    token = server.sign_in()
    called = run(
        "call",
        server.spec,
        "me",
        *flags(reference),
        env=os.environ | {"RT": token},
        input=token,
        cwd=tmp_path,
    )
    assert json.loads(called.stdout)["user"] == "ann"
    assert called.stderr.startswith("Warning: The OAuth server has replaced the refresh token")
    assert "keyring:NAME or file:PATH" in called.stderr
    assert max(map(len, called.stderr.split())) < 20
    assert names_in(tmp_path) == []


def sources(server, folder):
    """Each kind of source, with a version that has a second tool."""
    spec = server("openapi.json") | {"servers": [{"url": server.url}]}
    more = spec | {"paths": spec["paths"] | {"/counts": {"get": {"operationId": "counts"}}}}

    def manifest(document):
        api = {"url": server.url, "openApiSchema": {"value": document}}
        head = {"apiVersion": "agent.flokoa.ai/v1alpha1", "kind": "AgentTool", "metadata": {"name": "shop"}}
        return head | {"spec": {"type": "openapi", "description": "The shop", "openApi": api}}

    def catalog(document):
        with toolspan.Catalog(folder / f"{len(document['paths'])}.json") as made:
            made.add_provider("shop", document, base_url=server.url)
        return json.loads((folder / f"{len(document['paths'])}.json").read_text())

    return {
        "spec": (spec, more),
        "manifest": (manifest(spec), manifest(more)),
        "catalog": (catalog(spec), catalog(more)),
    }


@pytest.mark.parametrize("kind", ["spec", "manifest", "catalog"])
def test_a_reload_and_a_cancel_under_serve(server, kind, tmp_path):
    first, second = sources(server, tmp_path)[kind]
    path = tmp_path / "served.json"
    path.write_text(json.dumps(first))
    words = ["serve", str(path), *flags("env:RT")]
    served = StdioServerParameters(command=TOOLSPAN, args=words, env=os.environ | {"RT": server.sign_in()})

    async def use():
        async with Client(served, mode="legacy") as client, asyncio.timeout(PATIENCE):
            server("hold")
            await cancel_while_held(server, client.call_tool("me"))
            await client.list_tools()
            server("release")
            assert not (await client.call_tool("me")).is_error
            path.write_text(json.dumps(second))
            while len((await client.list_tools()).tools) < 2:
                await asyncio.sleep(0.1)
            server("expire")
            assert not (await client.call_tool("me")).is_error

    asyncio.run(use())
    assert server("counts")["refreshes"] == 2


# Cancelling


async def cancel_while_held(server, call):
    task = asyncio.ensure_future(call)
    assert (await asyncio.to_thread(server, "held"))["is_held"]
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task


@pytest.mark.parametrize("make_client", [lambda **_: None, httpx2.Client, httpx2.AsyncClient])
def test_a_cancelled_task_leaves_the_refresh_running_and_sends_nothing_more(server, make_client):
    taken, paths = [], []

    def note(request):
        paths.append(request.url.path)
        return asyncio.sleep(0) if make_client is httpx2.AsyncClient else None

    async def take(token, context):
        await asyncio.sleep(0)
        taken.append((token, context, asyncio.get_running_loop()))

    async def use():
        client = make_client(event_hooks={"request": [note]})
        options = {"auth": server.auth(server.sign_in()), "on_refresh_token": take, "client": client}
        async with await toolspan.aload(server.spec, **options) as tools:
            server("hold")
            await cancel_while_held(server, tools.acall("me", context={"user": "ann"}))
            server("release")
        assert [each[1:] for each in taken] == [({"user": "ann"}, asyncio.get_running_loop())]
        assert "/me" not in paths
        assert (await tools.acall("me")).ok
        await tools.aclose()
        if client:
            await client.aclose() if make_client is httpx2.AsyncClient else client.close()

    asyncio.run(use())
    assert server("counts")["refreshes"] == 1


def test_a_turn_that_is_cancelled(server, catalog, tmp_path):
    response = {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "me", "input": {}}]}
    server("hold")
    asyncio.run(cancel_while_held(server, catalog.toolset().arespond(response)))
    server("release")
    assert works_after_a_restart(tmp_path)


def test_a_refresh_outlasts_its_toolset_and_its_loop(server):
    taken, is_taken = [], threading.Event()

    async def take(token, _context):
        taken.append(token)
        is_taken.set()

    async def use():
        with toolspan.load(server.spec, auth=server.auth(server.sign_in()), on_refresh_token=take) as tools:
            server("hold")
            await cancel_while_held(server, tools.acall("me"))

    asyncio.run(use())
    server("release")
    assert is_taken.wait(PATIENCE)
    with toolspan.load(server.spec, auth=server.auth(taken[0]), on_refresh_token=take) as tools:
        assert tools.call("me").ok


def test_a_loop_does_not_end_in_the_middle_of_a_callback(server):
    taken = []

    async def use():
        has_begun = asyncio.Event()

        async def take(token, _context):
            has_begun.set()
            await asyncio.sleep(0.1)
            taken.append(asyncio.get_running_loop())

        tools = toolspan.load(server.spec, auth=server.auth(server.sign_in()), on_refresh_token=take)
        call = asyncio.create_task(tools.acall("me"))
        await has_begun.wait()
        return tools, call.get_loop()

    tools, loop = asyncio.run(use())
    tools.close()
    assert taken == [loop]


def test_a_program_that_cancels_all_its_tasks_keeps_a_refresh_on_its_own_client(server):
    taken = []

    async def use():
        options = {
            "auth": server.auth(server.sign_in()),
            "on_refresh_token": lambda *given: taken.append(given),
        }
        async with (
            httpx2.AsyncClient() as client,
            await toolspan.aload(server.spec, client=client, **options) as tools,
        ):
            server("hold")
            call = asyncio.create_task(tools.acall("me"))
            await asyncio.to_thread(server, "held")
            for task in asyncio.all_tasks() - {asyncio.current_task()}:
                task.cancel()
            await asyncio.wait([call])
            server("release")

    asyncio.run(use())
    assert len(taken) == 1


def test_a_callback_runs_on_the_thread_of_its_call_and_again_if_that_is_interrupted(server):
    threads = []

    def take(_token, _context):
        threads.append(threading.current_thread())
        if len(threads) == 1:
            raise KeyboardInterrupt

    tools = toolspan.load(server.spec, auth=server.auth(server.sign_in()), on_refresh_token=take)
    with pytest.raises(KeyboardInterrupt), tools:
        tools.call("me")
    assert [thread is threading.current_thread() for thread in threads] == [True, False]


@on_unix
def test_a_process_that_is_interrupted_finishes_its_refresh_before_it_ends(server, catalog, tmp_path):
    program = """if True:
        import sys, toolspan
        try:
            toolspan.Catalog(sys.argv[1]).toolset().call("me")
        except KeyboardInterrupt:
            print("interrupted", flush=True)
    """
    server("hold")
    with subprocess.Popen(
        [sys.executable, "-c", program, tmp_path / "toolspan.json"], stdout=subprocess.PIPE
    ) as process:
        server("held")
        process.send_signal(signal.SIGINT)
        assert process.stdout.readline() == b"interrupted\n"
        server("release")
    assert works_after_a_restart(tmp_path)


@on_unix
@pytest.mark.parametrize("command", ["call", "serve"])
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_command_that_is_told_to_end_stores_its_token_first(server, command, name, tmp_path):
    number = signal.Signals[name]
    if signal.getsignal(number) == signal.SIG_IGN:
        pytest.skip("the command would inherit that it is ignored")
    reference = stored("file", server.sign_in(), tmp_path)
    client = {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    messages = [
        {"id": 1, "method": "initialize", "params": client},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "me"}},
    ]
    words = [command, server.spec, *["me"] * (command == "call"), *flags(reference)]
    server("hold")
    with subprocess.Popen(
        [TOOLSPAN, *words], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True
    ) as process:
        print(
            *(json.dumps({"jsonrpc": "2.0"} | each) for each in messages),
            sep="\n",
            file=process.stdin,
            flush=True,
        )
        server("held")
        process.send_signal(number)
        server("release")
        assert process.wait(PATIENCE) == -number
    assert run("call", server.spec, "me", *flags(reference)).returncode == 0


# Closing


def release_soon(server):
    threading.Timer(0.2, server, ["release"]).start()


def test_closing_waits_for_the_refresh_of_another_thread(server):
    taken = []
    tools = toolspan.load(
        server.spec, auth=server.auth(server.sign_in()), on_refresh_token=lambda *given: taken.append(given)
    )
    server("hold")
    call = threading.Thread(target=tools.call, args=["me"])
    call.start()
    server("held")
    release_soon(server)
    tools.close()
    assert len(taken) == 1
    call.join()
    tools.close()


def test_closing_waits_for_a_task_that_has_not_yet_noticed_its_cancellation(server):
    taken = []

    async def use():
        options = {
            "auth": server.auth(server.sign_in()),
            "on_refresh_token": lambda *given: taken.append(given),
        }
        async with await toolspan.aload(server.spec, **options) as tools:
            server("hold")
            call = asyncio.create_task(tools.acall("me"))
            await asyncio.to_thread(server, "held")
            release_soon(server)
            call.cancel()
        assert len(taken) == 1

    asyncio.run(use())


@on_unix
def test_a_signals_handler_may_close_the_toolset_in_the_midst_of_a_refresh(server):
    program = """if True:
        import json, os, signal, sys, toolspan
        take = lambda token, _: print(token, flush=True)
        tools = toolspan.load(sys.argv[1], auth=json.loads(sys.argv[2]), on_refresh_token=take)
        signal.signal(signal.SIGTERM, lambda *_: (tools.close(), os._exit(0)))
        tools.call("me")
    """
    words = [sys.executable, "-c", program, server.spec, json.dumps(server.auth(server.sign_in()))]
    server("hold")
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        server("held")
        process.terminate()
        release_soon(server)
        (token,) = process.communicate(timeout=PATIENCE)[0].split()
    with toolspan.load(server.spec, auth=server.auth(token), on_refresh_token=print) as tools:
        assert tools.call("me").ok


def test_a_callback_may_close_its_toolset(server):
    auth = server.auth(server.sign_in())
    with toolspan.load(server.spec, auth=auth, on_refresh_token=lambda *_: tools.close()) as tools:
        assert tools.call("me").ok


def test_closing_does_not_wait_for_a_loop_that_has_paused(server):
    loop, offers = asyncio.new_event_loop(), []
    has_begun, may_end = loop.create_future(), loop.create_future()

    async def take(token, _context):
        offers.append(token)
        if len(offers) == 1:
            has_begun.set_result(None)
            await may_end

    tools = toolspan.load(server.spec, auth=server.auth(server.sign_in()), on_refresh_token=take)
    call = loop.create_task(tools.acall("me"))
    loop.run_until_complete(has_begun)
    call.cancel()
    tools.close()
    assert offers == [offers[0]] * 2
    may_end.set_result(None)
    loop.run_until_complete(asyncio.wait(asyncio.all_tasks(loop)))
    loop.close()


@pytest.mark.parametrize("close", [toolspan.Toolset.close, lambda tools: asyncio.run(tools.aclose())])
def test_a_token_is_offered_again_with_the_variables_of_its_call(server, close):
    user, users = ContextVar("user"), []

    def take(_token, _context):
        users.append(user.get())
        if len(users) == 1:
            fail()

    tools = toolspan.load(server.spec, auth=server.auth(server.sign_in()), on_refresh_token=take)
    user.set("ann")
    with pytest.warns(RuntimeWarning, match="failed to take"):
        tools.call("me")
    user.set("bob")
    close(tools)
    assert users == ["ann", "ann"]


# Storing


def test_a_file_that_holds_more_than_a_token_is_left_alone(tmp_path):
    (tmp_path / "notes").write_text("buy milk")
    with (
        api(lambda _: (200, {"access_token": "access", "refresh_token": "new"})) as other,
        toolspan.Catalog() as catalog,
    ):
        auth = {"refresh_token": f"file:{tmp_path / 'notes'}", "token_url": f"{other.url}/token"}
        catalog.add_provider("notes", SPEC, base_url=other.url, credential=auth)
        with pytest.warns(RuntimeWarning, match="more than one word"):
            assert catalog.execute("me").ok
        assert (tmp_path / "notes").read_text() == "buy milk"
        (tmp_path / "notes").write_text("signed-in-again")


@pytest.mark.parametrize("padded", ["{} \n", " {}", "{}\n  \n"])
def test_spaces_around_a_token_are_no_part_of_it(server, padded, tmp_path):
    (tmp_path / "rt").write_text(padded.format(server.sign_in()))
    with new_catalog(server, tmp_path, "file:rt") as catalog:
        assert catalog.toolset().call("me").ok
    assert works_after_a_restart(tmp_path)


def fail(*_):
    raise OSError(28, "No space left on device")


@pytest.mark.parametrize("then", ["a call", "closing", "waiting"])
def test_a_token_is_stored_again_until_that_works(server, catalog, then, tmp_path, monkeypatch):
    has_written, write = threading.Event(), _file_steps._write
    monkeypatch.setattr(_file_steps, "_write", fail)
    for _ in range(3):
        with pytest.warns(RuntimeWarning, match="could not be stored.*No space left"):
            assert catalog.toolset().call("me").ok
        server("expire")

    def note(path, permissions, content):
        write(path, permissions, content)
        if len(content) > 40:
            has_written.set()

    monkeypatch.setattr(_file_steps, "_write", note)
    if then == "a call":
        catalog.toolset().call("me")
    elif then == "closing":
        catalog.close()
    assert has_written.wait(PATIENCE if then == "waiting" else 0)
    assert works_after_a_restart(tmp_path)


def test_a_token_is_offered_once_more_as_the_process_ends(server):
    program = """if True:
        import json, sys, toolspan
        offers = []
        def take(token, context):
            offers.append(token)
            print(token) if len(offers) > 1 else 1 / 0
        toolspan.load(sys.argv[1], auth=json.loads(sys.argv[2]), on_refresh_token=take).call("me")
    """
    auth = json.dumps(server.auth(server.sign_in()))
    token = subprocess.run(
        [sys.executable, "-c", program, server.spec, auth], capture_output=True, text=True
    ).stdout
    with toolspan.load(server.spec, auth=server.auth(token.strip()), on_refresh_token=print) as tools:
        assert tools.call("me").ok


@on_unix
def test_a_file_keeps_its_link_its_mode_and_its_line_break(server, tmp_path):
    real, first = tmp_path / "rt", server.sign_in()
    stored("file", first, tmp_path)
    real.chmod(0o640)
    (tmp_path / "link").symlink_to("rt")
    with new_catalog(server, tmp_path, "file:link") as catalog:
        assert catalog.toolset().call("me").ok
    assert (real.read_text().endswith("\n"), first in real.read_text()) == (True, False)
    assert (stat.S_IMODE(real.stat().st_mode), (tmp_path / "link").is_symlink()) == (0o640, True)
    assert names_in(tmp_path) == ["link", "rt", "toolspan.json"]


def test_a_file_that_cannot_be_replaced_is_written_in_place(server, tmp_path, monkeypatch):
    (tmp_path / "rt").write_text(server.sign_in() + "\n" * 99)
    with new_catalog(server, tmp_path, "file:rt") as catalog:
        monkeypatch.setattr(Path, "replace", fail)
        assert catalog.toolset().call("me").ok
    assert works_after_a_restart(tmp_path)


def test_an_edit_of_the_credential_keeps_a_token_that_is_only_in_memory(server, tmp_path, monkeypatch):
    monkeypatch.setenv("RT", server.sign_in())
    with new_catalog(server, tmp_path, "env:RT") as catalog:
        with pytest.warns(RuntimeWarning, match="from env:RT"):
            assert catalog.toolset().call("me").ok
        catalog.set_credential("shop", catalog.credentials()[0]["credential"] | {"scopes": ["read"]})
        assert catalog.toolset().call("me").ok
    assert server("counts")["refreshes"] == 2


# Several processes


@on_unix
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_forked_workers_take_turns(server, catalog):
    tools, forking = catalog.toolset(), multiprocessing.get_context("fork")
    assert tools.call("me").ok
    server("expire")
    together = forking.Barrier(4)

    def work():
        for _ in range(5):
            together.wait(PATIENCE)
            assert tools.call("me").ok

    workers = [forking.Process(target=work) for _ in range(4)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join(PATIENCE)
    assert [worker.exitcode for worker in workers] == [0] * 4
    assert tools.call("me").ok


def test_anothers_rotation_costs_no_refresh_but_a_new_sign_in_counts_at_once(server, tmp_path):
    reference = stored("file", server.sign_in(), tmp_path)
    with (
        new_catalog(server, tmp_path, reference) as one,
        toolspan.Catalog(tmp_path / "toolspan.json") as other,
    ):
        for _ in range(3):
            assert [each.toolset().call("me").data["user"] for each in (one, other)] == ["ann", "ann"]
        assert server("counts") == {"refreshes": 2, "reuses": 0}
        stored("file", server.sign_in("bob"), tmp_path)
        assert [each.toolset().call("me").data["user"] for each in (one, other)] == ["bob", "bob"]


def test_a_resolvers_store_is_read_afresh_too(server, tmp_path):
    store = {"secret:rt": server.sign_in()}
    options = {"resolver": store.get, "on_refresh_token": lambda token, _: store.update({"secret:rt": token})}

    async def both():
        return await asyncio.gather(one.toolset().acall("me"), other.toolset().acall("me"))

    with (
        new_catalog(server, tmp_path, "secret:rt", **options) as one,
        toolspan.Catalog(tmp_path / "toolspan.json", **options) as other,
    ):
        assert all(result.ok for result in asyncio.run(both()))


def test_the_users_of_a_resolver_do_not_queue_behind_each_other(server, tmp_path):
    user, store = ContextVar("user"), {name: server.sign_in(name) for name in ("ann", "bob")}
    both_have_refreshed = asyncio.Barrier(2)

    async def take(token, _context):
        await both_have_refreshed.wait()
        store[user.get()] = token

    async def call_as(name):
        user.set(name)
        return (await catalog.aexecute("me")).data["user"]

    async def both():
        return await asyncio.wait_for(asyncio.gather(call_as("ann"), call_as("bob")), 20)

    def resolve(reference):
        return store[user.get()] if reference == "secret:rt" else None

    with new_catalog(server, tmp_path, "secret:rt", resolver=resolve, on_refresh_token=take) as catalog:
        assert asyncio.run(both()) == ["ann", "bob"]
