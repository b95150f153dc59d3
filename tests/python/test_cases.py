"""Runs tests/cases, as the Rust and Node suites do."""

import json
from email import message_from_bytes
from pathlib import Path
from urllib.parse import parse_qsl, unquote

import pytest
from jsonschema import Draft202012Validator

import toolspan

CASES = [
    case
    for file in sorted(Path(__file__).parents[1].glob("cases/*.json"))
    for case in json.loads(file.read_bytes())
]


def arguments(tool, by_location):
    named = {}
    for location, given in by_location.items():
        here = {argument.key: argument.name for argument in tool.arguments if argument.location == location}
        if None in here or location == "querystring":
            named[next(iter(here.values()))] = given
        else:
            named |= {here.get(key, key): value for key, value in given.items()}
    return named


def by_name(pairs):
    return sorted(map(tuple, pairs), key=lambda pair: pair[0])


def split_url(url):
    start, _, query = url.partition("?")
    return start, by_name(map(unquote, pair.partition("=")[::2]) for pair in query.split("&"))


def check_parts(request, expected):
    head = f"content-type: {request.headers['content-type']}\r\n\r\n".encode()
    for part, want in zip(message_from_bytes(head + request.body).get_payload(), expected, strict=True):
        text = part.get_payload(decode=True).decode()
        found = {
            "name": part.get_param("name", header="content-disposition"),
            "text": text,
            "json": json.loads(text) if "json" in want else None,
            "content_type": part["content-type"],
            "has_filename": part.get_filename() is not None,
        }
        assert {key: found[key] for key in want} == want


def check(request, key, expected):
    headers = {name.lower(): value for name, value in request.headers.items()}
    if "content-type" in headers:
        headers["content-type"] = headers["content-type"].split(";")[0]
    body = (request.body or b"").decode()
    match key:
        case "method":
            assert request.method == expected
        case "url":
            assert split_url(request.url) == split_url(expected)
        case "raw_query":
            assert all(part in request.url for part in expected)
        case "headers":
            assert {name: headers[name.lower()] for name in expected} == expected
        case "no_headers":
            assert not headers.keys() & {name.lower() for name in expected}
        case "json":
            assert json.loads(body) == expected
        case "text":
            assert body == expected
        case "form":
            assert by_name(parse_qsl(body, keep_blank_values=True)) == by_name(expected)
        case _:
            check_parts(request, expected)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(case):
    read = toolspan.parse if isinstance(case["spec"], str) else toolspan.load
    tools = read(case["spec"], **case.get("options", {}))
    tool = next(tool for tool in tools if f"{tool.method} {tool.path}" == case["operation"])
    assert len(tools) == case.get("tool_count", len(tools))
    assert not {argument.key for argument in tool.arguments} & set(case.get("hidden", []))
    Draft202012Validator.check_schema(tool.input_schema)
    for key, verdict in [("accepts", True), ("rejects", False)]:
        for given in case.get(key, []):
            assert Draft202012Validator(tool.input_schema).is_valid(arguments(tool, given)) == verdict
    if "error" in case:
        with pytest.raises(toolspan.ToolspanError) as raised:
            tools.request(tool.name, arguments(tool, case["input"]))
        assert all(part in str(raised.value) for part in case["error"])
    else:
        request = tools.request(tool.name, arguments(tool, case["input"]))
        for key, expected in case["expect"].items():
            check(request, key, expected)
