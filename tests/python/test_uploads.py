"""`file:NAME` as an argument, in every host that Python can reach."""

import asyncio
import base64
import json
import logging
import os
import random
import tracemalloc
from email import message_from_bytes
from urllib.parse import parse_qs
from xml.etree import ElementTree

import httpx2
import pytest
from conftest import ROOT
from loopback import api
from native import call_natively

import toolspan

SPEC = ROOT / "tests/uploads/spec.json"
PNG = b"\x89PNG\r\n\x1a\n\xfb\xff\xfe toolspan-boundary-00000000\r\n--toolspan-boundary-00000000--"
# Several chunks, and no multiple of three.
LONG = random.Random(1).randbytes(2_500_001)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "cat.png").write_bytes(PNG)
    (tmp_path / "long.bin").write_bytes(LONG)
    (tmp_path / "notes.txt").write_text("naïve\n")
    return tmp_path


@pytest.fixture
def server():
    with api(lambda _: (200, {})) as server:
        yield server


@pytest.fixture
def load(server, folder):
    return lambda **options: toolspan.load(
        SPEC, **{"base_url": server.url, "files": folder, "require_approval": "none", **options}
    )


@pytest.fixture(params=["call", "acall", "client", "async client", "native"])
def call(request, load, server, folder):
    async def with_async_client(name, arguments, options):
        async with httpx2.AsyncClient() as client:
            tools = await toolspan.aload(SPEC, client=client, **settings, **options)
            return await tools.acall(name, arguments)

    def run(name, arguments, **options):
        if request.param == "native":
            return call_natively(str(SPEC), {**settings, **options}, [(name, arguments)])[0]
        if request.param == "async client":
            return asyncio.run(with_async_client(name, arguments, options))
        if request.param == "acall":
            return asyncio.run(load(**options).acall(name, arguments))
        with httpx2.Client() as client:
            return load(client=client if request.param == "client" else None, **options).call(name, arguments)

    settings = {"base_url": server.url, "files": str(folder), "require_approval": "none"}
    return run


def parts_of(seen):
    message = message_from_bytes(f"content-type: {seen.headers['content-type']}\r\n\r\n".encode() + seen.body)
    return [
        (p.get_filename(), p.get_content_type(), p.get_payload(decode=True)) for p in message.get_payload()
    ]


def test_streams_a_body_a_part_and_base64(call, server):
    assert call("raw", {"body": "file:long.bin"}).outcome == "ok"
    assert (
        call("parts", {"attachments": ["file:cat.png", "file:long.bin"], "title": "file:cat.png"}).outcome
        == "ok"
    )
    assert call("create", {"content": "file:long.bin"}).outcome == "ok"
    assert call("form", {"data": "file:long.bin"}).outcome == "ok"
    raw, parts, created, form = server.seen
    assert raw.body == LONG
    assert parts_of(parts) == [
        ("cat.png", "image/png", PNG),
        ("long.bin", "application/octet-stream", LONG),
        (None, "text/plain", b"file:cat.png"),
    ]
    assert json.loads(created.body) == {"content": base64.b64encode(LONG).decode()}
    assert parse_qs(form.body.decode()) == {"data": [base64.b64encode(LONG).decode()]}
    assert not any("transfer-encoding" in seen.headers for seen in server.seen)


def test_sends_it_again_after_a_failure_and_a_redirect(call, server):
    answers = [(429, {}), (307, {}, {"location": "/a"}), (308, {}, {"location": "/b"}), (200, {})]
    server.answer = lambda _: answers.pop(0)
    assert call("raw", {"body": "file:long.bin"}).outcome == "ok"
    assert [seen.path for seen in server.seen] == ["/raw", "/raw", "/a", "/b"]
    assert all(seen.body == LONG for seen in server.seen)


def test_sends_it_again_with_a_new_token(call, server):
    def answer(seen):
        if seen.path == "/token":
            return 200, {"access_token": f"token-number-{len(server.seen)}", "token_type": "bearer"}
        return (401 if len(server.seen) == 2 else 200), {}

    server.answer = answer
    auth = {
        "type": "oauth2",
        "client_id": "me",
        "client_secret": "a-long-secret",
        "token_url": f"{server.url}/token",
    }
    assert call("raw", {"body": "file:long.bin"}, auth=auth).outcome == "ok"
    assert [seen.body == LONG for seen in server.seen] == [False, True, False, True]


