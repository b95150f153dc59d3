"""What every command that takes a SOURCE shares: its flags, its secrets and its errors."""

import json
import os

import pytest
from loopback import SPEC, api
from program import command


@pytest.fixture(autouse=True)
def spec(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spec.json").write_text(json.dumps(SPEC))


def headers_sent(*flags, **settings):
    with api() as server:
        ran = command("call", "spec.json", "me", "--base-url", server.url, *flags, **settings)
    assert ran.returncode == 0, ran.stderr
    return server.seen[0].headers


def test_with_no_source_the_environment_names_it(sample_url):
    env = {"OPENAPI_URL": sample_url, "OPENAPI_BEARER_TOKEN": "demo-token"}
    assert command("call", "list_books", "genre=history", env=env).returncode == 0
    assert command("show", "list_books", env=env).stdout.startswith("list_books: GET /books")


def test_flags_are_laid_over_the_environment():
    env = {"OPENAPI_URL": "spec.json", "OPENAPI_INTEGRATION_CODE": "my", "OPENAPI_METHODS": "post"}
    env["OTHER"] = os.fsdecode(b"\xff")
    assert command("list", "--methods", "get", env=env).stdout.split("\t")[0] == "my_me"
    assert command("list", "spec.json", env=env).stdout.count("\n") == 2


def test_the_last_of_a_repeated_flag_holds_and_a_value_may_start_with_a_dash():
    flags = ["--prefix", "a", "--prefix", "b", "--exclude-paths", "-beta", "--methods", "get"]
    assert command("list", "spec.json", *flags).stdout.split("\t")[0] == "b_me"


def test_a_secret_is_read_from_where_its_reference_leads(tmp_path):
    (tmp_path / "token").write_text("\ufefffrom-a-file\r\n")
    for reference, secret in [
        ("env:TOKEN", "from-a-variable"),
        ("file:token", "from-a-file"),
        ("file:~/token", "from-a-file"),
        ("file:-", "from-a-pipe"),
        ("file:/dev/stdin", "from-a-pipe"),
    ]:
        settings = {"env": {"TOKEN": "from-a-variable", "HOME": str(tmp_path)}, "input": "from-a-pipe\n"}
        assert headers_sent("--token", reference, **settings)["authorization"] == f"Bearer {secret}"
        assert headers_sent("-H", f"X-Key: {reference}", **settings)["x-key"] == secret


def test_a_piped_secret_may_be_as_powershell_saves_it():
    sent = headers_sent("--token", "file:-", input="a-secret\r\n".encode("utf-16"))
    assert sent["authorization"] == "Bearer a-secret"


def test_a_catalog_is_never_opened_from_a_url(tmp_path):
    assert command("provider", "add", "notes", "spec.json").returncode == 0
    with api(lambda _: (200, (tmp_path / "toolspan.json").read_bytes())) as server:
        ran = command("list", server.url)
    assert (ran.returncode, "opened only by its path" in ran.stderr) == (1, True)


def test_a_key_goes_where_its_flags_say():
    flags = ["--api-key", "env:KEY", "--api-key-header", "X-Shop"]
    assert headers_sent(*flags, env={"KEY": "a-secret"})["x-shop"] == "a-secret"


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["list", "nowhere.yaml"], 1, "No such file"),
        (["list"], 1, "OPENAPI_URL is not set"),
        (["list", __file__], 1, "line"),
        (["show", "spec.json", "ad"], 1, "did you mean `add`?"),
        (["list", "spec.json", "--token", "sk-literal"], 2, "env:NAME or file:PATH"),
        (["list", "spec.json", "--token", "env:UNSET_NAME"], 2, "UNSET_NAME is not set"),
        (["list", "spec.json", "--token", "file:-"], 2, "it is empty"),
        (["list", "spec.json", "--header", "Bearer sk-literal"], 2, "NAME:VALUE"),
        (["list", "spec.json", "--pin", "sk-literal"], 2, "NAME=VALUE"),
        (["list", "spec.json", "--tools", "{sk-literal"], 2, "not JSON"),
        (["list", "spec.json", "--auth=a=env:HOME", "--username=ann"], 2, "every part of a credential"),
        (["list", "spec.json", "--timeout", "soon"], 2, "--timeout"),
        (["list", "spec.json", "--timeout", "inf"], 2, "--timeout"),
        (["list", "spec.json", "--tag", "a"], 2, "--tags"),
        (["check", "spec.json", "--verify-ssl", "absent.pem"], 1, "absent.pem"),
        (["export", "spec.json"], 2, "--dialect"),
        (["call", "spec.json", "add", "-y", "--tags", "--dry-run"], 2, "--tags needs a value"),
        (["call", "spec.json", "add", "--file", "a", "--json"], 2, "--file needs a value"),
        (["call", "spec.json"], 2, "Expected [SOURCE] TOOL"),
        (["call"], 2, "Expected [SOURCE] TOOL"),
        (["show"], 2, "Expected [SOURCE] TOOL"),
        (["list", os.fsdecode(b"\xff.json")], 2, "Argument 2 is not UTF-8"),
        (["call", "spec.json", "me", os.fsdecode(b"a=\xff")], 2, "Argument 4 is not UTF-8"),
        (["list", "spec.json", os.fsdecode(b"--pin=a=\xff")], 2, "Argument 3 is not UTF-8"),
    ],
    ids=ascii,
)
def test_bad_input_gets_a_plain_message(words, status, cause):
    ran = command(*words)
    assert (ran.returncode, ran.stdout) == (status, "")
    assert cause in ran.stderr
    assert "sk-literal" not in ran.stderr
