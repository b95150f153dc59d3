"""Tasks on kube-apiserver, judged by what kubectl then finds."""

import copy
import itertools
import json

import pytest

import toolspan

LABELS = {"app": "shop", "tier": "web"}
WEB = {
    "name": "web",
    "image": "shop:1",
    "ports": [{"containerPort": 8080}],
    "readinessProbe": {"httpGet": {"path": "/ready", "port": 8080}},
}
DEPLOYMENT = {
    "apiVersion": "apps/v1",
    "kind": "Deployment",
    "metadata": {"name": "shop", "labels": LABELS},
    "spec": {
        "replicas": 2,
        "selector": {"matchLabels": {"app": "shop"}},
        "template": {
            "metadata": {"labels": {"app": "shop"}},
            "spec": {"containers": [WEB, {"name": "proxy", "image": "proxy:7"}]},
        },
    },
}
_numbers = itertools.count()


@pytest.fixture(params=["/openapi/v2", "/openapi/v3/apis/apps/v1"], ids=["v2", "v3"])
def model(request, cluster, model_of):
    url, authority = f"https://127.0.0.1:{cluster.port}", str(cluster.folder / "ca.pem")
    return model_of(url + request.param, base_url=url, auth={"token": cluster.token}, verify_ssl=authority)


@pytest.fixture
def namespace(cluster):
    name = f"task-{next(_numbers)}"
    cluster.kubectl("create", "namespace", name)
    return name


@pytest.fixture
def stored(cluster, namespace):
    return lambda: json.loads(cluster.kubectl("get", "deployment", "shop", "-n", namespace, "-ojson"))


@pytest.fixture
def before(cluster, namespace, stored):
    cluster.kubectl("create", "-n", namespace, "-f-", text=json.dumps(DEPLOYMENT))
    return stored()


def containers(deployment):
    return deployment["spec"]["template"]["spec"]["containers"]


def find(model, namespace):
    (found,) = model.call("listAppsV1NamespacedDeployment", namespace=namespace)["items"]
    return found, {"namespace": namespace, "name": found["metadata"]["name"]}


def test_create_a_deployment_with_a_numeric_probe_port(model, namespace, stored):
    model.call("createAppsV1NamespacedDeployment", namespace=namespace, **DEPLOYMENT)
    web, proxy = containers(stored())
    assert (web["readinessProbe"]["httpGet"]["port"], proxy["image"]) == (8080, "proxy:7")


def test_change_one_containers_image_and_keep_the_rest(model, namespace, before, stored):
    found, where = find(model, namespace)
    name = next(each["name"] for each in containers(found) if each["image"] == "shop:1")
    change = {"spec": {"template": {"spec": {"containers": [{"name": name, "image": "shop:2"}]}}}}
    model.call("patchAppsV1NamespacedDeployment", **where, body=change)

    expected = copy.deepcopy(before)
    containers(expected)[0]["image"] = "shop:2"
    assert stored()["spec"] == expected["spec"]


def test_remove_a_label(model, namespace, before, stored):
    _, where = find(model, namespace)
    model.call("patchAppsV1NamespacedDeployment", **where, body={"metadata": {"labels": {"tier": None}}})
    after = stored()
    assert (after["metadata"]["labels"], after["spec"]) == ({"app": "shop"}, before["spec"])


def test_apply_a_json_patch(model, namespace, before, stored):
    found, where = find(model, namespace)
    patch = [
        {"op": "test", "path": "/metadata/resourceVersion", "value": found["metadata"]["resourceVersion"]},
        {"op": "replace", "path": "/spec/replicas", "value": 5},
        {"op": "remove", "path": "/spec/template/spec/containers/1"},
    ]
    model.call("patchAppsV1NamespacedDeployment", **where, body=patch)
    # The version has moved on, so the same patch is now refused.
    assert "422" in model.fail("patchAppsV1NamespacedDeployment", **where, body=patch)
    after = stored()
    assert (after["spec"]["replicas"], containers(after)) == (5, containers(before)[:1])


@pytest.mark.parametrize("options", [{}, {"kind": "DeleteOptions"}], ids=["no body", "a body"])
def test_try_a_deletion_and_then_make_it(model, namespace, before, stored, options):
    _, where = find(model, namespace)
    model.call("deleteAppsV1NamespacedDeployment", **where, **options, dryRun="All")
    assert stored() == before
    model.call("deleteAppsV1NamespacedDeployment", **where, **options)
    assert model.call("listAppsV1NamespacedDeployment", namespace=namespace)["items"] == []


def test_the_index_gives_the_tools_of_every_group(cluster, model_of, namespace, stored):
    url, authority = f"https://127.0.0.1:{cluster.port}", str(cluster.folder / "ca.pem")
    model = model_of(url + "/openapi/v3", base_url=url, auth={"token": cluster.token}, verify_ssl=authority)
    settings = {"metadata": {"name": "shop"}, "data": {"mode": "live"}}
    model.call("createCoreV1NamespacedConfigMap", namespace=namespace, **settings)
    model.call("createAppsV1NamespacedDeployment", namespace=namespace, **DEPLOYMENT)
    assert model.call("listBatchV1NamespacedJob", namespace=namespace)["items"] == []
    assert cluster.kubectl("get", "configmap", "shop", "-n", namespace, "-ojsonpath={.data.mode}") == "live"
    assert stored()["spec"]["replicas"] == 2


def test_the_index_has_the_operations_of_the_older_whole_document(cluster):
    url, authority = f"https://127.0.0.1:{cluster.port}", str(cluster.folder / "ca.pem")
    options = {"base_url": url, "auth": {"token": cluster.token}, "verify_ssl": authority}
    whole, indexed = (toolspan.load(f"{url}/openapi/{version}", **options) for version in ("v2", "v3"))
    assert {tool.name for tool in indexed} == {tool.name for tool in whole}
    assert [note for note in indexed.diagnostics if "reference" in note.code] == []
