"""The follower is native code on a thread, which must not get in Python's way."""

import asyncio
import signal
import subprocess
import sys
import threading

import pytest
from control_plane import PATIENCE, eventually
from resources import agent, spec, tool

from toolspan.kubernetes import aload_agent

pytestmark = pytest.mark.usefixtures("operator")


def python(code):
    code = f"from toolspan.kubernetes import load_agent\n{code}"
    return subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def is_following():
    return "toolspan" in [thread.name for thread in threading.enumerate()]


def test_ctrl_c_ends_the_wait(space):
    with python(f"""
import threading
threading.Timer(0.5, print, ["other threads run"], {{"flush": True}}).start()
load_agent("{space.name}/absent", wait=3600)
""") as process:
        assert process.stdout.readline() == "other threads run\n"
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=PATIENCE)[1].endswith("KeyboardInterrupt\n")


def test_a_cancelled_wait_leaves_no_thread(space):
    async def cancel():
        loading = asyncio.create_task(aload_agent(f"{space.name}/absent", wait=3600))
        while not is_following():
            await asyncio.sleep(0.01)
        loading.cancel()
        with pytest.raises(asyncio.CancelledError):
            await loading

    asyncio.run(cancel())
    eventually(lambda: not is_following())


def test_a_program_may_end_without_closing(space, api):
    space.apply(tool("pets", api.url, value=spec("a")), agent("bot", "pets"))
    space.settled("pets")
    with python(f"""
import os, sys, threading, warnings
warnings.simplefilter("ignore", DeprecationWarning)
kept = [load_agent("{space.name}/bot") for _ in range(4)]
threading.Thread(target=lambda: load_agent("{space.name}/absent", wait=3600), daemon=True).start()
for uses in [False, True] * 5:
    if os.fork() == 0:
        sys.exit(uses and len(kept[0]) != 1)
    assert os.wait()[1] == 0
""") as process:
        assert (*process.communicate(timeout=PATIENCE), process.returncode) == ("", "", 0)


def test_an_unused_credential_is_warned_of(space, caplog):
    async def load():
        async with await aload_agent(f"{space.name}/bot", auth={"pets": {"token": "right-token"}}):
            return [(record.name, record.message) for record in caplog.records]

    space.apply(agent("bot"))
    warning = f"`pets` in `auth` is not among the AgentTools of agents/{space.name}/bot, so it is unused"
    assert asyncio.run(load()) == [("toolspan.kubernetes", warning)]
    assert not is_following()
