"""A small API on loopback that keeps its connections alive, and knows which one each request came on."""

import itertools
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

SPEC = {
    "openapi": "3.1.0",
    "info": {"title": "Notes", "version": "1"},
    "paths": {"/me": {"get": {"operationId": "me"}}, "/notes": {"post": {"operationId": "add"}}},
}


class Seen(NamedTuple):
    method: str
    path: str
    headers: dict
    body: bytes
    connection: int


def who_asks(request):
    user = request.headers.get("authorization", "").removeprefix("Bearer token-of-")
    return 200, {"user": user, "connection": request.connection}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        super().setup()
        self.number = next(self.server.numbers)
        self.server.connections.append(self.number)

    def do_GET(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        seen = Seen(self.command, self.path, headers, body, self.number)
        self.server.seen.append(seen)
        status, content, *more = self.server.answer(seen)
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"content-type": "application/json", **dict(*more)}.items():
            self.send_header(name, value)
        self.send_header("content-length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_DELETE = do_GET

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *_):
        """Clients here hang up on purpose."""


@contextmanager
def api(answer=who_asks, tls=None):
    """`answer` gives a status, a body and perhaps headers."""
    with Server(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.answer, server.seen, server.connections, server.numbers = answer, [], [], itertools.count()
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()
