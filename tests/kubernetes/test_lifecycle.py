"""The operator with its usual interval, so that whatever happens here is a reaction."""

import json
import socket
import ssl
import subprocess
import time
from contextlib import ExitStack

import httpx2
import pytest
import trustme
from control_plane import PATIENCE, TOOLSPAN, eventually, free_ports
from resources import agent, config_map, declared, spec, tool

from toolspan.kubernetes import load_agent


def test_it_reacts_to_config_maps(operator, space, api):
    operator.start()
    space.apply(config_map("specs", api=json.dumps(spec("a"))))
    space.apply(tool("pets", api.url, valueFrom={"name": "specs", "key": "api"}))
    space.settled("pets", tools=1)
    space.apply(config_map("specs", api="openapi: ["))
    space.settled("pets", "InvalidSpec")
    space.apply(config_map("specs", api=json.dumps(spec("a", "b"))))
    space.settled("pets", tools=2)

    whole = space.get("configmap", "pets.toolspan")["binaryData"]
    space.kubectl(
        "patch", "configmap", "pets.toolspan", "-p", '{"binaryData": {"agenttool.json.gz": "AAAA"}}'
    )
    eventually(lambda: space.get("configmap", "pets.toolspan")["binaryData"] == whole)
    space.kubectl("delete", "configmap", "pets.toolspan", "--wait=false")
    eventually(lambda: space.get("configmap", "pets.toolspan"))
    space.kubectl("delete", "configmap", "specs")
    assert space.settled("pets", "ReferenceNotFound")["tools"] == 2


def test_an_edit_does_not_wait_for_a_fetch_that_hangs(operator, space, api):
    operator.start()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hanging = tool("pets", f"http://127.0.0.1:{silent.getsockname()[1]}")
        hanging["spec"]["openApi"]["timeoutSeconds"] = 300
        space.apply(hanging)
        silent.settimeout(PATIENCE)
        with silent.accept()[0]:
            space.apply(tool("pets", api.url, value=spec("a")))
            space.settled("pets")


def test_the_operator_and_an_agent_outlast_the_api_server(cluster, operator, space, api, caplog):
    operator.start()
    space.apply(tool("pets", api.url, value=spec("a")), agent("bot", "pets"))
    with load_agent(f"{space.name}/bot", wait=PATIENCE) as tools:
        cluster.server.kill()
        cluster.server.wait()
        eventually(lambda: "The tools stay as they are" in caplog.text)
        assert tools.call("a").ok
        cluster.start_server()
        space.apply(tool("pets", api.url, value=spec("b")))
        eventually(lambda: "b" in tools)


def test_two_hundred_tools_across_a_restart_and_then_no_write(cluster, operator, space, api):
    def ready():
        return space.kubectl("get", "agenttools", "--no-headers").count(" True ")

    def requests(*verbs):
        made = cluster.operator_requests()
        return [path for verb, path, _ in made if verb in verbs and f"/namespaces/{space.name}/" in path]

    operator.kill()
    api.spec = spec("a", "b")
    sources = [{}, {"value": api.spec}, {"valueFrom": {"name": "specs", "key": "api"}}]
    space.apply(
        config_map("specs", api=json.dumps(api.spec)),
        agent("bot", {"name": "own", "template": declared(api.url, value=api.spec)}),
        *(tool(f"tool-{at}", api.url, **sources[at % 3]) for at in range(199)),
    )
    operator.start()
    eventually(lambda: requests("create"))
    operator.kill()
    assert ready() < 200
    operator.start()
    eventually(lambda: ready() == 200)

    operator.process.terminate()
    assert operator.process.wait(PATIENCE) == 0
    time.sleep(0.5)
    writes, fetches = requests("create", "update", "patch", "delete"), api.fetches
    operator.start("--refresh=2")
    eventually(lambda: api.fetches >= fetches + 3 * 67)
    assert requests("create", "update", "patch", "delete") == writes
    operator.kill()
    assert [
        path for _, path, status in cluster.operator_requests() if status == 403 and space.name in path
    ] == []


