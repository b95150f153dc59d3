import base64
import gzip
import json
import random

import pytest
import yaml
from control_plane import ROOT, eventually
from resources import agent, config_map, declared, spec, tool

import toolspan
from toolspan.kubernetes import load_agent

pytestmark = pytest.mark.usefixtures("operator")


def stored(space, name):
    packed = space.get("configmap", f"{name}.toolspan")["binaryData"]["agenttool.json.gz"]
    return [tool.name for tool in toolspan.parse(gzip.decompress(base64.b64decode(packed)))]


def test_each_source_is_validated_and_stored(space, api):
    api.spec = spec("a", "b", "c")
    space.apply(
        tool("fetched", api.url),
        tool("inline", api.url, value=spec("a")),
        tool("mapped", api.url, valueFrom={"name": "specs", "key": "api"}),
        config_map("specs", api=json.dumps(spec("a", "b"))),
    )
    for name, names in {"fetched": "abc", "inline": "a", "mapped": "ab"}.items():
        status = space.settled(name)
        for condition in status["Validated"], status["Stored"]:
            assert (condition["status"], condition["observedGeneration"]) == ("True", 1)
        assert stored(space, name) == list(names)
    (owner,) = space.get("configmap", "inline.toolspan")["metadata"]["ownerReferences"]
    assert (owner["uid"], owner["controller"]) == (space.get("agenttool", "inline")["metadata"]["uid"], True)
    table = [line.split()[:3] for line in space.kubectl("get", "agenttools").splitlines()]
    assert table[:3] == [["NAME", "READY", "TOOLS"], ["fetched", "True", "3"], ["inline", "True", "1"]]
    eventually(lambda: space.events().count(("Normal", "Stored")) == 3)


def test_the_crds_take_the_samples_of_the_formats_own_project(cluster):
    """As a dry run, since the operator would fetch the addresses that they name."""
    samples = sorted((ROOT.parent / "shared/specs/flokoa/samples").glob("*.yaml"))
    if not samples:
        pytest.skip("../shared is not there")
    cluster.kubectl("create", "namespace", "customer-service")
    documents = [document for sample in samples for document in yaml.safe_load_all(sample.read_text())]
    ours = [each for each in documents if each and each["kind"] in ("Agent", "AgentTool")]
    taken = cluster.kubectl(
        "create", "--dry-run=server", "-ojsonpath={.spec}{'\\n'}", "-f-", text=yaml.dump_all(ours)
    )
    assert [json.loads(line) for line in taken.splitlines()] == [each["spec"] for each in ours]


def test_a_failed_refresh_keeps_the_last_good_spec_and_recovers(space, api):
    api.stop()
    space.apply(tool("pets", api.url))
    status = space.settled("pets", "FetchFailed")
    assert (status["Validated"]["status"], status["Stored"]["message"]) == ("False", "Nothing is stored")
    assert "could not connect" in status["Validated"]["message"]

    api.spec = spec("a")
    api.start()
    space.settled("pets", tools=1)
    api.spec = '{"CLASSIFIED": '
    status = space.settled("pets", "InvalidSpec")
    assert (status["Stored"]["status"], status["tools"], stored(space, "pets")) == ("False", 1, ["a"])
    assert "not valid JSON or YAML, at line 1" in status["Validated"]["message"]
    eventually(lambda: ("Warning", "InvalidSpec") in space.events())
    assert "CLASSIFIED" not in space.kubectl("get", "agenttools,events", "-ojson")

    api.spec = spec("a", "b")
    assert space.settled("pets", tools=2)["Validated"]["status"] == "True"
    assert stored(space, "pets") == ["a", "b"]


def test_a_wrong_field_is_named_until_it_is_mended(space, api):
    space.apply(tool("pets", api.url, value=spec("a"), endpointPath="/openapi.json"))
    message = space.settled("pets", "InvalidManifest")["Validated"]["message"]
    assert message.startswith("`spec.openApi.openApiSchema` must have exactly one of")
    space.apply(tool("pets", api.url, value=spec("a")))
    assert space.settled("pets")["Stored"]["observedGeneration"] == 2


