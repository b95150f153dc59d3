"""Makes the calls that run.py plans, from threads or from tasks."""

import asyncio
import json
import resource
import sys
from concurrent.futures import ThreadPoolExecutor

import toolspan

plan = json.load(sys.stdin)
tools = toolspan.load(plan["spec"], auth={"token": "key-of-nobody"}, require_approval="none")


def keywords(call: dict) -> dict:
    user = call["arguments"]["user"]
    oauth = {"client_id": user, "client_secret": f"secret-of-{user}", "token_url": plan["token_url"]}
    auth = oauth if call["uses_oauth"] else {"token": f"key-of-{user}"}
    return {"name": call["tool"], "arguments": call["arguments"], "auth": auth}


def record(results: list[toolspan.Result]) -> None:
    ends = []
    for result in results:
        user = result.data["user"] if result.ok else None
        ends.append({"ok": result.ok, "unsure": "outcome is unknown" in result.text, "user": user})
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(json.dumps({"ends": ends, "memory": peak if sys.platform == "darwin" else peak * 1024}))


def from_threads() -> None:
    with tools, ThreadPoolExecutor(plan["concurrency"]) as pool:
        for calls in plan["rounds"]:
            record(list(pool.map(lambda call: tools.call(**keywords(call)), calls)))


async def from_tasks() -> None:
    slots = asyncio.Semaphore(plan["concurrency"])

    async def run(call: dict) -> toolspan.Result:
        async with slots:
            return await tools.acall(**keywords(call))

    async with tools:
        for calls in plan["rounds"]:
            record(await asyncio.gather(*map(run, calls)))


if sys.argv[1] == "sync":
    from_threads()
else:
    asyncio.run(from_tasks())
