"""MCP clients that are light enough to keep a fast server busy. They are of the handshake era."""

import asyncio
import itertools
import json
import subprocess
import time
from collections.abc import AsyncIterator
from typing import Any, NamedTuple

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
LINE_BYTES = 2**28


class Answer(NamedTuple):
    result: dict[str, Any]
    arrived: float
    """Before the client parsed it."""


class Client:
    process: asyncio.subprocess.Process

    def __init__(self) -> None:
        self._ids = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[Answer]] = {}
        self._readers: list[asyncio.Task[None]] = []

    async def send(self, message: dict[str, Any]) -> None:
        raise NotImplementedError

    async def ask(self, method: str, **params: Any) -> Answer:
        id = next(self._ids)
        answer = self._waiting[id] = asyncio.get_running_loop().create_future()
        await self.send({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
        return await answer

    async def shake_hands(self) -> None:
        await self.ask("initialize", **HELLO)
        await self.send({"jsonrpc": "2.0", "method": "notifications/initialized"})

    async def stop(self) -> None:
        for reader in self._readers:
            reader.cancel()
        self.process.kill()
        await self.process.wait()

    def receive(self, text: bytes) -> None:
        arrived, message = time.perf_counter(), json.loads(text)
        if answer := self._waiting.pop(message.get("id"), None):
            if "error" in message:
                answer.set_exception(RuntimeError(message["error"]))
            else:
                answer.set_result(Answer(message["result"], arrived))


class StdioClient(Client):
    async def start(self, command: list[str]) -> None:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = await asyncio.create_subprocess_exec(*command, limit=LINE_BYTES, **pipes)
        self._readers.append(asyncio.create_task(self._read()))

    async def send(self, message: dict[str, Any]) -> None:
        self.process.stdin.write(json.dumps(message).encode() + b"\n")

    async def _read(self) -> None:
        async for line in self.process.stdout:
            self.receive(line)


class Connection(NamedTuple):
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter


class HttpClient(Client):
    def __init__(self, port: int, token: str | None) -> None:
        super().__init__()
        self._port = port
        self._authorization = f"Authorization: Bearer {token}\r\n" if token else ""
        self._session = ""
        self._idle: list[Connection] = []

    async def start(self, command: list[str]) -> None:
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        self.process = await asyncio.create_subprocess_exec(*command, **quiet)
        while not self._idle:
            try:
                self._idle.append(await self._connect())
            except ConnectionRefusedError:
                assert self.process.returncode is None, command
                await asyncio.sleep(0.002)

    async def shake_hands(self) -> None:
        await super().shake_hands()
        # ivotoby answers a call on the session's stream, and not on its POST.
        self._readers.append(asyncio.create_task(self._exchange("GET", b"")))

    async def send(self, message: dict[str, Any]) -> None:
        await self._exchange("POST", json.dumps(message).encode())

    async def stop(self) -> None:
        for connection in self._idle:
            connection.writer.close()
        await super().stop()

    async def _connect(self) -> Connection:
        return Connection(*await asyncio.open_connection("127.0.0.1", self._port, limit=LINE_BYTES))

    async def _exchange(self, method: str, body: bytes) -> None:
        reader, writer = connection = self._idle.pop() if self._idle else await self._connect()
        head = (
            f"{method} /mcp HTTP/1.1\r\nHost: 127.0.0.1:{self._port}\r\nContent-Type: application/json\r\n"
            f"Accept: application/json, text/event-stream\r\n{self._session}{self._authorization}"
            f"Content-Length: {len(body)}\r\n\r\n"
        )
        writer.write(head.encode() + body)
        status, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        assert status.split()[1].startswith("2"), status
        headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}
        if session := headers.get("mcp-session-id"):
            self._session = (
                f"Mcp-Session-Id: {session}\r\nMCP-Protocol-Version: {HELLO['protocolVersion']}\r\n"
            )

        is_stream, unread = "event-stream" in headers.get("content-type", ""), b""
        async for chunk in chunks(reader, headers):
            unread += chunk
            if is_stream:
                *whole, unread = unread.split(b"\n")
                for line in whole:
                    if line.startswith(b"data: {"):
                        self.receive(line.removeprefix(b"data: "))
        if unread.startswith(b"{"):
            self.receive(unread)
        self._idle.append(connection)


async def chunks(reader: asyncio.StreamReader, headers: dict[str, str]) -> AsyncIterator[bytes]:
    if headers.get("transfer-encoding") != "chunked":
        yield await reader.readexactly(int(headers.get("content-length", 0)))
        return
    while size := int(await reader.readline(), 16):
        yield await reader.readexactly(size)
        await reader.readline()
    await reader.readline()
