"""`verify_ssl` in loading, catalogs and commands. tests/faults has it for token hosts and redirects."""

import json
import shutil
import ssl
from pathlib import Path

import httpx2
import pytest
import trustme
from loopback import SPEC, api
from program import command

import toolspan


def certified(ca_file, answer=SPEC):
    """A server with one answer at every path, whose authority is written to `ca_file`."""
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    Path(ca_file).parent.mkdir(parents=True, exist_ok=True)
    authority.cert_pem.write_to_path(ca_file)
    return api(lambda _: (200, answer), tls)


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with certified("project/my certs/shop.pem") as server:
        yield server


def run(*words, status=0):
    result = command(*words)
    assert result.returncode == status, result.stderr
    return result.stdout + result.stderr


def stored_ca():
    return json.loads(Path("toolspan.json").read_bytes())["providers"]["shop"]["settings"].get("verify_ssl")


@pytest.mark.parametrize(
    "verify_ssl", [False, "project/my certs/shop.pem", Path("project/my certs/shop.pem")]
)
def test_it_holds_for_the_specs_own_url(shop, verify_ssl):
    with toolspan.load(f"{shop.url}/openapi.json", verify_ssl=verify_ssl) as tools:
        assert tools.call("me").ok


def test_a_public_spec_loads_beside_a_private_api(shop, monkeypatch):
    with certified("public.pem") as docs:
        monkeypatch.setenv("SSL_CERT_FILE", str(Path("public.pem").absolute()))
        with toolspan.load(docs.url, base_url=shop.url, verify_ssl="project/my certs/shop.pem") as tools:
            assert tools.call("me").ok


def test_each_provider_has_its_own_ca_file_wherever_the_project_moves(shop):
    with certified("project/mail.pem") as mail, toolspan.Catalog("project/toolspan.json") as catalog:
        catalog.add_provider("shop", shop.url, prefix="shop", verify_ssl="project/my certs/shop.pem")
        catalog.add_provider("mail", mail.url, prefix="mail", verify_ssl=Path("project/mail.pem"))
        catalog.add_provider("other", SPEC, prefix="other", base_url=mail.url)
        shutil.move("project", "moved")
        with toolspan.Catalog("moved/toolspan.json") as moved:
            tools = moved.toolset()
            assert [tools.call(f"{name}_me").ok for name in ("shop", "mail", "other")] == [True, True, False]
            assert not moved.review("shop")["drift"]
            assert moved.toolset(verify_ssl=False).call("other_me").ok
            assert moved.toolset(verify_ssl=True).call("shop_me").ok
        Path("moved/mail.pem").unlink()
        with toolspan.Catalog("moved/toolspan.json") as moved:
            assert "mail.pem, which is no CA file" in moved.execute("mail_me").text
            assert moved.execute("shop_me").ok


def test_a_catalogs_own_setting_serves_its_imports_and_calls(shop):
    with toolspan.Catalog("toolspan.json", verify_ssl=False) as catalog:
        catalog.add_provider("shop", shop.url)
        assert catalog.toolset().call("me").ok
    assert stored_ca() is None


def test_a_callers_client_keeps_its_own_trust(shop):
    with toolspan.Catalog("toolspan.json") as catalog, httpx2.Client() as client:
        catalog.add_provider("shop", shop.url, verify_ssl="project/my certs/shop.pem")
        assert "certificate was refused" in catalog.toolset(client=client).call("me").text


@pytest.mark.parametrize(("verify_ssl", "words"), [(False, "is not kept"), ("nowhere.pem", "no CA file")])
def test_what_cannot_be_kept_is_refused(shop, verify_ssl, words):
    with pytest.raises(toolspan.ToolspanError, match=words):
        toolspan.Catalog("toolspan.json").add_provider("shop", base_url=shop.url, verify_ssl=verify_ssl)
    assert not Path("toolspan.json").exists()


def test_the_commands_keep_the_ca_file(shop):
    ca_file = "project/my certs/shop.pem"
    assert "this import only" in run(
        "import", shop.url, "--provider=shop", "--accept-all", "--verify-ssl=false"
    )
    assert stored_ca() is None
    run("import", "--accept-all", "--verify-ssl", ca_file)
    assert stored_ca() == "project/my%20certs/shop.pem"
    run("import", "--check")
    run("call", "toolspan.json", "me")
    assert "is not kept" in run("provider", "edit", "shop", "--verify-ssl=false", status=1)
    run("provider", "edit", "shop", "--verify-ssl=true")
    assert stored_ca() is None
    run("provider", "edit", "shop", "--verify-ssl", ca_file)
    run("call", "toolspan.json", "me")


def test_an_export_in_memory_finds_its_ca_file_from_the_current_folder(shop):
    with toolspan.Catalog("toolspan.json") as catalog:
        catalog.add_provider("shop", shop.url, verify_ssl="project/my certs/shop.pem")
        with toolspan.Catalog(json.loads(catalog.export())) as exported:
            assert exported.execute("me").ok


def test_a_ca_file_is_still_found_after_a_change_of_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with certified("ca.pem") as server:
        server.answer = lambda _: (200, {"access_token": "issued-0123"})
        auth = {"client_id": "c", "refresh_token": "renews-0123", "token_url": server.url}
        tools = toolspan.load(SPEC, base_url=server.url, verify_ssl="ca.pem", auth=auth)
        catalog = toolspan.Catalog(verify_ssl="ca.pem")
        catalog.add_provider("shop", SPEC, base_url=server.url)
        monkeypatch.chdir(tmp_path.parent)
        with tools, catalog, catalog.toolset(approver=lambda *_: True) as with_own_clients:
            assert tools.call("me").ok
            assert with_own_clients.call("me").ok


def test_a_refresh_trusts_the_ca_file_that_was_read_at_load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with certified("ca.pem", {"access_token": "access"}) as server:
        auth = {"refresh_token": "refresh", "token_url": f"{server.url}/token"}
        with toolspan.load(SPEC, base_url=server.url, auth=auth, verify_ssl="ca.pem") as tools:
            Path("ca.pem").unlink()
            assert tools.call("me").ok
