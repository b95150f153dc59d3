"""`respond`, between each provider's own SDK and a loopback stand-in for both the provider and the API."""

import asyncio
import base64
import json
import signal
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import anthropic
import botocore.config
import botocore.session
import httpx2
import openai
import pytest
from google import genai

import toolspan

DATA = Path(__file__).parents[1] / "respond"
SHOP, PROVIDERS = (json.loads((DATA / name).read_text()) for name in ("shop.json", "providers.json"))


class StandIn(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if answer := SHOP["api"].get(self.path):
            self.server.calls.append(self.path)
        else:
            # Gemini's API reads both spellings, and its SDK mixes them.
            body = body.replace(b'"inline_data": {"mime_type"', b'"inlineData": {"mimeType"')
            self.server.prompt = json.loads(body)
            response = PROVIDERS[self.path.split("/")[1]]["response"]
            answer = {"status": 200, "type": "application/json", "text": json.dumps(response)}
        self.send_response(answer["status"])
        self.send_header("content-type", answer["type"])
        self.end_headers()
        self.wfile.write(answer["text"].encode() if "text" in answer else base64.b64decode(answer["base64"]))

    do_GET = do_POST

    def log_message(self, *_):
        """Keeps the tests' output quiet."""


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.calls, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def ask_chat(url, tools, messages, method="create"):
    with openai.OpenAI(base_url=url, api_key="dummy") as client:
        definitions = tools.definitions("openai", strict=method == "parse")
        return getattr(client.chat.completions, method)(model="m", messages=messages, tools=definitions)


def ask_responses(url, tools, messages, method="create"):
    with openai.OpenAI(base_url=url, api_key="dummy") as client:
        definitions = tools.definitions("openai-responses")
        return getattr(client.responses, method)(model="m", input=messages, tools=definitions)


def ask_anthropic(url, tools, messages):
    with anthropic.Anthropic(base_url=url, api_key="dummy") as client:
        definitions = tools.definitions("anthropic")
        return client.messages.create(model="m", max_tokens=99, messages=messages, tools=definitions)


def gemini(url):
    return genai.Client(vertexai=False, api_key="dummy", http_options={"base_url": url})


def ask_gemini(url, tools, messages):
    with gemini(url) as client:
        config = {"tools": [{"function_declarations": tools.definitions("gemini")}]}
        return client.models.generate_content(model="m", contents=messages, config=config)


def ask_interactions(url, _, messages):
    with gemini(url) as client:
        return client.interactions.create(model="m", input=messages)


def ask_bedrock(url, tools, messages):
    keys = {"aws_access_key_id": "dummy", "aws_secret_access_key": "dummy"}
    config = botocore.config.Config(defaults_mode="legacy")
    session = botocore.session.get_session()
    client = session.create_client("bedrock-runtime", "us-east-1", endpoint_url=url, config=config, **keys)
    with closing(client):
        definitions = {"tools": tools.definitions("bedrock")}
        return client.converse(modelId="m", messages=messages, toolConfig=definitions)


QUESTION = {"role": "user", "content": "Hi"}
SDKS = {
    "openai": (ask_chat, "messages", QUESTION),
    "openai-responses": (ask_responses, "input", QUESTION),
    "anthropic": (ask_anthropic, "messages", QUESTION),
    "gemini": (ask_gemini, "contents", {"role": "user", "parts": [{"text": "Hi"}]}),
    "gemini-interactions": (
        ask_interactions,
        "input",
        {"type": "user_input", "content": [{"type": "text", "text": "Hi"}]},
    ),
    "bedrock": (ask_bedrock, "messages", {"role": "user", "content": [{"text": "Hi"}]}),
}


@pytest.mark.parametrize(
    ("provider", "how"),
    [*((name, ()) for name in SDKS), ("openai", ("parse",)), ("openai-responses", ("parse",))],
)
def test_a_pause_and_a_resume_through_the_sdk(server, provider, how):
    (ask, key, question), case, url = SDKS[provider], PROVIDERS[provider], f"{server.url}/{provider}"
    with toolspan.load(SHOP["spec"], base_url=server.url) as tools:
        response = ask(url, tools, [question], *how)
        paused = tools.respond(response, auth={"token": "secret-token"})
        assert list(paused.pending) == ["c"]
        request = paused.pending["c"]
        assert (request.body, request.headers["authorization"]) == (b'{"copies":2}', "Bearer ***")
        assert "/orders" not in server.calls

        turn = tools.respond(response, approvals={"c": True})
        assert [result.status for result in turn.results] == [200, 200, 201, 404]
        assert (turn.pending, server.calls.count("/orders")) == ({}, 1)
        ask(url, tools, [question, *turn.messages], *how)
    assert server.prompt[key] == [question, *case["said"], *case["replies"]]


def test_a_dump_of_geminis_object_keeps_its_signature(server):
    with toolspan.load(SHOP["spec"], base_url=server.url, require_approval="none") as tools:
        url = f"{server.url}/gemini"
        ask_gemini(url, tools, tools.respond(ask_gemini(url, tools, "Hi").model_dump()).messages)
    assert server.prompt["contents"] == PROVIDERS["gemini"]["said"] + PROVIDERS["gemini"]["replies"]


def calling(*names):
    blocks = [{"type": "tool_use", "id": str(at), "name": name, "input": {}} for at, name in enumerate(names)]
    return {"role": "assistant", "content": blocks}


def shop(serve=lambda _: httpx2.Response(200, json={}), client=httpx2.Client, **options):
    return toolspan.load(SHOP["spec"], client=client(transport=httpx2.MockTransport(serve)), **options)


@pytest.fixture(params=["respond", "arespond"])
def respond(request):
    if request.param == "respond":
        return toolspan.Toolset.respond
    return lambda tools, response, **options: asyncio.run(tools.arespond(response, **options))


def test_reads_are_in_flight_together(respond):
    both = threading.Barrier(2, timeout=10)
    tools = shop(lambda request: httpx2.Response(200, json=[request.url.path, both.wait() < 2]))
    turn = respond(tools, json.dumps(calling("listBooks", "getCover")))
    assert [result.data for result in turn.results] == [["/books", True], ["/cover", True]]


def test_each_api_has_its_own_approver_asked_once(respond):
    asked = []

    async def approver(request, context):
        asked.append((request.tool, context["user"]))
        return True

    tools = toolspan.combine(shop(prefix="a", approver=approver), shop(prefix="b"))
    response, context = calling("a_createOrder", "b_createOrder"), {"user": object()}
    paused = respond(tools, response, context=context)
    turn = respond(tools, response, context=context, approvals={**paused.approvals, "1": False})
    assert [result.outcome for result in turn.results] == ["ok", "denied"]
    assert asked == [("a_createOrder", context["user"])]


def test_handlers(respond):
    async def later(arguments, context):
        return {"given": arguments, "city": context["city"]}

    async def broken(*_):
        raise KeyError("zone")

    handlers = {"later": later, "text": lambda *_: "noon", "broken": broken, "odd": lambda *_: object()}
    turn = respond(shop(), calling(*handlers), handlers=handlers, context={"city": "Zürich"})
    assert [(block["content"], "is_error" in block) for block in turn.replies[0]["content"]] == [
        ('{"given":{},"city":"Zürich"}', False),
        ("noon", False),
        ("`broken` failed: KeyError: 'zone'", True),
        ("`odd` failed: TypeError: a object is not JSON", True),
    ]


def test_half_a_character_does_not_cost_the_turn():
    response = calling("listBooks")
    response["content"].append({"type": "text", "text": "\ud83d"})
    assert shop().respond(response).results[0].ok


def test_an_interrupt_waits_for_no_read_and_nothing_more_is_sent():
    methods, readers = [], []
    both, interrupted = threading.Barrier(2), threading.Event()

    def serve(request):
        methods.append(request.method)
        readers.append(threading.current_thread())
        if both.wait(60) == 0:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
        interrupted.wait(60)
        return httpx2.Response(503, headers={"retry-after": "0"})

    before = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            shop(serve, require_approval="none").respond(calling("listBooks", "getCover", "createOrder"))
    finally:
        signal.signal(signal.SIGUSR1, before)
    assert all(reader.is_alive() for reader in readers)
    interrupted.set()
    for reader in readers:
        reader.join()
    assert methods == ["GET", "GET"]


def test_cancelling_stops_the_reads_and_starts_no_write():
    events = []

    async def main():
        both = asyncio.Barrier(3)

        async def serve(request):
            try:
                await both.wait()
                await asyncio.Event().wait()
            finally:
                events.append(request.method)

        tools = shop(serve, httpx2.AsyncClient, require_approval="none")
        task = asyncio.create_task(tools.arespond(calling("listBooks", "getCover", "createOrder")))
        await both.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert events == ["GET", "GET"]

    asyncio.run(main())


@pytest.mark.parametrize(
    ("response", "options", "message"),
    [
        (object(), {}, "Cannot read the response"),
        ("Hello", {}, "not JSON"),
        (calling(), {"approval": {}}, "`approvals`"),
        (calling(), {"approvals": {"0": "yes"}}, "approvals.0"),
        (calling(), {"handlers": {"clock": "noon"}}, "names to functions"),
    ],
)
def test_the_programs_mistakes(response, options, message):
    with pytest.raises(toolspan.ToolspanError, match=message):
        shop().respond(response, **options)
