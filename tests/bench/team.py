"""What a call costs `toolspan serve` when it validates tokens and keeps an audit. Prints Markdown."""

import asyncio
import json
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from run import table
from serve import IN_FLIGHT, JOBS, SERVERS, Api, Command, Job, measure

AUDIENCE = "http://127.0.0.1/mcp"
RUNS = 3
KEY = rsa.generate_private_key(public_exponent=65537, key_size=2048)


class Issuer(BaseHTTPRequestHandler):
    """Publishes its metadata and one key."""

    def do_GET(self) -> None:
        url = f"http://{self.headers['Host']}"
        key = {**jwt.algorithms.RSAAlgorithm.to_jwk(KEY.public_key(), as_dict=True), "kid": "1"}
        document = {"keys": [key]} if self.path == "/keys" else {"issuer": url, "jwks_uri": f"{url}/keys"}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())

    def log_message(self, *_: object) -> None:
        pass


def start_issuer() -> str:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Issuer)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


async def call_us(command: Command, job: Job, api: str) -> float:
    return median([(await measure(command, job, api, "HTTP")).call_us for _ in range(RUNS)])


async def main(folder: Path) -> None:
    listener = await asyncio.get_running_loop().create_server(Api, "127.0.0.1", 0)
    api, issuer = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}", start_issuer()
    claims = {"iss": issuer, "aud": AUDIENCE, "sub": "bench", "exp": int(time.time()) + 3600}
    token = jwt.encode(claims, jwt.Key.load(KEY, "RS256"), "RS256", {"kid": "1", "typ": "at+jwt"})
    plain = SERVERS["toolspan, from pip"]
    flags = ["--issuer", issuer, "--audience", AUDIENCE, "--audit", folder / "audit.jsonl"]
    rows = []
    for spec, job in JOBS.items():
        shared = await call_us(lambda *given: [*plain(*given), *flags], job._replace(token=token), api)
        alone, peer = await call_us(plain, job, api), await call_us(SERVERS["ivotoby"], job, api)
        rows.append([spec, *(f"{figure:.0f}" for figure in (shared, alone, peer)), f"{shared / peer:.2f}"])
    headings = ["Spec", "With tokens and the audit", "With neither", "ivotoby, with neither", "Ratio"]
    table(f"Processor time for a call over HTTP in µs, with {IN_FLIGHT} in flight", headings, rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder)))
