"""Runs tests/mcp-messages.json on the server, as the Node suite does on the adapter."""

import json
from base64 import b64decode
from pathlib import Path

import pytest
from serving import notes_api, over_http

CASES = json.loads((Path(__file__).parents[2] / "mcp-messages.json").read_text())
LONG = "n" * 1001
CUT = f'"{"n" * 500}" [301 characters not shown] "{"n" * 200}"'


def each(kind):
    return pytest.mark.parametrize("case", CASES[kind], ids=lambda case: case["name"])


def spelled_out(text):
    return text.replace("LONG", LONG).replace("CUT", CUT)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with notes_api(tmp_path_factory.mktemp("messages")) as api:
        api.file.write_text(json.dumps(CASES["spec"]))
        with over_http(*api.words, "--base-url", api.url) as server:
            yield api, server


@each("results")
def test_a_result(served, case):
    api, server = served
    api.answer = lambda _: (case["status"], b64decode(case["base64"]), {"content-type": case["media_type"]})
    result = server.post("read").json()["result"]
    for block, expected in zip(result["content"], case["blocks"], strict=True):
        flat = block | block.get("resource", {})
        assert flat | expected == flat
        assert flat.get("uri", "toolspan://files/").startswith("toolspan://files/")
    assert result["isError"] == (case["status"] != 200)


@each("questions")
def test_a_question(served, case):
    api, server = served
    arguments = json.loads(spelled_out(json.dumps(case["arguments"])))
    asked = server.post(case["tool"], arguments=arguments).json()["result"]["inputRequests"]["approval"]
    lines = [f"Allow `{case['tool']}` to send this request?", "```", *case["lines"], "```"]
    message = spelled_out("\n".join(lines)).replace("https://notes.test", api.url)
    assert asked["method"] == "elicitation/create"
    assert asked["params"] == {"mode": "form", "message": message, "requestedSchema": CASES["form"]}


def test_no_number_of_members_is_too_many(served):
    members = {f"member{number}": number for number in range(5000)}
    result = served[1].post("json", arguments={"more": members}).json()["result"]
    question, _, request = result["inputRequests"]["approval"]["params"]["message"].partition("\n")
    assert question.endswith("It has 5008 lines: read them all.")
    assert json.loads(request.strip("`\n").partition("\n\n")[2]) == {"more": members}


@each("answers")
def test_an_answer(served, case):
    api, server = served
    api.answer = lambda _: (200, b"done", {"content-type": "text/plain"})
    api.sent.clear()
    capabilities = {} if case["elicitation"] is None else {"elicitation": case["elicitation"]}
    call = {"capabilities": capabilities, "arguments": {"body": "a"}}
    result = server.post("write", **call).json()["result"]
    if "requestState" in result:
        reply = {"requestState": result["requestState"], "inputResponses": {"approval": case["answer"]}}
        result = server.post("write", **call, **reply).json()["result"]
    assert case["comes_to"] in result["content"][0]["text"]
    assert len(api.sent) == (case["comes_to"] == "done")
