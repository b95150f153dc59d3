"""One table of options, through a spec, the environment, a catalog and a manifest."""

import json
import threading
from contextlib import ExitStack

import pytest
from loopback import api

import toolspan


def parameter(name, place="query"):
    return {"name": name, "in": place, "description": "One thing", "schema": {"type": "string"}}


def operation(name, tag, *parameters):
    prose = "It does this. " * 30
    return {"operationId": name, "description": prose, "tags": [tag], "parameters": list(parameters)}


SPEC = {
    "openapi": "3.1.0",
    "info": {"title": "Notes", "version": "1"},
    "paths": {
        "/notes": {
            "get": operation("list", "notes", parameter("owner")),
            "post": operation("add", "notes", parameter("owner")),
        },
        "/files/{path}": {"get": operation("read", "files", parameter("path", "path"))},
        "/busy": {"get": operation("busy", "faults")},
    },
}


def answer(request):
    path, _, query = request.path.partition("?")
    if path == "/busy":
        return 503, {}, {"retry-after": "0"}
    more = {"link": '</notes?page=2>; rel="next"'} if path == "/notes" and "page" not in query else {}
    return 200, [{"id": request.path, "text": "word " * 40}], more


def conduct(tools, server):
    """All that the options can change: what the model sees, what waits, what is sent, and what it reads."""
    found = {}
    for tool in tools:
        server.seen.clear()
        arguments = {argument.name: "a/b" for argument in tool.arguments}
        result = tools.call(tool.name, arguments, context={"user": "ann"}, approved=True)
        sent = [(seen.path, seen.headers.get("x-team"), seen.headers.get("x-app")) for seen in server.seen]
        found[tool.name] = (
            tool.description.removeprefix("Notes. "),
            tool.input_schema,
            tool.requires_approval,
            sent,
            result.text,
        )
    return found


def camel(name):
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)


class Sources:
    """Each method keeps `stored` in its own way, and gives none if it has no way to."""

    def __init__(self, folder, url):
        self.folder, self.url = folder, url
        self.path = folder / "spec.json"
        self.path.write_text(json.dumps(SPEC))

    def all(self):
        return self.spec, self.environment, self.catalog, self.manifest

    def spec(self, stored, given):
        return None if stored else toolspan.load(self.path, base_url=self.url, **given)

    def environment(self, stored, given):
        variables = {"OPENAPI_URL": self.path, "OPENAPI_BASE_URL": self.url}
        names = {"timeout": "TIMEOUT_SEC", "methods": "METHODS", "exclude_tags": "EXCLUDE_TAGS"}
        for option, value in stored.items():
            if option not in names:
                return None
            variables[f"OPENAPI_{names[option]}"] = ",".join(value) if isinstance(value, list) else value
        return toolspan.from_env(variables, **given)

    def catalog(self, stored, given):
        settings = dict(stored)
        bindings = settings.pop("tools", {})
        of_provider = {
            "headers",
            "timeout",
            "retries",
            "max_result_chars",
            "detail",
            "keep_slashes",
            "queries",
            "per_user",
        }
        if not of_provider.issuperset(settings) or "tools" in given:
            return None
        catalog = toolspan.Catalog()
        catalog.add_provider("notes", SPEC, base_url=self.url, **settings)
        catalog.set_agent(
            "desk", tools={tool.name: bindings.get(tool.name, {}) for tool in catalog.toolset()}
        )
        return catalog.toolset("desk", **given)

    def manifest(self, stored, given):
        extras = {camel(option): value for option, value in stored.items()}
        extras["tools"] = {
            name: {camel(option): value for option, value in own.items()}
            for name, own in extras.get("tools", {}).items()
        }
        target = {"url": self.url, "headers": extras.pop("headers", {}), "openApiSchema": {"value": SPEC}}
        resource = {
            "apiVersion": "agent.flokoa.ai/v1alpha1",
            "kind": "AgentTool",
            "metadata": {"name": "notes"},
            "spec": {"type": "openapi", "description": "Notes", "openApi": target, "toolspan": extras},
        }
        path = self.folder / "manifest.json"
        path.write_text(json.dumps(resource))
        return toolspan.load(path, **given)


def assert_alike(tmp_path, stored, given, expected, fewest):
    with api(answer) as server, ExitStack() as stack:
        sources = Sources(tmp_path, server.url)
        wanted = conduct(stack.enter_context(sources.spec({}, expected)), server)
        tried = 0
        for source in sources.all():
            tools = source(stored, given)
            if tools is not None:
                assert conduct(stack.enter_context(tools), server) == wanted, source.__name__
                tried += 1
        assert tried >= fewest


