import itertools
import json
import signal
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from control_plane import ROOT, TOOLSPAN, ControlPlane, eventually, free_ports

_numbers = itertools.count()

# A background job starts with SIGINT ignored, and the processes that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        cluster = ControlPlane(tmp_path_factory.mktemp("cluster"), stack)
        patch.setenv("KUBECONFIG", str(cluster.admin))
        cluster.kubectl("apply", "--warnings-as-errors", "-k", ROOT / "deploy")
        eventually(lambda: cluster.run("get", "agents,agenttools").returncode == 0)
        yield cluster


class Operator:
    """Runs under the service account that deploy/ ships."""

    def __init__(self, cluster):
        self._cluster, self._stack = cluster, ExitStack()
        self._account = cluster.account("toolspan-system", "toolspan-operator")

    def start(self, *flags, account=None):
        self.kill()
        running = self._cluster.running("operator", [TOOLSPAN, "operator", *flags], account or self._account)
        self.process = self._stack.enter_context(running)

    def kill(self):
        self._stack.close()


@pytest.fixture(scope="module")
def operator(cluster):
    operator = Operator(cluster)
    operator.start("--refresh=1")
    yield operator
    operator.kill()
    assert "Traceback" not in cluster.log("operator")
    assert "panicked" not in cluster.log("operator")


class Space:
    """A namespace."""

    def __init__(self, cluster):
        self._cluster, self.name = cluster, f"team-{next(_numbers)}"
        cluster.kubectl("create", "namespace", self.name)

    def kubectl(self, *words, text=None):
        return self._cluster.kubectl("-n", self.name, *words, text=text)

    def apply(self, *resources):
        self.kubectl(
            "apply", "-f-", text=json.dumps({"apiVersion": "v1", "kind": "List", "items": resources})
        )

    def get(self, *words):
        return json.loads(self.kubectl("get", *words, "-ojson", "--ignore-not-found") or "null")

    def settled(self, name, reason="Stored", tools=None):
        """An AgentTool's status, once it is of the latest generation and `Stored` has this reason."""

        def status():
            tool = self.get("agenttool", name) or {}
            status = tool.get("status", {})
            conditions = {condition["type"]: condition for condition in status.get("conditions", [])}
            is_current = conditions and status["observedGeneration"] == tool["metadata"]["generation"]
            fits = (
                is_current and conditions["Stored"]["reason"] == reason and tools in (None, status["tools"])
            )
            return fits and status | conditions

        return eventually(status)

    def events(self):
        return [(event["type"], event["reason"]) for event in self.get("events")["items"]]


@pytest.fixture
def spaces(cluster):
    made = []
    yield lambda: made.append(Space(cluster)) or made[-1]
    for space in made:
        cluster.kubectl("delete", "--raw", f"/apis/agent.flokoa.ai/v1alpha1/namespaces/{space.name}/agents")
        cluster.kubectl(
            "delete", "--raw", f"/apis/agent.flokoa.ai/v1alpha1/namespaces/{space.name}/agenttools"
        )


@pytest.fixture
def space(spaces):
    return spaces()


class Api:
    """Serves `spec` at /openapi.json, and answers any other request with its path and credential."""

    def __init__(self):
        (self.port,) = free_ports(1)
        self.url, self.spec, self.fetches, self._server = f"http://127.0.0.1:{self.port}", None, 0, None

    def start(api, tls=None):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                is_spec = self.path.endswith("/openapi.json")
                api.fetches += is_spec
                token = self.headers.get("authorization", "")
                body = api.spec if is_spec else {"path": self.path, "is_known": token == "Bearer right-token"}
                body = (body if isinstance(body, str) else json.dumps(body)).encode()
                self.send_response(200)
                self.send_header("content-type", "application/json")
                self.send_header("content-length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

        api._server = Server(("127.0.0.1", api.port), Handler)
        if tls:
            api._server.socket = tls.wrap_socket(api._server.socket, server_side=True)
        threading.Thread(target=api._server.serve_forever, args=[0.02]).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()


@pytest.fixture
def api():
    api = Api()
    api.start()
    yield api
    api.stop()
