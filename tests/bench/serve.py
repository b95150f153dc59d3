"""`toolspan serve` beside other MCP servers, over stdio and HTTP. Prints Markdown.

The variable `SERVERS` picks some of them by a part of their names, and `TOOLSPAN` names another bare binary.
"""

import asyncio
import json
import os
import re
import socket
import sys
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import psutil
from mcp_clients import Client, HttpClient, StdioClient
from run import GITHUB, HERE, MAIN, table

ROOT = HERE.parents[1]
STARTS = 5
START_SECONDS = 10
"""A slow server is started no more often than fits in this."""
IN_FLIGHT = 32
WARM_SECONDS, TIMED_SECONDS = 1, 2
MARKS = [10_000, 50_000, 100_000]
ANSWER = json.dumps({"id": 1, **{f"field_{number}": "some words of text" for number in range(60)}}).encode()
FASTMCP = """
import json, pathlib, sys
import httpx2
from fastmcp import FastMCP

spec, api, *port = sys.argv[1:]
client = httpx2.AsyncClient(base_url=api)
document = json.loads(pathlib.Path(spec).read_bytes())
server = FastMCP.from_openapi(document, client=client, validate_output=False)
server.run(show_banner=False, **({"transport": "http", "port": int(port[0])} if port else {}))
"""


class Job(NamedTuple):
    spec: Path
    tool: str
    """Its name in small letters alone, since each server spells it in its own way."""
    arguments: dict[str, str]
    token: str | None = None
    """What the caller sends as its bearer token."""


class Figures(NamedTuple):
    start_ms: float
    call_us: float
    calls_a_second: float
    memory_mb: float


Command = Callable[[Path, str, int | None], list[Any]]
"""From a spec, the API's URL and perhaps a port."""


def ours(*program: Any) -> Command:
    return lambda spec, api, port: [
        *program,
        "serve",
        spec,
        "--base-url",
        api,
        *(["--port", port] if port else []),
    ]


def ivotoby(spec: Path, api: str, port: int | None) -> list[Any]:
    program = HERE / "node_modules/@ivotoby/openapi-mcp-server/bin/mcp-server.js"
    http = ["--transport", "http", "--port", port] if port else []
    return ["node", program, "--openapi-spec", spec, "--api-base-url", api, "--verbose", "false", *http]


def fastmcp(spec: Path, api: str, port: int | None) -> list[Any]:
    return [sys.executable, "-c", FASTMCP, spec, api, *([port] if port else [])]


JOBS = {
    "GitHub": Job(GITHUB, "reposget", {"owner": "octocat", "repo": "hello"}),
    "Spotify": Job(MAIN["Spotify"], "getanalbum", {"id": "4aawyAB9vmqN3uQ7FjRGTy"}),
}
SERVERS = {
    "toolspan, the binary": ours(os.environ.get("TOOLSPAN") or ROOT / "target/release/toolspan"),
    "toolspan, from pip": ours(Path(sys.executable).with_name("toolspan")),
    "toolspan, from npm": ours(
        "node", ROOT / json.loads((ROOT / "package.json").read_text())["bin"].get("toolspan", "")
    ),
    "ivotoby": ivotoby,
    "FastMCP": fastmcp,
}


class Api(asyncio.Protocol):
    """Answers every GET with 2 KB of JSON."""

    RESPONSE = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s" % (
        len(ANSWER),
        ANSWER,
    )

    def connection_made(self, transport: asyncio.Transport) -> None:
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        if data.endswith(b"\r\n\r\n"):
            self._transport.write(self.RESPONSE)


