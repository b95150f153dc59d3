"""`toolspan login`."""

import json
import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import httpx2
import pytest
from authorization_server import authorization_server
from program import TOOLSPAN, command

CATALOG = Path("toolspan.json")


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A catalog has its API as `notes`, and the browser follows each redirect."""
    monkeypatch.chdir(tmp_path)
    Path("browser.py").write_text(
        "import httpx2, sys\nhttpx2.get(sys.argv[1], follow_redirects=True, trust_env=False)"
    )
    monkeypatch.setenv("BROWSER", f"{sys.executable} browser.py")
    with authorization_server() as server:
        import_spec(server.spec())
        yield server


def import_spec(spec, *flags):
    CATALOG.unlink(missing_ok=True)
    Path("spec.json").write_text(json.dumps(spec))
    return succeed("import", "spec.json", "--provider", "notes", "--accept-all", *flags)


def succeed(*words):
    ran = command(*words)
    assert ran.returncode == 0, ran.stderr
    return ran


def me():
    ran = command("call", CATALOG, "me")
    return json.loads(ran.stdout)["user"] if ran.returncode == 0 else ran.stdout + ran.stderr


@contextmanager
def waiting_login(*flags):
    """Gives the process, and the address that it shows."""
    words = [TOOLSPAN, "login", "notes", "--client-id", "app", *flags]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as login:
        try:
            yield login, next(line.strip() for line in login.stderr if line.startswith("  http"))
        finally:
            login.kill()


def get(url):
    return httpx2.get(url, trust_env=False)


def test_the_token_goes_to_the_vault_and_is_rotated_there(server, vault):
    assert "`toolspan login notes`" in me()
    ran = succeed("login", "notes", "--client-id", "app")
    assert (ran.stdout, "The spec offers notes" in ran.stderr) == ("Signed in to notes.\n", True)
    assert "-token-" not in CATALOG.read_text() + ran.stderr
    assert [me(), me()] == ["ann", "ann"]
    (newest,) = server.refresh_tokens
    assert newest in vault.read_text()


def test_a_second_login_and_a_teammates_leave_the_catalog_as_it_is(server, vault):
    succeed("login", "notes", "--client-id", "app")
    shared = CATALOG.read_text()
    server.user = "bob"
    succeed("login", "notes")
    assert me() == "bob"
    vault.unlink()
    assert "`toolspan login notes`" in me()
    server.user = "cyd"
    succeed("login", "notes", "--device")
    assert (me(), CATALOG.read_text()) == ("cyd", shared)


@pytest.mark.parametrize("gives_refresh_token", [True, False])
def test_a_sign_in_that_is_revoked_names_the_command(server, gives_refresh_token):
    server.gives_refresh_token = gives_refresh_token
    succeed("login", "notes", "--client-id", "app")
    assert me() == "ann"
    server.access_tokens.clear()
    server.refresh_tokens.clear()
    assert "`toolspan login notes`" in me()
    server.gives_refresh_token = not gives_refresh_token
    succeed("login", "notes")
    assert me() == "ann"


@pytest.mark.parametrize("flags", [[], ["--device"]])
def test_a_denial_keeps_the_sign_in_before_it(server, flags):
    succeed("login", "notes", "--client-id", "app")
    server.user = None
    ran = command("login", "notes", *flags)
    assert (ran.returncode, ran.stdout, "denied" in ran.stderr, me()) == (1, "", True, "ann")


@pytest.mark.parametrize(
    "flags", [["--client-id", "app"], ["--client-id", "app", "--grant", "authorization_code"]]
)
def test_a_client_may_be_given_with_the_import(server, flags):
    import_spec(server.spec(), *flags)
    assert "`toolspan login notes`" in me()
    assert not [request for request in server.seen if request.path == "/me"]
    succeed("login", "notes")
    assert me() == "ann"


def test_a_key_that_the_provider_had_is_not_lost(server):
    import_spec(server.spec(), "--token", "env:TOKEN")
    succeed("login", "notes", "--client-id", "app")
    credentials = json.loads(succeed("credential", "list", "--json").stdout)
    assert {info["name"]: info["users"] for info in credentials} == {"notes": [], "notes-oauth": ["notes"]}


@pytest.mark.parametrize(
    "flags",
    [
        ["--private-key", "file:account.json"],
        ["--client-id", "robot", "--private-key", "file:key.pem", "--key-id", "1", "--subject", "cyd"],
        ["--client-id", "robot", "--client-secret", "env:SECRET"],
    ],
)
def test_another_clients_access_is_neither_used_nor_lost(server, flags):
    import_spec(server.spec(), *flags)
    before = json.loads(CATALOG.read_text())["credentials"]["notes"]
    succeed("login", "notes", "--client-id", "app")
    credentials = json.loads(CATALOG.read_text())["credentials"]
    assert (credentials["notes"], me()) == (before, "ann")
    assert set(credentials["notes-oauth"]) == {"grant", "client_id", "refresh_token"}


def test_the_flow_is_the_one_that_the_machine_and_the_server_allow(server, monkeypatch):
    import_spec(server.spec("deviceAuthorization"))
    assert "WDJB-MJHT" in succeed("login", "notes", "--client-id", "app").stderr
    monkeypatch.setenv("BROWSER", "lynx")
    import_spec(server.spec())
    assert "WDJB-MJHT" in succeed("login", "notes", "--client-id", "app").stderr
    import_spec(server.spec("authorizationCode"))
    with waiting_login() as (_, url):
        assert url.startswith(f"{server.url}/authorize?")


def test_a_strangers_request_does_not_end_the_wait(server):
    with waiting_login("--no-browser") as (login, url):
        callback = get(url).headers["location"]
        assert re.match(r"http://127\.0\.0\.1:\d+/callback\?", callback)
        assert get(re.sub("state=.", "state=<b>", callback)).status_code == 400
        assert get(callback).text.startswith("You are signed in")
        assert login.wait(60) == 0


@pytest.mark.parametrize(
    "flags", [["--no-browser"], ["--redirect-uri", "https://app.example.com/back", "--no-browser"]]
)
def test_the_address_can_be_pasted(server, flags):
    with waiting_login(*flags) as (login, url):
        login.communicate(f"something else\n  {get(url).headers['location']} \r\n", timeout=60)
        assert (login.returncode, me()) == (0, "ann")


def test_a_fixed_port_is_used_as_it_is_spelled_or_is_said_to_be_taken(server):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        ran = command("login", "notes", "--client-id", "app", "--port", port)
        assert (ran.returncode, f"port {port}" in ran.stderr) == (1, True)
    succeed("login", "notes", "--client-id", "app", "--redirect-uri", f"http://localhost:{port}")
    succeed("login", "notes")
    asked = [
        parse_qs(urlsplit(seen.path).query) for seen in server.seen if seen.path.startswith("/authorize")
    ]
    assert [fields["redirect_uri"] for fields in asked] == [[f"http://localhost:{port}"]] * 2


def test_what_is_lacking_is_said_before_a_browser_opens(server):
    with authorization_server() as other:
        spec = server.spec()
        flow = {"authorizationUrl": f"{other.url}/authorize", "tokenUrl": f"{other.url}/token"}
        spec["components"] = {
            "securitySchemes": {"oauth": {"type": "oauth2", "flows": {"authorizationCode": flow}}}
        }
        import_spec(spec)
        before = CATALOG.read_text()
        for words, cause in [
            (["note"], "did you mean `notes`"),
            (["notes"], "`--client-id`"),
            (["notes", "--client-id", "app"], "`--allowed-origins`"),
            (["notes", "--client-id", "app", "--client-secret", "env:UNSET"], "UNSET is not set"),
        ]:
            ran = command("login", *words)
            assert (ran.returncode, cause in ran.stderr) == (1, True), ran.stderr
        assert (other.seen, CATALOG.read_text()) == ([], before)
        succeed("login", "notes", "--client-id", "app", "--allowed-origins", other.url)
        server.access_tokens = other.access_tokens
        assert me() == "ann"


def test_import_says_that_a_token_url_will_be_refused(server):
    flows = {"clientCredentials": {"tokenUrl": "https://id.example.com/token"}}
    spec = server.spec() | {"components": {"securitySchemes": {"oauth": {"type": "oauth2", "flows": flows}}}}
    for ran in [
        import_spec(spec, "--client-id", "app", "--client-secret", "env:SECRET"),
        succeed("list", CATALOG),
    ]:
        assert "https://id.example.com/token is not on the API's origin" in ran.stdout + ran.stderr
