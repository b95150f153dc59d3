"""`client_cert`, against TLS servers on loopback that ask for one."""

import asyncio
import json
import shutil
import ssl
from pathlib import Path

import httpx2
import pytest
from certificates import Authority
from cryptography.hazmat.primitives import serialization
from loopback import SPEC
from native import call_natively
from program import command

import toolspan

PAIR = ["cert.pem", "key.pem"]


@pytest.fixture
def authority(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Authority(tmp_path)


@pytest.fixture
def bank(authority):
    with authority.api(lambda _: (200, SPEC)) as server:
        yield server


def in_python(spec, name, **options):
    with toolspan.load(spec, verify_ssl="ca.pem", require_approval=False, **options) as tools:
        return tools.call(name).text


def natively(spec, name, **options):
    if isinstance(spec, dict):
        Path("spec.json").write_text(json.dumps(spec))
        spec = "spec.json"
    return call_natively(spec, {"verify_ssl": "ca.pem", "require_approval": False, **options}, [(name, {})])[
        0
    ].text


each_host = pytest.mark.parametrize("call", [in_python, natively])


@each_host
@pytest.mark.parametrize("client_cert", ["both.pem", PAIR])
def test_it_is_offered_to_the_api(bank, call, client_cert):
    assert "Notes" in call(SPEC, "me", base_url=bank.url, client_cert=client_cert)


@each_host
def test_a_file_from_windows_serves(bank, call):
    text = Path("cert.pem").read_text() + "Bag Attributes\n" + Path("key.pem").read_text()
    Path("saved.pem").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert "Notes" in call(SPEC, "me", base_url=bank.url, client_cert="saved.pem")


@each_host
@pytest.mark.parametrize(
    ("client_cert", "words"),
    [(None, "wants a client certificate; give one in"), ("stranger.pem", "refused the client certificate")],
)
def test_a_refusal_is_explained_and_not_taken_for_a_lost_write(bank, call, client_cert, words):
    text = call(SPEC, "add", base_url=bank.url, client_cert=client_cert)
    assert (words in text, "may have run" in text) == (True, False), text


@each_host
def test_only_the_api_and_its_token_endpoint_are_offered_it(authority, call):
    with (
        authority.api(lambda _: (200, {"access_token": "issued"})) as issuer,
        authority.api(lambda _: (200, "elsewhere"), ssl.CERT_OPTIONAL) as other,
        authority.api(lambda _: (302, {}, {"location": other.url})) as own,
    ):
        uploads = {"servers": [{"url": other.url}], "get": {"operationId": "uploads"}}
        spec = SPEC | {"servers": [{"url": own.url}], "paths": SPEC["paths"] | {"/uploads": uploads}}
        auth = {"client_id": "app", "client_auth": "tls_client_auth", "token_url": issuer.url}
        for name in ["me", "uploads"]:
            assert "elsewhere" in call(
                spec, name, auth=auth, client_cert="both.pem", allowed_origins=[other.url]
            )
    assert (own.offered, other.offered) == ([True], [False, False])
    assert issuer.seen[0].body == b"grant_type=client_credentials&client_id=app"


def test_a_callers_token_url_is_not_offered_it(authority, bank):
    with (
        authority.api(lambda _: (200, {"access_token": "issued"}), ssl.CERT_OPTIONAL) as issuer,
        toolspan.load(SPEC, base_url=bank.url, verify_ssl="ca.pem", client_cert="both.pem") as tools,
    ):
        assert tools.call("me", auth={"client_id": "a", "client_secret": "b", "token_url": issuer.url}).ok
    assert issuer.offered == [False]


@each_host
def test_a_specs_server_is_offered_it_only_if_it_is_the_apis_or_insists(authority, bank, call):
    assert "Notes" in call(bank.url, "me", client_cert="both.pem")
    assert "Notes" in call(bank.url, "me", client_cert="both.pem", base_url=bank.url)
    with authority.api(lambda _: (200, SPEC | {"servers": [{"url": bank.url}]}), ssl.CERT_OPTIONAL) as docs:
        assert "Notes" in call(docs.url, "me", client_cert="both.pem")
    assert docs.offered == [False]


def test_it_meets_a_mutual_tls_scheme(bank):
    schemes = {"tls": {"type": "mutualTLS"}, "key": {"type": "apiKey", "in": "header", "name": "x-key"}}
    spec = SPEC | {"components": {"securitySchemes": schemes}, "security": [{"tls": [], "key": []}]}
    options = {"base_url": bank.url, "auth": {"value": "k3y"}, "client_cert": "both.pem"}
    assert "Notes" in in_python(spec, "me", **options)
    assert bank.seen[0].headers["x-key"] == "k3y"
    assert [found for found in toolspan.check(spec, **options) if found.severity == "error"] == []


@each_host
@pytest.mark.parametrize(
    ("client_cert", "words"),
    [
        ("nowhere.pem", "nowhere.pem for the client certificate: No such file"),
        ("cert.pem", "no private key in PEM; give the key's file too"),
        (["key.pem", "cert.pem"], "key.pem for the client certificate: it holds no certificate"),
        (["cert.pem", "stranger.pem"], "the key is not the certificate's"),
        (["cert.pem", "locked.pem"], "the key is encrypted"),
        ("flat.pem", "its lines do not end in LF or CRLF"),
        (["cert.pem"], "must be the path of a PEM file"),
        ("-----BEGIN PRIVATE KEY-----\nAAAA", "must be the path of a PEM file"),
    ],
)
def test_a_mistake_shows_at_load(authority, call, client_cert, words):
    key = serialization.load_pem_private_key(Path("key.pem").read_bytes(), None)
    Path("flat.pem").write_text(Path("both.pem").read_text(), newline="\r")
    lock = serialization.BestAvailableEncryption(b"password")
    Path("locked.pem").write_bytes(
        key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, lock)
    )
    with pytest.raises((toolspan.ToolspanError, RuntimeError), match=words):
        call(SPEC, "me", client_cert=client_cert)


