"""The two steps of a sign-in, as a web application takes them."""

import asyncio
import json

import httpx2
import pytest
from authorization_server import authorization_server
from loopback import SPEC, api

import toolspan

BACK = "https://app.example.com/back"
CLIENT = {"client_id": "app"}


@pytest.fixture
def server():
    with authorization_server() as server:
        yield server


def visit(url):
    return httpx2.URL(httpx2.get(url, trust_env=False).headers["location"])


def test_the_credential_can_be_stored_and_its_rotation_is_handed_over(server):
    client = toolspan.load(server.spec()).oauth_client(CLIENT)
    sign_in = client.begin(BACK)
    stored = json.dumps(client.finish(sign_in.pending, visit(sign_in.url)))
    rotated = []
    tools = toolspan.load(server.spec(), on_refresh_token=lambda token, _: rotated.append(token))
    assert tools.call("me", auth=json.loads(stored)).data == {"user": "ann"}
    assert rotated == list(server.refresh_tokens)


def test_both_flows_in_asyncio(server):
    async def sign_in_twice():
        async with await toolspan.aload(server.spec()) as tools:
            client = tools.oauth_client(CLIENT | {"redirect_uri": BACK})
            sign_in, device = await client.abegin(), await client.abegin_device()
            ann = await client.afinish(sign_in.pending, visit(sign_in.url))
            server.user = "bob"
            bob = await client.afinish_device(device.pending)
            return [(await tools.acall("me", auth=auth)).data["user"] for auth in [ann, bob]]

    assert asyncio.run(sign_in_twice()) == ["ann", "bob"]


def test_a_denial_and_a_session_that_has_ended_are_refusals(server):
    client = toolspan.load(server.spec()).oauth_client(CLIENT)
    server.user, sign_in, device = None, client.begin(BACK), client.begin_device()
    assert device.user_code == "WDJB-MJHT"
    for finish, words in [
        (lambda: client.finish(sign_in.pending, visit(sign_in.url)), "denied"),
        (lambda: client.finish(None, visit(sign_in.url)), "No sign-in is pending"),
        (lambda: client.finish_device(device.pending), "denied"),
    ]:
        with pytest.raises(toolspan.ToolspanError, match=words) as raised:
            finish()
        assert raised.value.kind == "sign_in_refused"


def test_a_catalogs_provider_signs_in_with_its_own_client(server, tmp_path, monkeypatch):
    monkeypatch.setenv("SECRET", "the-clients-secret")
    catalog = toolspan.Catalog(tmp_path / "toolspan.json")
    own = CLIENT | {"grant": "authorization_code", "client_secret": "env:SECRET", "client_auth": "body"}
    catalog.add_provider("notes", server.spec(), credential=own)
    catalog.add_provider("other", server.spec(), prefix="other")
    tools = catalog.toolset()
    assert "`toolspan login notes`" in tools.call("me").text
    with pytest.raises(toolspan.ToolspanError, match="`notes`, `other`"):
        tools.oauth_client()
    client = tools.oauth_client(api="notes")
    sign_in = client.begin(BACK)
    catalog.set_credential("notes", client.finish(sign_in.pending, visit(sign_in.url)))
    assert b"client_secret=the-clients-secret" in server.seen[-1].body
    assert tools.call("me").data == {"user": "ann"}


def test_loading_warns_of_a_token_url_that_will_be_refused(server):
    spec = server.spec() | {"servers": [{"url": "https://api.example.com"}]}
    flows = {"clientCredentials": {"tokenUrl": f"{server.url}/token"}}
    spec["components"] = {"securitySchemes": {"oauth": {"type": "oauth2", "flows": flows}}}
    with pytest.warns(match="not on the API's origin.*`allowed_origins`"):
        toolspan.load(spec, auth=CLIENT | {"client_secret": "the-clients-secret"})


def test_what_is_pending_is_not_printed(server):
    client = toolspan.load(server.spec()).oauth_client(CLIENT)
    for begun in [client.begin(BACK), client.begin_device()]:
        assert begun.url in repr(begun)
        assert begun.pending not in repr(begun)


@pytest.mark.parametrize("more", [{}, {"client_secret": "the-clients-secret"}])
def test_the_device_flow_names_its_client_once(server, more):
    toolspan.load(server.spec()).oauth_client(CLIENT | more).begin_device()
    assert server.seen[-1].body == b"client_id=app"


def finish_with(status, answer):
    with api(lambda _: (status, answer)) as server:
        endpoints = {"authorization_url": "/authorize", "token_url": "/token"}
        client = toolspan.load(SPEC, base_url=server.url).oauth_client(CLIENT | endpoints)
        sign_in = client.begin(BACK)
        return client.finish(sign_in.pending, f"code=the-code&state={sign_in.state}")


def test_slacks_bot_and_user_are_not_mixed():
    user = {"authed_user": {"access_token": "of-user", "refresh_token": "renews-user"}}
    assert finish_with(200, user)["refresh_token"] == "renews-user"
    both = finish_with(200, user | {"access_token": "of-bot"})
    assert (both.get("token"), both.get("refresh_token")) == ("of-bot", None)


def test_zooms_reason_is_shown():
    with pytest.raises(toolspan.ToolspanError, match="invalid_request: Redirect URI mismatch"):
        finish_with(400, {"error": "invalid_request", "reason": "Redirect URI mismatch"})


def test_an_outage_is_not_taken_for_a_missing_setting():
    with api(lambda _: (503, {})) as server:
        tools = toolspan.load(SPEC, base_url=server.url, retries=0)
        with pytest.raises(toolspan.ToolspanError, match="HTTP 503") as raised:
            tools.oauth_client(CLIENT).begin(BACK)
        assert raised.value.kind == "sign_in_failed"
        signed_in = CLIENT | {"grant": "authorization_code", "refresh_token": "renews-user"}
        assert "HTTP 503" in tools.call("me", auth=signed_in).text
