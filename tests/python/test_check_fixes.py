"""What would stop a task comes first, and each such finding goes when its fix is pasted as printed."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from program import TOOLSPAN, command

import toolspan

OBSTACLES = ["refused_token_url", "hidden_credential", "escaped_slashes", "read_by_post"]
FLOWS = {"clientCredentials": {"tokenUrl": "https://login.test/token", "scopes": {}}}
SCHEMES = {
    "oauth": {"type": "oauth2", "flows": FLOWS},
    "key": {"type": "apiKey", "in": "query", "name": "key"},
}


def parameter(name, place, required=False, **schema):
    return {"name": name, "in": place, "required": required, "schema": {"type": "string", **schema}}


def spec(path="/notes", method="get", server=None, **operation):
    operation = {"operationId": "listNotes", "summary": "List the notes", **operation}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Notes", "version": "1"},
        "servers": [server or {"url": "https://api.test"}],
        "paths": {path: {method: operation}},
        "components": {"securitySchemes": SCHEMES},
    }


BOT = {"url": "https://api.test/bot{token}", "variables": {"token": {"default": "sample"}}}
CASES = {
    "a read": ("read_by_post", spec(method="post")),
    "a path": ("escaped_slashes", spec("/notes/{path}", parameters=[parameter("path", "path", True)])),
    "a token URL": ("refused_token_url", spec(security=[{"oauth": []}])),
    "a header": ("hidden_credential", spec(parameters=[parameter("X-Api-Key", "header", default="")])),
    "a query": ("hidden_credential", spec(parameters=[parameter("api_key", "query", default="DEMO")])),
    "a cookie": ("hidden_credential", spec(parameters=[parameter("auth_token", "cookie", default="")])),
    "a scheme": (
        "hidden_credential",
        spec(parameters=[parameter("key", "query", True)], security=[{"key": []}]),
    ),
    "Authorization": ("hidden_credential", spec(parameters=[parameter("Authorization", "header", True)])),
    "a server": ("hidden_credential", spec(server=BOT)),
}
NODE = """
const { check } = await import(process.argv[1]);
console.log(JSON.stringify(await check(process.argv[2], eval(`({${process.argv[3]}})`))));
"""


def shell(line):
    path = f"{Path(TOOLSPAN).parent}{os.pathsep}{os.environ['PATH']}"
    ran = subprocess.run(line, shell=True, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def in_python(file, line):
    return [finding._asdict() for finding in toolspan.check(file, **eval(f"dict({line})"))]


def in_node(file, line):
    entry = (Path(__file__).parents[2] / "npm/dist/node.js").as_uri()
    return json.loads(subprocess.check_output(["node", "--input-type=module", "-e", NODE, entry, file, line]))


def with_flags(file, line):
    return json.loads(shell(f"toolspan check --json {file} {line}"))


def in_catalog(file, line):
    path = file.with_name("it's a catalog.json")
    if not line:
        catalog = toolspan.Catalog(path)
        catalog.add_provider("notes", file)
        catalog.set_agent("desk", tools=["listNotes"])
    elif line.startswith("toolspan "):
        shell(line)
        line = ""
    return with_flags(f'"{path}" --agent desk', line)


def in_manifests(file, line):
    source = {"url": "https://api.test", "openApiSchema": {"value": json.loads(file.read_text())}}
    manifests = [
        {
            "apiVersion": "agent.flokoa.ai/v1alpha1",
            "kind": "AgentTool",
            "metadata": {"name": "notes"},
            "spec": {"type": "openapi", "description": "Notes", "openApi": source},
        }
    ]
    path = file.with_name("manifests.json")
    path.write_text(json.dumps(manifests))
    return with_flags(path, line)


@pytest.mark.parametrize("check", [in_python, in_node, with_flags, in_catalog, in_manifests])
@pytest.mark.parametrize("case", CASES)
def test_a_fix_that_is_pasted_removes_its_finding(case, check, tmp_path, monkeypatch):
    if (case, check) in [("a server", in_manifests), ("Authorization", in_catalog)]:
        pytest.skip("that part of the spec is not kept")
    monkeypatch.setenv("API_KEY", "made-up-key-123")
    code, document = CASES[case]
    file = tmp_path / "api.json"
    file.write_text(json.dumps(document))
    (finding,) = [found for found in check(file, "") if found["code"] in OBSTACLES]
    assert finding["code"] == code
    (line,) = re.findall("`(.*?)`", finding["fix"])
    assert [found for found in check(file, line) if found["code"] in OBSTACLES] == [], line


def test_what_stops_a_task_is_first_and_names_are_last(tmp_path):
    document = spec("/v1", operationId="notes_v2", summary="")
    for case in ("a read", "a path"):
        document["paths"] |= CASES[case][1]["paths"]
    document["paths"] |= spec("/me", operationId="getMe", security=[{"oauth": []}])["paths"]
    document["info"]["version"] = 1
    file = tmp_path / "api.json"
    file.write_text(json.dumps(document))

    codes = [finding.code for finding in toolspan.check(file)]
    assert codes[:4] == ["refused_token_url", "escaped_slashes", "read_by_post", "wrong_type"]
    assert set(codes[-2:]) == {"version_in_name", "name_not_verb_first"}
    assert [finding["code"] for finding in json.loads(command("check", "--json", file).stdout)] == codes
    assert re.findall(r"\[(\w+)\]$", command("check", file).stdout, re.MULTILINE) == codes
