"""An MCP server on GitHub's spec over stdio, from process start, beside FastMCP. Prints Markdown."""

import json
import subprocess
import sys
import time
from statistics import median

from run import GITHUB, table

ROUNDS = 5
FASTMCP = """
import json, pathlib, sys
import httpx2
from fastmcp import FastMCP

spec = json.loads(pathlib.Path(sys.argv[1]).read_bytes())
client = httpx2.AsyncClient(base_url=spec["servers"][0]["url"])
FastMCP.from_openapi(spec, client=client).run(show_banner=False)
"""
SERVERS = {
    "toolspan": [sys.executable, "-m", "toolspan", "serve", str(GITHUB)],
    "FastMCP": [sys.executable, "-c", FASTMCP, str(GITHUB)],
}
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}


def measure(command: list[str]) -> tuple[float, float, int]:
    """Milliseconds to the first answer and to the list of tools, and how many those are."""

    def send(**message: object) -> None:
        print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    started = time.perf_counter()
    with subprocess.Popen(command, encoding="utf-8", **pipes) as server:
        send(id=1, method="initialize", params=HELLO)
        assert "result" in json.loads(server.stdout.readline())
        answered = time.perf_counter()
        send(method="notifications/initialized")
        send(id=2, method="tools/list")
        listing = server.stdout.readline()
        listed = time.perf_counter()
        server.kill()
    return (answered - started) * 1000, (listed - started) * 1000, len(json.loads(listing)["result"]["tools"])


if __name__ == "__main__":
    # Taking turns lets a busy moment hurt both.
    turns = [[measure(command) for command in SERVERS.values()] for _ in range(ROUNDS)]
    ours, peer = (
        [median(figures) for figures in zip(*side, strict=True)] for side in zip(*turns, strict=True)
    )
    rows = [
        [name, *(f"{figure:,.0f}" for figure in side)]
        for name, side in zip(SERVERS, (ours, peer), strict=True)
    ]
    rows.append(["FastMCP ÷ toolspan", f"{peer[0] / ours[0]:.1f}", f"{peer[1] / ours[1]:.1f}", ""])
    table(
        "An MCP server on GitHub's spec, from process start",
        ["Server", "First answer, ms", "Tools listed, ms", "Tools"],
        rows,
    )
