"""An API with a hundred users that fails at random, and keeps a record of what must never happen."""

import base64
import json
import random
import secrets
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

FAULT_RATE = 0.06
FAULTS = ["429", "503", "revoke", "redirect", "502 after running", "hang up after running"]


class Api(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.lock = threading.Lock()
        self.random = random.Random(4)
        self.owners: dict[str, str] = {}
        self.revoked: set[str] = set()
        self.writes: Counter[int] = Counter()
        self.faults: Counter[str] = Counter()
        self.crossed: list[str] = []


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Api

    def log_message(self, *_: object) -> None:
        pass

    def do_GET(self) -> None:
        self.rfile.read(int(self.headers.get("content-length", 0)))
        with self.server.lock:
            status, body, headers = self.token() if self.path == "/token" else self.order()
        if status is None:
            self.close_connection = True
            return
        content = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {
            "content-type": "application/json",
            "content-length": len(content),
            **headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def token(self) -> tuple:
        user = base64.b64decode(self.headers["authorization"].split()[1]).decode().partition(":")[0]
        token = secrets.token_urlsafe()
        self.server.owners[token] = user
        return 200, {"access_token": token, "expires_in": 5}, {}

    def order(self) -> tuple:
        api, query = self.server, dict(parse_qsl(urlsplit(self.path).query))
        user, token = query["user"], self.headers.get("authorization", "").removeprefix("Bearer ")
        if api.owners.get(token, token.removeprefix("key-of-")) != user or "cookie" in self.headers:
            api.crossed.append(self.path)
        fault = api.random.choice(FAULTS) if api.random.random() < FAULT_RATE else ""
        api.faults[fault] += 1
        if fault == "revoke" and token in api.owners:
            api.revoked.add(token)
        if token in api.revoked:
            return 401, {"error": f"{token} is revoked"}, {}
        if fault in ("429", "503"):
            return int(fault), {}, {"retry-after": "0"}
        if fault == "redirect":
            return 307, {}, {"location": self.path}
        if self.command == "POST":
            api.writes[int(query["call"])] += 1
        status = {"502 after running": 502, "hang up after running": None}.get(fault, 200)
        return status, {"user": user, "padding": "x" * 2000}, {"set-cookie": f"user={user}"}