def test_a_file_that_changes_while_it_is_sent_is_broken_off(call, server, folder):
    size = 64 << 20
    with (folder / "growing.bin").open("wb") as file:
        file.truncate(size)

    class Changing(server.RequestHandlerClass):
        def do_POST(self):
            with (folder / "growing.bin").open("r+b") as file:
                file.seek(size - 1)
                file.write(b"!")
            received.append(self.rfile.read(size))
            self.send_error(400)

    received, server.RequestHandlerClass = [], Changing
    result = call("raw", {"body": "file:growing.bin"})
    assert result.outcome == "transport_error"
    assert "`file:growing.bin` was changed or removed" in result.text
    assert not any(b"!" in body for body in received)


STANDARD, URL_SAFE = base64.b64encode(PNG).decode(), base64.urlsafe_b64encode(PNG).decode()


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ({"content": "file:cat.png"}, {"content": STANDARD}),
        ({"content": " file: cat.png\n"}, {"content": STANDARD}),
        ({"bounded": "file:cat.png"}, {"bounded": STANDARD}),
        ({"raw": "file:cat.png"}, {"raw": URL_SAFE}),
        ({"token": "file:cat.png"}, {"token": URL_SAFE}),
        ({"avatar": "file:cat.png"}, {"avatar": f"data:image/png;base64,{STANDARD}"}),
        ({"link": "file:cat.png"}, {"link": f"data:image/png;base64,{STANDARD}"}),
        ({"link": "file:///srv/cat.png"}, None),
        ({"images": "file:cat.png"}, {"images": [STANDARD]}),
        ({"secrets": {"a": "file:cat.png"}}, {"secrets": {"a": STANDARD}}),
        ({"blob": "file:cat.png", "encoding": "base64"}, {"blob": STANDARD, "encoding": "base64"}),
        (
            {
                "items": [
                    {"kind": "text", "value": "file:cat.png"},
                    {"kind": "bytes", "value": "file:cat.png"},
                ]
            },
            {"items": [{"kind": "text", "value": "file:cat.png"}, {"kind": "bytes", "value": STANDARD}]},
        ),
        ({"title": "file:cat.png"}, None),
        ({"title": "file:///etc/hosts"}, None),
        ({"plain": "file:cat.png"}, None),
        ({"issuer": "file:cat.png"}, None),
        ({"blob": "file:nothing"}, None),
    ],
)
def test_its_place_decides_what_a_reference_is(load, server, given, sent):
    assert load().call("create", given).ok
    assert json.loads(server.seen[0].body) == (sent or given)


def test_other_kinds_of_body(load, server, folder):
    (folder / "empty").touch()
    (folder / "unnamed").write_bytes(PNG)
    tools = load()
    for name, body, sent, media_type in [
        ("text", "file:notes.txt", "naïve\n".encode(), "text/plain"),
        ("text", "file: is how it starts", b"file: is how it starts", "text/plain"),
        ("text", "file:///tmp/a", b"file:///tmp/a", "text/plain"),
        ("raw", "file:empty", b"", "application/octet-stream"),
        ("anything", "file:unnamed", PNG, "image/png"),
        ("cover", "file:cat.png", STANDARD.encode(), "image/jpeg"),
    ]:
        assert tools.call(name, {"body": body}).ok
        assert (server.seen[-1].body, server.seen[-1].headers["content-type"]) == (sent, media_type)
    assert tools.call("xml", {"data": "file:cat.png"}).ok
    assert ElementTree.fromstring(server.seen[-1].body).findtext("data") == STANDARD
    assert tools.call("either", {"photo": "file:cat.png"}).ok
    assert parts_of(server.seen[-1]) == [("cat.png", "image/png", PNG)]


def test_a_file_of_swagger_2(server, folder):
    upload = {"operationId": "add", "parameters": [{"name": "attachment", "in": "formData", "type": "file"}]}
    spec = {"swagger": "2.0", "info": {"title": "A", "version": "1"}, "paths": {"/a": {"post": upload}}}
    tools = toolspan.load(spec, base_url=server.url, files=folder)
    assert tools.call("add", {"attachment": "file:notes.txt"}, approved=True).ok
    assert parts_of(server.seen[0]) == [("notes.txt", "text/plain", "naïve\n".encode())]


def test_the_tools_of_a_catalog(server, folder):
    catalog = toolspan.Catalog()
    catalog.add_provider("uploads", SPEC, base_url=server.url)
    parameters = [{"key": "scan", "description": "The page, in base64"}]
    catalog.add_tool(
        name="fax", method="POST", url=server.url, parameters=parameters, body='{"a": "{{scan}}"}'
    )
    tools = catalog.toolset(files=folder)
    create = next(tool.name for tool in tools if tool.name.endswith("create"))
    assert tools.call("fax", {"scan": "file:cat.png"}, approved=True).ok
    assert tools.call(create, {"token": "file:cat.png", "content": "file:cat.png"}, approved=True).ok
    assert [json.loads(seen.body) for seen in server.seen] == [
        {"a": STANDARD},
        {"token": URL_SAFE, "content": STANDARD},
    ]


