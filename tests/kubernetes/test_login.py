"""The ways into a cluster that a kubeconfig can name."""

import json
import select
import socket
import socketserver
import sys
import threading

import pytest
from control_plane import PATIENCE, eventually
from resources import agent, spec, tool

from toolspan import ToolspanError
from toolspan.kubernetes import load_agent

pytestmark = pytest.mark.usefixtures("operator")


@pytest.fixture
def kubeconfig(cluster, tmp_path):
    """Writes the administrator's, with another user or more settings of the cluster."""

    def write(user=None, **settings):
        config = json.loads(cluster.admin.read_text())
        config["users"][0]["user"] = user or config["users"][0]["user"]
        config["clusters"][0]["cluster"] |= settings
        path = tmp_path / "kubeconfig"
        path.write_text(json.dumps(config))
        return path

    return write


def plugin(code):
    api_version = "client.authentication.k8s.io/v1"
    return {"exec": {"apiVersion": api_version, "command": sys.executable, "args": ["-c", code]}}


def test_a_plugin_is_asked_again_when_its_token_is_refused(cluster, space, api, kubeconfig, tmp_path):
    user = plugin(f"""
import json, pathlib
asked = pathlib.Path({str(tmp_path / "asked")!r})
token = {cluster.token!r} if asked.exists() else "expired"
asked.touch()
print(json.dumps({{"kind": "ExecCredential", "status": {{"token": token}}}}))
""")
    space.apply(tool("pets", api.url, value=spec("a")), agent("bot", "pets"))
    with load_agent(f"{space.name}/bot", kubeconfig=kubeconfig(user), wait=PATIENCE) as tools:
        space.apply(tool("pets", api.url, value=spec("b")))
        eventually(lambda: "b" in tools)


@pytest.mark.parametrize(
    ("user", "cause"),
    [
        (plugin("print('CLASSIFIED'); exit('Sign in first')"), "Sign in first"),
        (plugin("print('[CLASSIFIED')"), "gave no credential"),
        ({"token": ["CLASSIFIED"]}, "not valid"),
        ({"token": "CLASSIFIED"}, "Unauthorized"),
        ({"client-certificate-data": "CLASSIFIED!", "client-key-data": "CLASSIFIED!"}, "not valid"),
    ],
)
def test_a_failed_login_quotes_no_credential(kubeconfig, user, cause):
    with pytest.raises(ToolspanError, match=cause) as raised:
        load_agent("bot", kubeconfig=kubeconfig(user), wait=0)
    assert "CLASSIFIED" not in str(raised.value)


@pytest.fixture
def proxy(cluster):
    """It leads only to the API server, and `asked` has what was asked of it."""

    class Tunnel(socketserver.BaseRequestHandler):
        def handle(self):
            server.asked.append(self.request.recv(4096).split(b" HTTP")[0].decode())
            with socket.create_connection(("127.0.0.1", cluster.port)) as upstream:
                self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                other_end = {self.request: upstream, upstream: self.request}
                while True:
                    end = select.select(list(other_end), [], [])[0][0]
                    if not (data := end.recv(1 << 16)):
                        return
                    other_end[end].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.shutdown()


def test_a_proxy_is_used_unless_the_cluster_is_exempt(cluster, space, kubeconfig, proxy, monkeypatch):
    def asked(path, **variables):
        proxy.asked.clear()
        with monkeypatch.context() as patch:
            for name in ("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"):
                patch.delenv(name, raising=False)
            for name, value in variables.items():
                patch.setenv(name, value)
            load_agent(f"{space.name}/bot", kubeconfig=path, wait=0).close()
        return set(proxy.asked)

    space.apply(agent("bot"))
    tunnel = {f"CONNECT 127.0.0.1:{cluster.port}"}
    assert asked(kubeconfig(), HTTPS_PROXY=proxy.url, NO_PROXY="127.0.0.1") == set()
    assert asked(kubeconfig(), HTTPS_PROXY=proxy.url) == tunnel
    assert asked(kubeconfig(**{"proxy-url": proxy.url})) == tunnel
