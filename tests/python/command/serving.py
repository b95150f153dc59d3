"""`toolspan serve` as a process, and an API on loopback for it to serve."""

import asyncio
import json
import os
import queue
import subprocess
import threading
from contextlib import contextmanager
from functools import wraps

import httpx2
import loopback
import pytest
from mcp import StdioServerParameters
from program import TOOLSPAN

PATIENCE = 120
UPSTREAM = "X-Upstream-Authorization"
SECRETS = {"API": "server-secret", "MCP": "t0ken", "KEY": "k" * 32, "OTHER_KEY": "o" * 32}
NOTE = {"type": "object", "properties": {"text": {"type": "string"}}}
FORMS = {"elicitation": {"form": {}}}
both_eras = pytest.mark.parametrize("mode", ["auto", "legacy"])


def in_a_loop(test):
    return wraps(test)(lambda **given: asyncio.run(asyncio.wait_for(test(**given), PATIENCE)))


def environment(more=None):
    """No test may open the browser of whoever runs it."""
    return os.environ | SECRETS | {"BROWSER": "false"} | (more or {})


class Notes:
    """A spec file, and the API behind it. `sent` is what that got, and `answer` makes its answers."""

    def __init__(self, folder, api):
        self.file = folder / "notes.json"
        self.url, self.sent = api.url, api.seen
        self.answer = lambda request: (200, {"done": True})
        api.answer = lambda request: self.answer(request)
        self.words = [self.file, "--token", "env:API"]
        self.write()

    def write(self, path="/notes", schema=NOTE):
        body = {"content": {"application/json": {"schema": schema}}}
        operations = {
            "get": {"operationId": "list_notes"},
            "post": {"operationId": "add_note", "summary": "Add a note", "requestBody": body},
            "delete": {"operationId": "clear_notes"},
        }
        spec = {"openapi": "3.1.0", "servers": [{"url": self.url}], "paths": {path: operations}}
        self.file.write_text(json.dumps(spec))


@contextmanager
def notes_api(folder):
    with loopback.api() as api:
        yield Notes(folder, api)


def for_sdk(*words, env=None):
    """What the SDK's `Client` takes to start a server on stdio."""
    return StdioServerParameters(command=TOOLSPAN, args=["serve", *map(str, words)], env=environment(env))


def modern(method, capabilities=FORMS, **params):
    """A request of the stateless era, without its id."""
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": capabilities,
    }
    return {"jsonrpc": "2.0", "method": method, "params": {"_meta": meta} | params}


def hello(capabilities, version="2025-11-25"):
    client = {"name": "test", "version": "1"}
    return {"protocolVersion": version, "capabilities": capabilities, "clientInfo": client}


class Lines:
    """A stream that is always read, so that its writer never waits."""

    def __init__(self, stream):
        self._lines = queue.Queue()
        self.reader = threading.Thread(target=self._read, args=[stream])
        self.reader.start()

    def _read(self, stream):
        for line in stream:
            self._lines.put(line.decode().rstrip("\n"))
        self._lines.put(None)

    def __iter__(self):
        while (line := self._lines.get(timeout=PATIENCE)) is not None:
            yield line
        self._lines.put(None)

    def until(self, start):
        """The next line that starts so."""
        skipped = []
        for line in self:
            if line.startswith(start):
                return line
            skipped.append(line)
        raise AssertionError(f"The stream ended with no {start!r}, after {skipped}")


class Server:
    def __init__(self, process):
        self.process = process
        self.out, self.said = Lines(process.stdout), Lines(process.stderr)

    def calls(self):
        """The log's lines from here to the server's end, without their times."""
        return [line.rpartition(" ms=")[0] for line in self.said if line.startswith("call ")]


class Stdio(Server):
    def write(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def send(self, **message):
        self.write(json.dumps({"jsonrpc": "2.0"} | message).encode())

    def receive(self):
        return json.loads(self.out.until(""))

    def shake_hands(self, capabilities=None):
        self.send(id=0, method="initialize", params=hello(capabilities or {}))
        result = self.receive()["result"]
        self.send(method="notifications/initialized")
        return result

    def start(self, id, name, arguments=None):
        self.send(id=id, method="tools/call", params={"name": name, "arguments": arguments or {}})


class Http(Server):
    url: str
    client: httpx2.Client

    def post(self, name="list_notes", headers=None, capabilities=FORMS, **params):
        """A call of the stateless era, as it is on the wire."""
        protocol = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": name}
        message = modern("tools/call", capabilities, name=name, **params) | {"id": 1}
        return self.client.post(self.url, json=message, headers=protocol | (headers or {}))

    def send(self, headers, **message):
        """A message of the handshake era."""
        return self.client.post(self.url, json={"jsonrpc": "2.0"} | message, headers=headers)

    def open_session(self, capabilities=None):
        """Gives the headers of its requests."""
        response = self.send({}, id=0, method="initialize", params=hello(capabilities or {}))
        return {"Mcp-Session-Id": response.headers["mcp-session-id"], "MCP-Protocol-Version": "2025-11-25"}

    def call_in(self, session, name):
        return self.send(session, id=1, method="tools/call", params={"name": name})


@contextmanager
def _running(kind, words, env):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([TOOLSPAN, "serve", *map(str, words)], env=environment(env), **pipes) as process:
        server = kind(process)
        try:
            yield server
        finally:
            process.kill()
            server.out.reader.join()
            server.said.reader.join()


def over_stdio(*words, env=None):
    return _running(Stdio, words, env)


@contextmanager
def over_http(*words, env=None):
    accept = {"Accept": "application/json, text/event-stream"}
    with (
        _running(Http, [*words, "--port", "0"], env) as server,
        httpx2.Client(headers=accept, timeout=PATIENCE, trust_env=False) as server.client,
    ):
        address = server.said.until("Listening on ").removeprefix("Listening on ")
        server.url = address.replace("0.0.0.0", "127.0.0.1")
        yield server