def test_a_named_port_is_looked_up(space):
    pets = tool("pets", None, value=spec("a"))
    pets["spec"]["openApi"]["serviceRef"] = {"name": "api", "portName": "web"}
    space.apply(pets)
    assert "needs the Service" in space.settled("pets", "ReferenceNotFound")["Validated"]["message"]
    ports = {"clusterIP": "None", "ports": [{"name": "web", "port": 8081}]}
    space.apply(
        {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "api"}, "spec": ports},
        agent("bot", "pets"),
    )
    with load_agent(f"{space.name}/bot") as tools:
        assert tools.request("a").url == f"http://api.{space.name}.svc.cluster.local:8081/a"


def test_a_config_map_of_someone_else_is_left_alone(space, api):
    space.apply(config_map("pets.toolspan", mine="yes"))
    before = space.get("configmap", "pets.toolspan")
    space.apply(tool("pets", api.url, value=spec("a")))
    assert space.settled("pets", "ConfigMapNotOwned")["Validated"]["status"] == "True"
    assert space.get("configmap", "pets.toolspan") == before
    space.kubectl("delete", "configmap", "pets.toolspan")
    space.settled("pets")


def test_a_tool_that_is_made_again_takes_over_its_config_map(space, api):
    space.apply(tool("pets", api.url, value=spec("a")))
    space.settled("pets")
    space.kubectl("delete", "agenttool", "pets")
    space.apply(tool("pets", api.url, value=spec("b")))
    space.settled("pets")
    assert stored(space, "pets") == ["b"]


def test_a_large_spec_fits_and_one_that_cannot_is_refused(space, api):
    noise = random.Random(8)
    large = spec(*(f"op{at}" for at in range(1500)))
    for item in large["paths"].values():
        item["get"]["responses"] = {"200": {"description": noise.randbytes(1000).hex()}}
    api.spec = json.dumps(large)
    space.apply(tool("large", api.url))
    space.settled("large", tools=1500)
    for item in large["paths"].values():
        schema = {"type": "object", "description": noise.randbytes(1000).hex()}
        item["get"]["responses"] = {"200": {"content": {"application/json": {"schema": schema}}}}
    large["paths"]["/another"] = {"get": {"operationId": "another"}}
    api.spec = json.dumps(large)
    assert "without the schemas of its answers" in space.settled("large", tools=1501)["Stored"]["message"]
    for item in large["paths"].values():
        item["get"]["description"] = noise.randbytes(1000).hex()
    api.spec = json.dumps(large)
    assert space.settled("large", "TooLarge")["tools"] == 1501


def test_templates_become_tools_and_go_with_their_entries(space, api):
    def template(name, *ids):
        return {"name": name, "template": declared(api.url, value=spec(*ids))}

    space.apply(tool("bot.taken", api.url, value=spec("mine")))
    space.apply(agent("bot", template("one", "a"), template("two", "b"), template("taken", "c")))
    space.settled("bot.two")
    eventually(lambda: ("Warning", "AgentToolNotOwned") in space.events())
    space.apply(agent("bot", template("one", "a", "b")))
    space.settled("bot.one", tools=2)
    assert (space.get("agenttool", "bot.two"), stored(space, "bot.taken")) == (None, ["mine"])


def test_a_config_map_that_cannot_be_written_keeps_the_last_good_spec(space, api):
    space.apply(tool("pets", api.url, value=spec("a")))
    space.settled("pets")
    space.kubectl("label", "configmap", "pets.toolspan", "team=shop")
    space.apply(tool("pets", api.url, value=spec("b")))
    eventually(lambda: stored(space, "pets") == ["b"])
    assert space.get("configmap", "pets.toolspan")["metadata"]["labels"]["team"] == "shop"
    space.kubectl("patch", "configmap", "pets.toolspan", "-p", '{"immutable": true}')
    space.apply(tool("pets", api.url, value=spec("b", "c")))
    assert space.settled("pets", "StoreRefused")["tools"] == 1


def test_a_resource_that_nests_deeply_stops_no_other(operator, space, api):
    deep = spec("a") | {"x-deep": json.loads('{"in":' * 300 + "1.5" + "}" * 300)}
    template = {"name": "deep", "template": declared(api.url, value=deep)}
    operator.kill()
    space.apply(tool("deep", api.url, value=deep), agent("bot", template))
    operator.start("--refresh=1")
    space.apply(tool("pets", api.url, value=spec("a")))
    space.settled("pets")
    assert "nested past the limit" in space.settled("deep", "InvalidManifest")["Validated"]["message"]