def test_any_size_and_any_name_arrive_whole(load, server, folder):
    chance, tools = random.Random(2), load()
    for size in [0, 1, 2, 3, *[(3 << 18) * chunks + extra for chunks in (1, 2) for extra in (-1, 0, 1)]]:
        name, content = "a" + "".join(chance.choices("é %#;,&'+(", k=6)) + "z", chance.randbytes(size)
        (folder / name).write_bytes(content)
        assert tools.call("create", {"content": f"file:{name}"}).ok
        assert base64.b64decode(json.loads(server.seen[-1].body)["content"], validate=True) == content
        assert tools.call("parts", {"attachments": f"file:{name}"}).ok
        assert parts_of(server.seen[-1])[0][2] == content


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("raw", {"body": "file:dog.gif"}, "cat.png"),
        ("text", {"body": "file:notse.txt"}, "notes.txt"),
        ("raw", {"body": "file:../cat.png"}, "cannot be used"),
        ("create", {"content": "file:///etc/hosts"}, "cannot be used"),
        ("raw", {"body": "cat.png"}, "write `file:NAME`"),
        ("text", {"body": "file: cat.png"}, "Write exactly `file:cat.png`"),
        ("raw", {"body": "`file:cat.png`"}, "Write exactly `file:cat.png`"),
        ("parts", {"attachments": ['"file:cat.png"']}, "Write exactly `file:cat.png`"),
        ("create", {"content": "<file:cat.png>"}, "Write exactly `file:cat.png`"),
        ("create", {"blob": "file:cat.png"}, "set it to base64"),
        ("create", {"signature": "file:cat.png"}, "`signature` cannot take a file"),
        ("create", {"bounded": "not base64!"}, "`bounded` must"),
        ("create", {"images": ["file:cat.png"] * 1001}, "limit of 1000"),
    ],
)
def test_refusals(load, server, name, arguments, words):
    result = load().call(name, arguments)
    assert (result.outcome, server.seen) == ("invalid_arguments", [])
    assert words in result.text


def rewrite(path):
    path.write_bytes(PNG[::-1])
    os.utime(path, (0, 0))


def swap_for_a_link(path):
    path.unlink()
    path.symlink_to(path.with_name("notes.txt"))


@pytest.mark.parametrize("change", [rewrite, swap_for_a_link, os.remove])
def test_only_the_file_that_was_approved_is_sent(load, server, folder, change):
    def approver(*_):
        change(folder / "cat.png")
        return True

    result = load(require_approval="writes", approver=approver).call("raw", {"body": "file:cat.png"})
    assert (result.outcome, server.seen) == ("transport_error", [])
    assert "was changed or removed" in result.text


def test_a_later_yes_is_for_the_file_that_was_shown(load, server, folder):
    tools, arguments = load(require_approval="writes"), {"body": "file:cat.png"}
    assert tools.needs_approval("raw", arguments)
    rewrite(folder / "cat.png")
    assert tools.call("raw", arguments).outcome == "needs_approval"
    outdated = tools.call("raw", arguments, approved=True)
    assert (outdated.outcome, server.seen) == ("needs_approval", [])
    assert "a file has changed" in outdated.text
    assert tools.call("raw", arguments, approved=True).ok
    (folder / "cat.png").write_bytes(b"new")
    assert tools.call("raw", arguments, approved=True).ok
    assert [seen.body for seen in server.seen] == [PNG[::-1], b"new"]


def test_respond_holds_an_upload_until_it_is_approved(load, server, folder):
    tools = load(require_approval="writes")
    use = {"type": "tool_use", "id": "a", "name": "raw", "input": {"body": "file:cat.png"}}
    response = {"role": "assistant", "type": "message", "content": [use]}
    assert tools.respond(response).pending["a"].files[0][:2] == ("file:cat.png", len(PNG))
    rewrite(folder / "cat.png")
    assert len(tools.respond(response, approvals={"a": True}).pending) == 1
    assert not server.seen
    assert not tools.respond(response, approvals={"a": True}).pending
    assert server.seen[0].body == PNG[::-1]