def test_it_serves_asyncio_after_its_files_have_gone(bank):
    async def call():
        files = tuple(map(Path, PAIR))
        async with await toolspan.aload(
            SPEC, base_url=bank.url, verify_ssl=False, client_cert=files
        ) as tools:
            for file in files:
                file.unlink()
            return await tools.acall("me")

    assert asyncio.run(call()).ok


def test_it_cannot_change_a_callers_client(authority):
    with (
        httpx2.Client() as client,
        pytest.raises(toolspan.ToolspanError, match="`client_cert` cannot change"),
    ):
        toolspan.load(SPEC, client=client, client_cert="both.pem")


def test_the_environment_names_it(bank):
    variables = {"URL": bank.url, "VERIFY_SSL": "ca.pem", "CLIENT_CERT": "cert.pem", "CLIENT_KEY": "key.pem"}
    with toolspan.from_env({f"OPENAPI_{name}": value for name, value in variables.items()}) as tools:
        assert tools.call("me").ok


def test_a_provider_keeps_it_wherever_the_project_moves(bank):
    Path("project").mkdir()
    for file in ["ca.pem", *PAIR]:
        shutil.move(file, "project")
    flags = ["--verify-ssl", "ca.pem", "--client-cert", "cert.pem", "--client-key", "key.pem"]
    ran = command("import", bank.url, "--provider", "bank", "--accept-all", *flags, cwd="project")
    assert ran.returncode == 0, ran.stderr
    with toolspan.Catalog("project/toolspan.json") as catalog:
        settings = {"base_url": bank.url, "verify_ssl": "project/ca.pem"}
        catalog.add_provider(
            "twin", SPEC, prefix="twin", client_cert=[Path("project", file) for file in PAIR], **settings
        )
        catalog.add_provider("other", SPEC, prefix="other", **settings)
    shutil.move("project", "moved")

    providers = json.loads(Path("moved/toolspan.json").read_text())["providers"]
    assert [providers[name]["settings"]["client_cert"] for name in ("bank", "twin")] == [PAIR, PAIR]
    names = ["me", "twin_me", "other_me"]
    with toolspan.Catalog("moved/toolspan.json") as catalog:
        assert [catalog.execute(name).ok for name in names] == [True, True, False]
    assert [command("call", "moved/toolspan.json", name).returncode == 0 for name in names] == [
        True,
        True,
        False,
    ]
