"""The operator with its usual interval, so that whatever happens here is a reaction."""

import json
import socket
import subprocess
import time

import httpx2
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
