"""The `secret` command where there is no keychain."""

import json
import signal
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from shop import run
from terminal import CTRL_C, CTRL_D, Terminal


@pytest.fixture(autouse=True)
def no_keychain(tmp_path, monkeypatch):
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={tmp_path}/none")


def secrets(vault):
    return json.loads(vault.read_text(encoding="utf-8"))["secrets"]


def test_a_secret_is_stored_listed_and_removed(vault):
    assert run("secret list --json").stdout == "[]\n"
    said = run("secret set keyring:shop", input=" pässword \r\n").stdout
    assert said.startswith(f"Stored in {vault}, which only you can read, since ")
    assert said.endswith(". Refer to it as keyring:shop\n")
    assert (secrets(vault), stat.S_IMODE(vault.stat().st_mode)) == ({"shop": " pässword "}, 0o600)
    assert run("secret list").stdout == f"shop\t{vault}\n"
    assert json.loads(run("secret list --json").stdout) == [{"name": "shop", "place": str(vault)}]
    run("secret remove shop")
    assert secrets(vault) == {}
    assert "no secret of that name" in run("secret remove shop", status=1).stderr


def test_what_is_no_secret_is_refused(vault):
    assert "empty" in run("secret set a", input="\n", status=1).stderr
    said = run("secret set a", input=b"hunter2\xe9", status=1).stderr
    assert (b"not UTF-8" in said, b"hunter2" in said) == (True, False)
    for word in ("hunter2", "--hunter2"):
        assert "hunter2" not in run("secret set a", word, status=2).stderr
    assert not vault.exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_secret_and_a_vault_that_windows_saved_are_read(vault, encoding):
    run("secret set a", input="pässword\r\n".encode(encoding))
    vault.write_text(vault.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n")
    run("secret set b", input="other")
    assert secrets(vault) == {"a": "pässword", "b": "other"}


def test_a_damaged_vault_is_neither_quoted_nor_replaced(vault):
    vault.parent.mkdir(parents=True)
    vault.write_text('{"secrets": {"a": "hunter2')
    for line in ("list", "set b", "remove a"):
        said = run(f"secret {line}", input="x", status=1).stderr
        assert ("is damaged" in said, "hunter2" in said) == (True, False)
    assert vault.read_text() == '{"secrets": {"a": "hunter2'


def test_commands_that_run_at_once_lose_no_secret(vault):
    expected = {f"name{number}": f"secret{number}" for number in range(8)}
    with ThreadPoolExecutor(len(expected)) as pool:
        list(pool.map(lambda name: run("secret set", name, input=expected[name]), expected))
    assert secrets(vault) == expected


@pytest.mark.parametrize(
    ("keys", "status"), [("hünter2\n", 0), (f"hünter2{CTRL_C}", -signal.SIGINT), (CTRL_D, 1)]
)
def test_a_terminal_shows_no_secret_and_echoes_again_afterwards(vault, keys, status):
    with Terminal("secret", "set", "shop") as terminal:
        terminal.expect("Secret:")
        terminal.wait_until(lambda: not terminal.echoes)
        terminal.type(keys)
        assert (terminal.status(), terminal.echoes) == (status, True)
        assert "hünter2" not in terminal.screen
    assert secrets(vault) == {"shop": "hünter2"} if status == 0 else not vault.exists()


def test_no_line_of_a_pasted_key_is_left_for_the_shell(vault):
    with Terminal("secret", "set", "shop") as terminal:
        terminal.expect("Secret:")
        terminal.wait_until(lambda: not terminal.echoes)
        terminal.type("first\nsecond\nthird\n")
        assert (terminal.status(), terminal.has_unread_input) == (1, False)
        assert "takes one line" in terminal.screen
    assert not vault.exists()
