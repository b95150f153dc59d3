"""Many users' calls through each host, with faults injected. Exits with 1 if a promise is broken.

Each client is given the plan as JSON. After each round it prints a line: how the calls ended, and its memory.
"""

import argparse
import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

from server import Api

HERE = Path(__file__).parent
CLIENTS = {
    "sync": [sys.executable, HERE / "client.py", "sync"],
    "async": [sys.executable, HERE / "client.py", "async"],
    "node": ["node", "--expose-gc", HERE / "client.mjs"],
}
USERS = CONCURRENCY = 100
ROUNDS = 10
FULL_SIZE = 10_000
LONGEST_SECONDS = 300
MOST_GROWTH_MIB = 5
"""Over the second half of a run. Keeping each answer would add more than that."""


def plan(url: str, calls: int) -> dict:
    parameters = [{"name": name, "in": "query", "schema": {}} for name in ("user", "call")]
    orders = {"parameters": parameters, "get": {"operationId": "read"}, "post": {"operationId": "write"}}
    spec = {"openapi": "3.1.0", "servers": [{"url": url}], "paths": {"/orders": orders}}

    def call(number: int) -> dict:
        user = number % USERS
        tool, name = "write" if number % 3 == 0 else "read", f"user{user}"
        return {"tool": tool, "arguments": {"user": name, "call": number}, "uses_oauth": user % 2 == 0}

    rounds = [
        [call(number) for number in range(calls * at // ROUNDS, calls * (at + 1) // ROUNDS)]
        for at in range(ROUNDS)
    ]
    return {"spec": spec, "token_url": f"{url}/token", "concurrency": CONCURRENCY, "rounds": rounds}


def complaints(api: Api, calls: list[dict], ends: list[dict], memory: list[float]) -> list[str]:
    found = [f"a credential or cookie crossed users: {path}" for path in api.crossed]
    for number, (call, end) in enumerate(zip(calls, ends, strict=True)):
        if end["user"] not in (None, call["arguments"]["user"]):
            found.append(f"call {number} got another user's answer")
        allowed = (1,) if end["ok"] else (0, 1) if end["unsure"] else (0,)
        if call["tool"] == "write" and api.writes[number] not in allowed:
            found.append(f"write {number} ran {api.writes[number]} times, and ended as {end}")
    if sum(end["ok"] for end in ends) < 0.9 * len(ends):
        found.append("over a tenth of the calls failed")
    if len(calls) >= FULL_SIZE and memory[-1] - max(memory[: ROUNDS // 2]) > MOST_GROWTH_MIB:
        found.append("memory keeps growing")
    return found


def soak(host: str, size: int) -> bool:
    with Api() as api:
        threading.Thread(target=api.serve_forever, daemon=True).start()
        work, began = plan(api.url, size), time.monotonic()
        environment = {
            name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")
        }
        output = subprocess.check_output(
            CLIENTS[host], input=json.dumps(work).encode(), env=environment, timeout=LONGEST_SECONDS
        )
        api.shutdown()
    reports = [json.loads(line) for line in output.splitlines()]
    ends = [end for report in reports for end in report["ends"]]
    memory = [report["memory"] / 2**20 for report in reports]
    found = complaints(api, [call for calls in work["rounds"] for call in calls], ends, memory)
    print(
        f"{host}: {size} calls in {time.monotonic() - began:.1f} s, {sum(end['ok'] for end in ends)} ok,",
        f"{api.faults.total() - api.faults['']} faults,",
        f"{len(api.owners)} tokens, {api.writes.total()} writes;",
        f"MiB after each round: {' '.join(f'{size:.1f}' for size in memory)}",
    )
    print("\n".join(found[:10]) or f"{host}: passed")
    return not found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", nargs="+", choices=CLIENTS, default=list(CLIENTS))
    parser.add_argument("--calls", type=int, default=FULL_SIZE)
    options = parser.parse_args()
    passed = [soak(host, options.calls) for host in options.hosts]
    sys.exit(not all(passed))
