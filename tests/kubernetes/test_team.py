"""deploy/team with its own arguments, variables and probes, and every address moved to loopback."""

import json
import os
import re
import threading
import time
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import jwt
import pytest
from control_plane import PATIENCE, ROOT, TOOLSPAN, eventually, free_ports
from cryptography.hazmat.primitives.asymmetric import ec

pytestmark = pytest.mark.usefixtures("operator")
KEY = ec.generate_private_key(ec.SECP256R1())


@pytest.fixture
def issuer(tmp_path):
    files = tmp_path / "issuer/.well-known"
    files.mkdir(parents=True)
    handler = partial(SimpleHTTPRequestHandler, directory=files.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        endpoints = {"authorization_endpoint": f"{url}/authorize", "token_endpoint": f"{url}/token"}
        metadata = {"issuer": url, "jwks_uri": f"{url}/.well-known/keys", **endpoints}
        (files / "openid-configuration").write_text(json.dumps(metadata))
        public_key = jwt.algorithms.ECAlgorithm.to_jwk(KEY.public_key(), as_dict=True)
        (files / "keys").write_text(json.dumps({"keys": [public_key]}))
        threading.Thread(target=server.serve_forever).start()
        yield url
        server.shutdown()


def container_of(cluster, workload, moves):
    """Its command and variables as a kubelet would expand them. Each secret is its key's name, repeated."""
    text = cluster.kubectl("get", "-n", "team", workload, "-ojsonpath={.spec.template.spec.containers[0]}")
    for pattern, replacement in moves.items():
        text = re.sub(pattern, replacement, text)
    container, variables = json.loads(text), {}
    expand = partial(re.sub, r"\$\((\w+)\)", lambda name: variables[name[1]])
    for each in container["env"]:
        secret = each.get("valueFrom", {}).get("secretKeyRef")
        variables[each["name"]] = secret["key"] * 4 if secret else expand(each["value"])
    command = [*container.get("command", [TOOLSPAN]), *map(expand, container["args"])]
    return container, command, variables


def test_the_deployment_for_a_team_asks_a_user_to_sign_in(cluster, issuer, tmp_path):
    example = os.path.relpath(ROOT / "deploy/team", tmp_path)
    (tmp_path / "kustomization.yaml").write_text(json.dumps({"namespace": "team", "resources": [example]}))
    cluster.kubectl("apply", "--warnings-as-errors", "-k", tmp_path)
    store_port, port = map(str, free_ports(2))
    url = f"http://127.0.0.1:{port}"
    moves = {
        r"https://(login|shop)\.example\.com": issuer,
        r"https://tools\.example\.com": url,
        "support-store:6379": f"127.0.0.1:{store_port}",
        r"0\.0\.0\.0": "127.0.0.1",
        "8000": port,
        "/data": str(tmp_path),
    }
    _, valkey, _ = container_of(cluster, "statefulset/support-store", moves)
    container, server, variables = container_of(cluster, "deployment/support-tools", moves)
    claims = {"iss": issuer, "aud": f"{url}/mcp", "sub": "ann", "exp": int(time.time()) + 600}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    call["params"] = {"name": "getOrder", "arguments": {"id": 7}}

    with ExitStack() as stack:
        http = stack.enter_context(httpx2.Client(base_url=url, timeout=PATIENCE))
        stack.enter_context(cluster.running("valkey", [*valkey, "--bind", "127.0.0.1", "--port", store_port]))
        eventually(lambda: "Ready to accept" in cluster.log("valkey"))
        account = cluster.account("team", "support-tools")
        stack.enter_context(cluster.running("team", [*server, f"--base-url={issuer}"], account, **variables))
        eventually(lambda: "Listening" in cluster.log("team"))

        probes = [
            container[f"{kind}Probe"]["httpGet"]["path"] for kind in ("startup", "liveness", "readiness")
        ]
        assert [http.get(path).text for path in probes] == ["alive\n", "alive\n", "ready\n"]
        user = {"Authorization": f"Bearer {jwt.encode(claims, jwt.Key.load(KEY, 'ES256'), 'ES256')}"}
        assert f"{url}/sign-in/start/" in http.post("/mcp", json=call, headers=user).text
        metrics = http.get("/metrics", headers={"Authorization": f"Bearer {variables['METRICS_TOKEN']}"})
        assert 'toolspan_calls_total{tool="getOrder",outcome="needs_sign_in"} 1' in metrics.text
        eventually(lambda: '"caller":"ann"' in cluster.log("team"))
    assert f"{url}/sign-in/api/orders" in cluster.log("team")
