"""A cluster that an earlier release has been managing."""

import json
from pathlib import Path

import yaml
from resources import config_map, spec

from toolspan.kubernetes import load_agent


def restore(space, name):
    """A cluster gives each resource a new uid, so what refers to the old one is changed with it."""
    uids = {}
    for resource in yaml.safe_load_all(Path(__file__).with_name(name).read_text(encoding="utf-8")):
        old_uid, text = resource["metadata"].pop("uid"), json.dumps(resource)
        for old, new in uids.items():
            text = text.replace(old, new)
        made = json.loads(space.kubectl("create", "-f-", "-ojson", text=text))
        uids[old_uid] = made["metadata"]["uid"]
        if "status" in resource:
            with_status = json.dumps(made | {"status": resource["status"]})
            space.kubectl("replace", "--subresource=status", "-f-", text=with_status)


def test_what_an_earlier_release_stored_is_served_and_taken_over(operator, space):
    operator.kill()
    restore(space, "stored-in-format-1.yaml")
    with load_agent(f"{space.name}/bot", wait=0) as tools:
        assert [tool.name for tool in tools] == ["getOrder", "trackParcel"]
        assert tools["getOrder"].description.endswith("注文 😀")
        request = tools.request("getOrder", {"weight": 1.25})
        assert request.url == "https://orders.example/v2/getOrder?tenant=acme&weight=1.25"
        assert {name.lower(): value for name, value in request.headers.items()}["x-team"] == "shop"

    since = space.settled("orders")["Stored"]["lastTransitionTime"]
    operator.start()
    space.apply(config_map("specs", api=json.dumps(spec("getOrder", "dropOrder", "listOrders"))))
    assert space.settled("orders", tools=2)["Stored"]["lastTransitionTime"] == since

    operator.kill()
    space.kubectl("delete", "agents,agenttools", "--all", "--wait=false")
    assert space.kubectl("get", "agents,agenttools", "-oname") == ""
