"""Serves downloads of any size, with the faults that the query asks for. It prints its URL."""

import itertools
import json
import time
import zlib
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

# Its length is prime, so a part that is lost or out of place shows.
PATTERN = bytes(range(251))
LINES_IN_A_BLOCK = 16384
NUMBERS = {
    "size": "Bytes in all",
    "status": "200 by default",
    "stated": "Its Content-Length, if not its size. With 0 it is chunked",
    "stop": "The connection breaks after this many bytes",
    "stops": "It breaks only in the first so many answers to this URL",
    "pause": "Milliseconds after each 256 KiB",
    "lacks": "Bytes left off the end of its compressed data, in an answer that is otherwise whole",
    "echo": "The request's Authorization is written at this offset",
}
TEXTS = {
    "type": "Its Content-Type. Text is lines of 16 bytes",
    "disposition": "Its Content-Disposition",
    "location": "Its Location",
    "encoding": "gzip or deflate. Any other is only claimed",
    "range": "Its Content-Range",
}
PARAMETERS = [
    {"name": name, "in": place, "description": description, "schema": {"type": kind}}
    for place, kind, names in [
        ("path", "string", {"name": "Any"}),
        ("query", "integer", NUMBERS),
        ("query", "string", TEXTS),
    ]
    for name, description in names.items()
]
OPERATIONS = {"get": {"operationId": "get"}, "post": {"operationId": "make"}, "head": {"operationId": "peek"}}
SPEC = {"openapi": "3.1.0", "paths": {"/files/{name}": {"parameters": PARAMETERS, **OPERATIONS}}}
answered = Counter()


def blocks(media_type):
    if not media_type.startswith("text/") and "ndjson" not in media_type:
        yield from itertools.repeat(PATTERN * 1045)
    for first in itertools.count(0, LINES_IN_A_BLOCK):
        yield b"".join(b"line %010d\n" % number for number in range(first, first + LINES_IN_A_BLOCK))


def content(size, media_type="application/zip"):
    for block in blocks(media_type):
        yield block[:size]
        if (size := size - len(block)) <= 0:
            return


def overwritten(parts, offset, text):
    for part in parts:
        before, inside = max(offset, 0), text[max(-offset, 0) :]
        yield (part[:before] + inside + part[before + len(inside) :])[: len(part)]
        offset -= len(part)


def compressed(parts, encoding, lacks):
    compressor = zlib.compressobj(1, wbits=15 if encoding == "deflate" else 31)
    yield from map(compressor.compress, parts)
    yield compressor.flush()[: -lacks or None]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        if self.path == "/spec.json":
            spec = json.dumps(SPEC).encode()
            return self.answer({"type": "application/json", "size": len(spec)}, [spec])
        given = parse_qsl(urlsplit(self.path).query)
        asked = {"size": 1000, "type": "application/zip"}
        asked |= {name: int(value) if name in NUMBERS else value for name, value in given}
        answered[self.path] += 1
        if answered[self.path] > asked.get("stops", 100):
            del asked["stop"]
        parts = content(asked["size"], asked["type"])
        if "echo" in asked:
            parts = overwritten(parts, asked["echo"], self.headers["authorization"].encode())
        if "encoding" in asked:
            parts, asked["stated"] = compressed(parts, asked["encoding"], asked.get("lacks", 0)), 0
        return self.answer(asked, parts)

    do_POST = do_HEAD = do_GET

    def answer(self, asked, parts):
        length = asked.get("stated", asked["size"])
        self.send_response(asked.get("status", 200))
        self.send_header(*(("content-length", str(length)) if length else ("transfer-encoding", "chunked")))
        for name in asked.keys() & TEXTS.keys():
            self.send_header(name if name == "location" else f"content-{name}", asked[name])
        self.end_headers()
        if self.command == "HEAD":
            return
        sent = 0
        for part in filter(None, parts):
            if (sent := sent + len(part)) > asked.get("stop", sent):
                self.close_connection = True
                return
            self.wfile.write(part if length else b"%x\r\n%b\r\n" % (len(part), part))
            time.sleep(asked.get("pause", 0) / 1000)
        if not length:
            self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *_):
        """Clients here hang up on purpose."""


if __name__ == "__main__":
    server = Server(("127.0.0.1", 0), Handler)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