OPTIONS = [
    {"operations": ["list"]},
    {"tags": ["files"]},
    {"paths": ["/notes"]},
    {"methods": ["POST"]},
    {"exclude_operations": ["busy"]},
    {"exclude_tags": ["faults"]},
    {"exclude_paths": ["/busy"]},
    {"exclude_methods": ["GET"]},
    {"headers": {"X-Team": "{{user}}"}},
    {"prefix": "my"},
    {"keep_slashes": ["path"]},
    {"pins": {"owner": "bo"}},
    {"from_context": {"owner": "user"}},
    {"require_approval": "all"},
    {"require_approval": "none"},
    {"loop_responses": True},
    {"detail": "compact"},
    {"retries": 0},
    {"max_result_chars": 150},
    {"queries": False},
    {"per_user": True},
    {"tools": {"list": {"fields": ["id"], "pins": {"owner": "bo"}, "require_approval": True}}},
    {"tools": {"add": {"effect": "read"}, "list": {"effect": "write"}}},
    {"tools": {"list": {"headers": {"X-Team": "{{user}}"}}}},
    {"tools": {"list": {"validate": False}}},
]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_an_option_does_the_same_wherever_it_is_given(tmp_path, options):
    with api(answer) as server:
        sources = Sources(tmp_path, server.url)
        with sources.spec({}, options) as changed, sources.spec({}, {}) as plain:
            assert conduct(changed, server) != conduct(plain, server)
    assert_alike(tmp_path, {}, options, options, fewest=3)
    assert_alike(tmp_path, options, {}, options, fewest=1)
    assert_alike(tmp_path, options, dict.fromkeys(options.keys() - {"tools"}), options, fewest=1)


def of_add(**settings):
    return {"tools": {"add": settings}}


@pytest.mark.parametrize(
    ("stored", "given", "expected"),
    [
        ({"per_user": True}, {"per_user": False}, {"per_user": True}),
        ({"retries": 0}, {"retries": 1}, {"retries": 1}),
        ({"detail": "compact"}, {"detail": "full"}, {}),
        (
            {"headers": {"X-Team": "a", "X-App": "a"}},
            {"headers": {"x-team": "b"}},
            {"headers": {"X-Team": "b", "X-App": "a"}},
        ),
        ({"pins": {"owner": "bo"}}, {"from_context": {"owner": "user"}}, {"from_context": {"owner": "user"}}),
        (of_add(require_approval=False), {"require_approval": "all"}, {"require_approval": "all"}),
        (of_add(require_approval=False), {"require_approval": "writes"}, {}),
        (of_add(headers={"X-Team": "a"}), {"headers": {"x-team": "b"}}, {"headers": {"X-Team": "b"}}),
        (of_add(effect="write"), of_add(effect="read"), {}),
        (of_add(effect="read"), {"require_approval": "writes"}, of_add(effect="read")),
        (of_add(require_approval=True), {"require_approval": "none"}, {}),
        ({"require_approval": "all"}, of_add(require_approval=False), {"require_approval": "all"}),
        (
            of_add(require_approval=False),
            {"require_approval": "all", **of_add(require_approval=False)},
            {"require_approval": "all", **of_add(require_approval=False)},
        ),
    ],
    ids=str,
)
def test_a_given_option_meets_a_stored_one_in_the_same_way(tmp_path, stored, given, expected):
    assert_alike(tmp_path, stored, given, expected, fewest=1)


def test_a_timeout_holds_wherever_it_is_given(tmp_path):
    released = threading.Event()

    def stall(request):
        released.wait(20)
        return 200, []

    with api(stall) as server, ExitStack() as stack:
        stack.callback(released.set)
        sources, short = Sources(tmp_path, server.url), {"timeout": 0.05}
        given = [source({}, short) for source in sources.all()]
        for tools in [*given, sources.environment(short, {}), sources.catalog(short, {})]:
            assert "timed out" in stack.enter_context(tools).call("list").text


def test_a_missing_auth_never_falls_back_on_the_environment(tmp_path):
    variables = {"OPENAPI_URL": Sources(tmp_path, None).path, "OPENAPI_BEARER_TOKEN": "of-the-program"}
    with pytest.raises(toolspan.ToolspanError, match="The `auth` that was passed is None"):
        toolspan.from_env(variables, auth=None)