class Running:
    """A server that has listed its tools."""

    def __init__(self, client: Client, job: Job, tools: list[dict[str, Any]], start_ms: float) -> None:
        self.start_ms = start_ms
        self._client, self._arguments = client, job.arguments
        self._tool = next(tool["name"] for tool in tools if re.sub("[^a-z]", "", tool["name"]) == job.tool)
        self._process = psutil.Process(client.process.pid)
        self.calls = 0

    async def call_while(self, goes_on: Callable[[], bool]) -> None:
        async def caller() -> None:
            while goes_on():
                answer = await self._client.ask("tools/call", name=self._tool, arguments=self._arguments)
                assert "field_59" in answer.result["content"][0]["text"], answer.result
                self.calls += 1

        await asyncio.gather(*(caller() for _ in range(IN_FLIGHT)))

    async def call_for(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        await self.call_while(lambda: time.perf_counter() < end)

    def processor_seconds(self) -> float:
        return sum(times.user + times.system for times in map(psutil.Process.cpu_times, self._family()))

    def memory_mb(self) -> float:
        return sum(process.memory_info().rss for process in self._family()) / 1e6

    def _family(self) -> list[psutil.Process]:
        return [self._process, *self._process.children(recursive=True)]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@asynccontextmanager
async def running(command: Command, job: Job, api: str, transport: str) -> AsyncIterator[Running]:
    port = free_port() if transport == "HTTP" else None
    client = HttpClient(port, job.token) if port else StdioClient()
    started = time.perf_counter()
    await client.start([str(word) for word in command(job.spec, api, port)])
    try:
        async with asyncio.timeout(300):
            await client.shake_hands()
            listed = await client.ask("tools/list")
            yield Running(client, job, listed.result["tools"], (listed.arrived - started) * 1000)
    finally:
        await client.stop()


async def measure(command: Command, job: Job, api: str, transport: str) -> Figures:
    async with running(command, job, api, transport) as server:
        await server.call_for(WARM_SECONDS)
        server.calls, processor, began = 0, server.processor_seconds(), time.perf_counter()
        await server.call_for(TIMED_SECONDS)
        call_us = (server.processor_seconds() - processor) / server.calls * 1e6
        calls_a_second, memory_mb = server.calls / (time.perf_counter() - began), server.memory_mb()
    starts = [server.start_ms]
    while len(starts) < STARTS and sum(starts) < START_SECONDS * 1000:
        async with running(command, job, api, transport) as server:
            starts.append(server.start_ms)
    return Figures(median(starts), call_us, calls_a_second, memory_mb)


def row(name: str, own: Figures, peer: Figures | None) -> list[str]:
    cells = [name, *(f"{figure:,.0f}" for figure in own)]
    if peer is None or not name.startswith("toolspan"):
        return [*cells, "", "", ""]
    ratios = peer.start_ms / own.start_ms, own.call_us / peer.call_us, own.memory_mb / peer.memory_mb
    return [*cells, *(f"{ratio:.2f}" for ratio in ratios)]


async def memory_over_time(command: Command, api: str, transport: str) -> list[str]:
    async with running(command, JOBS["GitHub"], api, transport) as server:
        sizes = []
        for mark in MARKS:
            await server.call_while(lambda mark=mark: server.calls < mark)
            sizes.append(f"{server.memory_mb():.1f}")
    return [transport, *sizes]


async def main() -> None:
    wanted = os.environ.get("SERVERS", "").split(",")
    servers = {name: command for name, command in SERVERS.items() if any(part in name for part in wanted)}
    listener = await asyncio.get_running_loop().create_server(Api, "127.0.0.1", 0)
    api = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
    headings = ["Server", "Start to tools, ms", "Processor for a call, µs", "Calls a second", "Memory, MB"]
    headings += ["Start, times as fast as ivotoby", "Processor ÷ ivotoby's", "Memory ÷ ivotoby's"]
    for spec, job in JOBS.items():
        for transport in ("stdio", "HTTP"):
            measured = {
                name: await measure(command, job, api, transport) for name, command in servers.items()
            }
            rows = [row(name, figures, measured.get("ivotoby")) for name, figures in measured.items()]
            table(
                f"MCP servers on {spec}'s spec over {transport}, with {IN_FLIGHT} calls in flight",
                headings,
                rows,
            )
    name, command = next(iter(servers.items()))
    rows = [await memory_over_time(command, api, transport) for transport in ("stdio", "HTTP")]
    table(f"Memory in MB after so many calls: {name}", ["Transport", *(f"{mark:,}" for mark in MARKS)], rows)


if __name__ == "__main__":
    asyncio.run(main())
