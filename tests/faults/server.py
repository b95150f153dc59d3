"""A loopback server that misbehaves as each scenario in scenarios.json says.

It prints its address. `GET /open/N` starts a run of scenario N and gives it with its placeholders filled in;
`GET /seen/RUN` gives the requests of that run.
"""

import gzip
import json
import select
import signal
import socket
import ssl
import sys
import tempfile
import threading
import time
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import trustme

SCENARIOS = json.loads(Path(__file__).with_name("scenarios.json").read_text(encoding="utf-8"))
DRIP_SECONDS = 0.05
LONGEST_SECONDS = 20
"""Nothing goes on for longer, even if a client fails to hang up."""

places: dict[str, str] = {}
runs: list[dict] = []
lock = threading.Lock()


@cache
def gzipped_spaces(mebibytes: int) -> bytes:
    return gzip.compress(b" " * (mebibytes << 20), compresslevel=6)


def open_run(number: int) -> dict:
    with lock:
        text, run = json.dumps(SCENARIOS[number]), len(runs)
        for name, place in places.items():
            text = text.replace(f"<{name}>", json.dumps(place)[1:-1])
        scenario = json.loads(text.replace("<run>", f"/run/{run}"))
        runs.append({"answers": scenario.pop("answers", []), "seen": [], "connections": {}})
    base_url = f"{places[scenario.get('origin', 'home')]}/run/{run}"
    options = {"base_url": base_url, "require_approval": "none"} | scenario.get("options", {})
    return scenario | {"options": options, "seen": f"{places['home']}/seen/{run}"}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_: object) -> None:
        pass

    def do_GET(self) -> None:
        _, action, number, *rest = urlsplit(self.path).path.split("/")
        if action == "open":
            return self.reply({"json": open_run(int(number))})
        run = runs[int(number)]
        if action == "seen":
            return self.reply({"json": run["seen"]})
        request = {name.lower(): value for name, value in self.headers.items()} | {
            "origin": self.server.name,
            "method": self.command,
            "target": "/".join(["", *rest]) + "".join(self.path.partition("?")[1:]),
            "body": self.rfile.read(int(self.headers.get("content-length", 0))).decode(),
        }
        with lock:
            request["connection"] = run["connections"].setdefault(
                self.client_address, len(run["connections"])
            )
            answer = run["answers"][min(len(run["seen"]), len(run["answers"]) - 1)]
            run["seen"].append(request)
        return self.reply(answer | {"json": request} if answer.get("echo") else answer)

    do_POST = do_PUT = do_GET

    def do_CONNECT(self) -> None:
        """A tunnel, to this program's own TLS server whatever was asked for."""
        self.close_connection = True
        with socket.create_connection(("127.0.0.1", urlsplit(places["tls"]).port)) as far:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            peers = {self.connection: far, far: self.connection}
            while ready := select.select(list(peers), [], [], LONGEST_SECONDS)[0]:
                if not (data := ready[0].recv(1 << 16)):
                    return
                peers[ready[0]].sendall(data)

    def reply(self, answer: dict) -> None:
        headers = {"content-type": "application/json"} | answer.get("headers", {})
        text = json.dumps(answer["json"]) if "json" in answer else answer.get("text", "")
        body = text.encode(answer.get("encoding", "utf-8"))
        if answer.get("gzip"):
            headers["content-encoding"] = "gzip"
            body = gzipped_spaces(answer["mebibytes"]) if "mebibytes" in answer else gzip.compress(body)
        lines = [f"HTTP/1.1 {answer.get('status', 200)} Whatever", *map(": ".join, headers.items()), ""]
        head = "\r\n".join(lines).encode()
        sized = head + b"content-length: %d\r\n\r\n" % len(body)
        self.close_connection = "fault" in answer
        match answer.get("fault"):
            case None:
                self.wfile.write(sized + body)
            case "hang up":
                pass
            case "not http":
                self.wfile.write(b"220 mail ready\r\n\r\n")
            case "half a body":
                self.wfile.write(sized + body[: len(body) // 2])
            case "silence":
                select.select([self.connection], [], [], LONGEST_SECONDS)
            case "drip headers":
                self.repeat(head + b"x-slow: ", b"x", DRIP_SECONDS)
            case "drip body":
                self.repeat(head + b"\r\n", body, DRIP_SECONDS)
            case "flood":
                self.repeat(head + b"\r\n", body * (1 << 16), 0)

    def repeat(self, start: bytes, part: bytes, pause: float) -> None:
        self.wfile.write(start)
        end = time.monotonic() + LONGEST_SECONDS
        while time.monotonic() < end:
            self.wfile.write(part)
            time.sleep(pause)


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, name: str, tls: ssl.SSLContext | None = None) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.name, self.tls = name, tls
        places[name] = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def finish_request(self, request: socket.socket, client_address: tuple) -> None:
        # Clients hang up, and refuse the certificate, on purpose.
        with (
            suppress(OSError),
            self.tls.wrap_socket(request, server_side=True) if self.tls else request as peer,
        ):
            super().finish_request(peer, client_address)


def certified_by(authority: trustme.CA) -> ssl.SSLContext:
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    return tls


def main() -> None:
    private, public = trustme.CA(), trustme.CA()
    for name in ("home", "other", "proxy"):
        Server(name)
    for name, authority in {"tls": private, "other tls": private, "public tls": public}.items():
        Server(name, certified_by(authority))
    with tempfile.TemporaryDirectory() as folder, socket.socket() as deaf:
        # Bound but not listening, so that it refuses connections and nothing else can take its port.
        deaf.bind(("127.0.0.1", 0))
        places["closed"] = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        places["not tls"] = places["other"].replace("http", "https")
        for name, authority in {"ca": private, "public ca": public}.items():
            places[name] = str(Path(folder, f"{name}.pem"))
            authority.cert_pem.write_to_path(places[name])
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        print(places["home"], flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
