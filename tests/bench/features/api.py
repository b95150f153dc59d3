"""An API on loopback that answers everything at once, and serves the files that a page needs."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

ITEM = {"id": 1, "title": "A bug", "state": "open", "user": {"login": "octo"}, "body": "It fails. " * 20}
SMALL, LARGE = (json.dumps([ITEM] * count).encode() for count in (1, 5000))


@contextmanager
def serving(*folders):
    class Handler(BaseHTTPRequestHandler):
        protocol_version, wbufsize = "HTTP/1.1", -1

        def do_GET(self):
            file = Path(self.path.removeprefix("/file")).resolve()
            if self.path.startswith("/file/") and any(map(file.is_relative_to, folders)):
                body, kind = (
                    file.read_bytes(),
                    "text/javascript" if file.suffix.endswith("js") else "text/plain",
                )
            else:
                body, kind = LARGE if self.path.startswith("/large") else SMALL, "application/json"
            self.send_response(200)
            self.send_header("content-type", kind)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
