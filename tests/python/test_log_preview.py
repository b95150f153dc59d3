"""The request log shows no password that is being written."""

import logging
import random

import loopback
import pytest

import toolspan

USER = {
    "type": "object",
    "xml": {"name": "user"},
    "properties": {
        "login": {"type": "string"},
        "word": {"type": "string", "format": "password", "xml": {"name": "Wort"}},
        "answer": {"anyOf": [{"type": "string", "writeOnly": True}, {"type": "null"}]},
        "newPassword": {"type": "string"},
        "last": {"type": "string"},
    },
}
XML = "application/xml"
MEDIA_TYPES = ["application/json", "application/x-www-form-urlencoded", "multipart/form-data", XML]


@pytest.fixture
def logged(caplog):
    caplog.set_level(logging.INFO, "toolspan")
    with loopback.api(lambda request: (422, {"detail": f"Refused: {request.body.decode()}"})) as api:

        def call(media_type, arguments, schema=USER):
            operation = {"operationId": "add", "requestBody": {"content": {media_type: {"schema": schema}}}}
            spec = {"openapi": "3.1.0", "paths": {"/users": {"post": operation}}}
            with toolspan.load(spec, base_url=api.url) as tools:
                result = tools.call("add", arguments, approved=True)
            assert result.status == 422, result.text
            assert b"***" not in api.seen[-1].body + result.request.body
            return [record.exchange for record in caplog.records if record.name == "toolspan"][-1]

        yield call


@pytest.mark.parametrize("media_type", MEDIA_TYPES)
@pytest.mark.parametrize("name", ["word", "answer", "newPassword"])
def test_a_secret_member_is_masked_however_it_is_spelled(logged, media_type, name):
    chance = random.Random(name)
    for length in (0, 1, 6, 30, 5000):
        password = "Ж" + "".join(chance.choices("ЖQZ\"'\\&<>=,} %+\n", k=length))
        entry = logged(media_type, {name: password})
        assert "***" in entry.preview
        assert not any(part in entry.preview for part in ("Ж", "%D0", "Q", "Z")), entry.preview
    assert "hunter2" not in logged(media_type, {name: "hunter2"}).error


def test_the_rest_of_a_body_is_still_shown(logged):
    arguments = {"login": "ann", "word": "pw", "last": "Lee"}
    assert logged(MEDIA_TYPES[0], arguments).preview == '{"login":"ann","word":"***","last":"Lee"}'
    assert logged(MEDIA_TYPES[1], arguments).preview == "login=ann&word=***&last=Lee"
    assert "<login>ann</login><Wort>***</Wort><last>Lee</last>" in logged(XML, arguments).preview


@pytest.mark.parametrize("media_type", MEDIA_TYPES[:2])
@pytest.mark.parametrize("login", ["ann:hunter2", ":hunter2", "ann:hunter2@1", "ghp_hunter2hunter2hunter2"])
def test_the_login_in_a_url_is_masked(logged, media_type, login):
    entry = logged(media_type, {"last": f"https://{login}@git.example/a@b"})
    assert "git.example" in entry.preview
    assert "hunter2" not in entry.preview + entry.error


def test_secrets_are_found_at_any_depth(logged):
    schema = {"type": "object", "properties": {"users": {"type": "array", "items": USER}}}
    arguments = {"users": [{"word": "a", "pin": 12, "credentials": {"x": "b"}, "needs_password": True}]}
    shown = '{"users":[{"word":"***","pin":***,"credentials":***,"needs_password":true}]}'
    assert logged("application/json", arguments, schema).preview == shown


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (
            "<a><s:Password t='x'>p</s:Password><b>1</b></a>",
            "<a><s:Password t='x'>***</s:Password><b>1</b></a>",
        ),
        ("<a><password><![CDATA[<p>]]></password></a>", "<a><password>***</password></a>"),
        (
            "<a secret='p' token=\"q\" b='1'><password/></a>",
            "<a secret='***' token=\"***\" b='1'><password/></a>",
        ),
    ],
)
def test_xml_that_is_given_as_text_is_masked_by_its_names(logged, text, shown):
    assert logged(XML, {"body": text}, {"type": "string"}).preview == shown