def test_shows_the_reference_and_the_size(load, server, caplog):
    summary, asked = f"file:long.bin ({len(LONG)} bytes)", []
    tools = load(require_approval="writes", approver=lambda request, _: asked.append(request))
    pending = tools.call("create", {"content": "file:long.bin"})
    assert summary in pending.text
    assert summary in repr(asked[0])
    assert asked[0].arguments == {"content": "file:long.bin"}
    with caplog.at_level(logging.INFO, "toolspan"):
        result = tools.call("create", {"content": "file:long.bin"}, approved=True)
    assert json.loads(result.request.body) == json.loads(asked[0].body) == {"content": summary}
    assert summary in caplog.records[0].exchange.preview
    assert caplog.records[0].exchange.size == len(server.seen[0].body)


def test_a_pinned_file_is_kept_from_the_model(load):
    pending = load(require_approval="writes", pins={"content": "file:cat.png"}).call("create")
    assert "cat.png" not in pending.text
    assert pending.request.files[0].reference == "file:cat.png"


def test_request_gives_no_request_that_it_cannot_build(load):
    with pytest.raises(toolspan.ToolspanError, match="`request` reads none"):
        load().request("raw", {"body": "file:cat.png"})
    assert load().request("create", {"title": "file:cat.png"}).body == b'{"title":"file:cat.png"}'


def test_definitions_speak_of_references_only_with_the_option(load, server):
    plain = load(files=None)
    assert "file:" not in json.dumps(plain.definitions("anthropic"))
    assert plain.call("create", {"content": "file:cat.png"}).request.body == b'{"content":"file:cat.png"}'
    schemas = {tool["name"]: tool["input_schema"]["properties"] for tool in load().definitions("anthropic")}
    for name, argument in [
        ("raw", "body"),
        ("text", "body"),
        ("parts", "attachments"),
        ("create", "secrets"),
    ]:
        assert json.dumps(schemas[name][argument]).count("file:NAME") == 1
    assert "file:NAME" not in json.dumps(schemas["create"]["title"])
    assert not {"pattern", "minLength", "maxLength"} & set(schemas["create"]["bounded"])


def test_memory_does_not_grow_with_the_file(load, folder):
    class Draining(httpx2.BaseTransport):
        def handle_request(self, request):
            return httpx2.Response(200, json=sum(map(len, request.stream)))

    with (folder / "large").open("wb") as file:
        file.truncate(24 << 20)
    tools = load(client=httpx2.Client(transport=Draining()))
    tracemalloc.start()
    try:
        assert tools.call("raw", {"body": "file:large"}).data == 24 << 20
        assert tracemalloc.get_traced_memory()[1] < 8 << 20
    finally:
        tracemalloc.stop()


def test_an_answer_before_the_whole_file_is_no_success(load):
    class Hasty(httpx2.BaseTransport):
        def handle_request(self, _):
            return httpx2.Response(200)

    result = load(client=httpx2.Client(transport=Hasty())).call("raw", {"body": "file:long.bin"})
    assert not result.ok
    assert "before the whole file had been sent" in result.text


def test_a_server_that_hangs_up_on_a_file(call, server, folder):
    with (folder / "large.bin").open("wb") as file:
        file.truncate(64 << 20)

    class HangingUp(server.RequestHandlerClass):
        def do_POST(self):
            self.rfile.read(1 << 20)
            self.close_connection = True

    server.RequestHandlerClass = HangingUp
    result = call("raw", {"body": "file:large.bin"})
    assert result.outcome == "transport_error"
    assert result.text.startswith("The outcome is unknown")
    assert "it ended before the whole file had been sent" in result.text


@pytest.mark.parametrize(
    ("stored", "written"),
    [
        ("Screenshot at 9.41.03\u202fAM.png", "Screenshot at 9.41.03 AM.png"),
        ("Re\u0301sume\u0301s/Zoe\u0308.pdf", "R\xe9sum\xe9s/Zo\xeb.pdf"),
        ("Q1\xa0report.pdf", "Q1 report.pdf"),
    ],
)
def test_a_name_may_be_written_as_it_looks(load, server, folder, stored, written):
    (folder / stored).parent.mkdir(exist_ok=True)
    (folder / stored).write_bytes(b"wanted")
    assert load().call("raw", {"body": f"file:{written}"}).ok
    assert server.seen[0].body == b"wanted"


def test_a_look_alike_is_neither_guessed_nor_hidden(load, server, folder):
    for name in ["a\xa0b", "a\u202fb", ".env"]:
        (folder / name).write_bytes(name.encode())
    for name in ["a b", "\uff0eenv", "\u2025/cat.png"]:
        assert load().call("raw", {"body": f"file:{name}"}).outcome == "invalid_arguments"
    assert load().call("raw", {"body": "file:a\u202fb"}).ok
    assert [seen.body for seen in server.seen] == ["a\u202fb".encode()]