def test_it_keeps_to_its_namespaces_and_answers_a_probe(operator, spaces, api):
    def is_alive():
        try:
            return httpx2.get(f"http://127.0.0.1:{port}/healthz").is_success
        except httpx2.TransportError:
            return False

    (port,), watched, other = free_ports(1), spaces(), spaces()
    operator.start("--namespace", watched.name, f"--health=127.0.0.1:{port}")
    for space in other, watched:
        space.apply(tool("pets", api.url, value=spec("a")))
    watched.settled("pets")
    assert "status" not in other.get("agenttool", "pets")
    eventually(is_alive)


def test_it_says_why_it_cannot_start(cluster, space, monkeypatch):
    space.kubectl("create", "serviceaccount", "nobody")
    for kubeconfig, cause in [
        (cluster.account(space.name, "nobody"), "cannot list resource"),
        (cluster.folder / "absent", "absent not found"),
        (cluster.folder / "tokens.csv", "the kubeconfig is not valid"),
    ]:
        monkeypatch.setenv("KUBECONFIG", str(kubeconfig))
        ran = subprocess.run([TOOLSPAN, "operator"], capture_output=True, text=True, timeout=PATIENCE)
        assert (ran.returncode, ran.stderr.count("\n")) == (1, 1)
        assert cause in ran.stderr


@pytest.mark.parametrize(
    ("flag", "status", "cause"),
    [
        ("--refresh=0", 2, "--refresh"),
        ("--refresh=nan", 2, "--refresh"),
        ("--health=8080", 2, "an address and a port"),
        ("--health=127.0.0.1:65536", 2, "an address and a port"),
        ("--namespace=a,../b", 2, "--namespace"),
        ("--ca-file=absent.pem", 1, "absent.pem"),
        ("--health=127.0.0.1:{taken}", 1, "Cannot listen"),
    ],
)
def test_a_wrong_flag_is_named(cluster, flag, status, cause):
    command = [TOOLSPAN, "operator", flag.format(taken=cluster.port)]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert (ran.returncode, cause in ran.stderr) == (status, True), ran.stderr


def test_role_bindings_are_enough_for_its_namespaces(cluster, operator, spaces, api):
    first, second, closed = spaces(), spaces(), spaces()
    first.kubectl("create", "serviceaccount", "own")
    for space in first, second:
        role, account = "--clusterrole=toolspan-operator", f"--serviceaccount={first.name}:own"
        space.kubectl("create", "rolebinding", "own", role, account)
    operator.start(f"--namespace={first.name},{second.name}", account=cluster.account(first.name, "own"))
    far = tool("far", None, value=spec("a"))
    far["spec"]["openApi"]["serviceRef"] = {"name": "api", "namespace": closed.name, "portName": "web"}
    first.apply(far)
    second.apply(agent("bot", {"name": "own", "template": declared(api.url, value=spec("a"))}))
    first.settled("far", "ReferenceForbidden")
    second.settled("bot.own")


def test_its_own_writes_cause_no_fetch_and_an_annotation_does(operator, space, api):
    operator.start()
    api.spec = spec("a")
    space.apply(tool("pets", api.url))
    space.settled("pets")
    # A later resource is settled only after the watches have told of the first one's writes.
    space.apply(tool("later", api.url, value=spec("a")))
    space.settled("later")
    assert api.fetches == 1
    api.spec = spec("a", "b")
    space.kubectl("annotate", "agenttool", "pets", "refresh=now")
    space.settled("pets", tools=2)
    assert api.fetches == 2


def test_slow_servers_hold_up_only_their_own_namespace(operator, spaces, api):
    operator.start()
    slow, other = spaces(), spaces()
    with socket.create_server(("127.0.0.1", 0)) as silent, ExitStack() as connections:
        slow.apply(*(tool(f"slow-{at}", f"http://127.0.0.1:{silent.getsockname()[1]}") for at in range(10)))
        silent.settimeout(PATIENCE)
        for _ in range(8):
            connections.enter_context(silent.accept()[0])
        api.spec = spec("a")
        other.apply(tool("pets", api.url))
        other.settled("pets")
        silent.setblocking(False)
        with pytest.raises(BlockingIOError):
            silent.accept()


def test_it_trusts_the_authority_that_it_is_given(operator, space, api, tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    api.stop()
    api.spec = spec("a")
    api.start(tls)
    operator.start()
    space.apply(tool("pets", api.url.replace("http:", "https:")))
    space.settled("pets", "FetchFailed")
    operator.start(f"--ca-file={tmp_path / 'ca.pem'}")
    space.settled("pets")
