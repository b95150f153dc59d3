"""The three grants, against Authlib."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor

import pytest
from control import FAULTS, get
from demo import serving

import toolspan

CLIENT = {
    "type": "oauth2",
    "client_id": "client_secret_basic",
    "client_secret": "client+secret/%41:é",
    "scopes": ["read"],
}


@pytest.fixture(scope="module")
def server():
    with serving(FAULTS / "authorization.py") as url:
        yield url


@pytest.fixture
def load(server, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return lambda **options: toolspan.load(f"{server}/openapi.json", **options)


@pytest.mark.parametrize("client_id", ["client_secret_basic", "client_secret_post"])
def test_client_credentials(load, client_id):
    with load(auth=CLIENT | {"client_id": client_id, "params": {"audience": "shop"}}) as tools:
        first, second = tools.call("me").data, tools.call("me").data
    assert first == second == {"serial": first["serial"], "user": None, "scope": "read", "audience": "shop"}


def test_password_for_each_user(load, caplog):
    caplog.set_level(logging.DEBUG)
    with load() as tools:
        logins = [("ann", "ann's secret&more"), ("bob", "bob's secret"), ("ann", "bob's secret")]
        ann, bob, neither = (
            tools.call("me", auth=CLIENT | {"username": name, "password": password})
            for name, password in logins
        )
    assert (ann.data["user"], bob.data["user"], neither.outcome) == ("ann", "bob", "http_error")
    assert "password=***" in caplog.text
    assert "s+secret" not in caplog.text


def test_refresh_tokens_rotate_and_outlive_the_process(server, load):
    stored = [get(f"{server}/sign-in")["refresh_token"]]

    async def store(token, context):
        stored.append(token)

    for _ in range(2):
        with load(auth=CLIENT | {"refresh_token": stored[-1]}, on_refresh_token=store) as tools:
            for _ in range(2):
                assert tools.call("me").data["user"] == "ann"
                get(f"{server}/expire")
    assert len(set(stored)) == 5
    with load(auth=CLIENT | {"refresh_token": stored[0]}) as tools:
        assert "invalid_grant" in tools.call("me").text


def test_a_hundred_tasks_and_then_threads_make_one_token_request_each(server, load):
    async def tasks():
        return await asyncio.gather(*(tools.acall("me") for _ in range(100)))

    before = get(f"{server}/expire")["issued"]
    with load(auth=CLIENT) as tools, ThreadPoolExecutor(100) as pool:
        assert {result.data["serial"] for result in asyncio.run(tasks())} == {before}
        get(f"{server}/expire")
        assert {result.data["serial"] for result in pool.map(tools.call, ["me"] * 100)} == {before + 1}
    assert get(f"{server}/expire")["issued"] == before + 2


def test_a_cancelled_task_hands_the_token_request_on(load):
    async def run():
        first, second = asyncio.create_task(tools.acall("me")), asyncio.create_task(tools.acall("me"))
        await asyncio.sleep(0)
        first.cancel()
        return await asyncio.wait_for(second, 10)

    with load(auth=CLIENT) as tools:
        assert asyncio.run(run()).ok
