"""A note's call, made by a strict model through `respond`. The rules of notes are tested in the core."""

import json
import re
from urllib.parse import parse_qs, urlsplit

import jsonschema
from loopback import api

import toolspan

SPEC = {"openapi": "3.1.0", "paths": {"/chats": {"get": {"operationId": "list_chats"}}}}
CHATS = [{"id": at, "topic": "word " * 40} for at in range(60)]


def chats(request):
    [start] = map(int, parse_qs(urlsplit(request.path).query).get("$skiptoken", [0]))
    link = {"@odata.nextLink": f"/chats?$skiptoken={start + 20}"} if start + 20 < len(CHATS) else {}
    return 200, {"value": CHATS[start : start + 20], **link}


def test_each_call_may_go_to_another_replica():
    arguments, seen = {"_query": None}, []
    with api(chats) as server:
        while arguments and len(server.seen) < len(CHATS):
            with toolspan.load(SPEC, base_url=server.url, max_result_chars=2000) as replica:
                [definition] = replica.definitions("openai-responses", strict=True)
                assert definition["strict"]
                jsonschema.validate(arguments, definition["parameters"])
                call = {"call_id": "1", "name": "list_chats", "arguments": json.dumps(arguments)}
                response = {"object": "response", "output": [{"type": "function_call", **call}]}
                told = json.loads(replica.respond(response).messages[-1]["output"])
            seen += told["value"]
            advice = re.search(r"\{.*\}", told.get("_note", ""))
            arguments = advice and json.loads(advice[0])
    assert seen == CHATS
