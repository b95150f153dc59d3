"""The command and Python's `keyring` on one real keychain: a GNOME Keyring on a bus of the test's own."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from loopback import SPEC, api
from shop import run

pytestmark = pytest.mark.skipif(not shutil.which("gnome-keyring-daemon"), reason="needs gnome-keyring")

SESSION = """
printf pass | gnome-keyring-daemon --unlock --components=secrets > /dev/null
echo "$DBUS_SESSION_BUS_ADDRESS"
cat
"""


@pytest.fixture(autouse=True)
def keychain(own_vault, tmp_path, monkeypatch):
    folders = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"), str(tmp_path))
    with subprocess.Popen(
        ["dbus-run-session", "--", "sh", "-ec", SESSION],
        env={"PATH": os.environ["PATH"], **folders},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as session:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", session.stdout.readline().strip())
        monkeypatch.delenv("PYTHON_KEYRING_BACKEND")
        monkeypatch.chdir(tmp_path)
        yield


def in_python(code):
    """`keyring` chooses its backend once in a process."""
    start = "import keyring, secretstorage\n"
    start += "collection = secretstorage.get_default_collection(secretstorage.dbus_init())\n"
    return subprocess.check_output([sys.executable, "-c", start + code], encoding="utf-8", timeout=60).strip()


def items():
    """Each one's name and secret."""
    code = "for item in collection.get_all_items():"
    code += " print(item.get_attributes()['username'], item.get_secret().decode())"
    return sorted(in_python(code).splitlines())


def sent(name, status=0, **settings):
    """The token that a call sends, or why it sends none."""
    Path("spec.json").write_text(json.dumps(SPEC))
    with api() as server:
        line = f"call spec.json me --base-url {server.url} --token keyring:{name}"
        result = run(line, status=status, **settings)
    return server.seen[0].headers["authorization"].removeprefix("Bearer ") if server.seen else result.stderr


def test_the_command_and_python_take_turns_at_one_entry(vault):
    said = run("secret set shop", input="first\n").stdout
    assert said == "Stored in the system's keychain. Refer to it as keyring:shop\n"
    assert json.loads(vault.read_text())["secrets"] == {"shop": None}
    assert run("secret list").stdout == "shop\tthe system's keychain\n"
    assert in_python("print(keyring.get_password('toolspan', 'shop'))") == "first"

    in_python("keyring.set_password('toolspan', 'shop', 'second')")
    assert (sent("shop"), items()) == ("second", ["shop second"])

    run("secret set shop", input="thïrd 🐈")
    assert items() == ["shop thïrd 🐈"]
    run("secret remove shop")
    assert (items(), run("secret list").stdout) == ([], "")


def test_an_entry_that_only_the_keychain_knows_is_read_and_removed():
    in_python(
        "keyring.set_password('toolspan', 'café', 'ours'); keyring.set_password('other', 'café', 'not')"
    )
    assert sent("café") == "ours"
    run("secret remove café")
    assert items() == ["café not"]


def test_of_the_two_entries_that_node_and_python_leave_the_later_counts():
    in_python(
        "collection.create_item('As Node does', {'service': 'toolspan', 'username': 'shop'}, b'spent')\n"
        "keyring.set_password('toolspan', 'shop', 'rotated')"
    )
    assert (items(), sent("shop")) == (["shop rotated", "shop spent"], "rotated")
    run("secret set shop", input="new")
    assert items() == ["shop new"]


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({"DBUS_SESSION_BUS_ADDRESS": "unix:path=none"}, "there is no keychain in this session"),
        ({"PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring"}, "PYTHON_KEYRING_BACKEND turns"),
        ({"PYTHON_KEYRING_BACKEND": "sagecipher.keyring.Keyring"}, "only Python can use"),
    ],
)
def test_a_keychain_that_is_out_of_reach_is_named_and_loses_nothing(env, cause):
    run("secret set shop", input="first")
    assert cause in sent("shop", status=2, env=env)
    assert cause in run("secret remove shop", status=1, env=env).stderr
    assert (run("secret list").stdout, sent("shop")) == ("shop\tthe system's keychain\n", "first")

    stored = run("secret set shop", input="second", env=env)
    assert (cause in stored.stdout, "It stays in the keychain" in stored.stderr) == (True, True)
    assert sent("shop") == "second"
    run("secret remove shop")
    assert items() == []


def test_the_backend_in_pythons_own_configuration_counts_unless_the_variable_names_another():
    in_python("keyring.core.disable()")
    assert "keyringrc.cfg turns the keychain off" in run("secret set a", input="first").stdout
    run(
        "secret set b",
        input="second",
        env={"PYTHON_KEYRING_BACKEND": "keyring.backends.SecretService.Keyring"},
    )
    assert items() == ["b second"]


def test_a_locked_keychain_refuses_and_nothing_goes_to_the_file(vault):
    run("secret set shop", input="first")
    in_python("collection.lock()")
    for line in ("set shop", "set other", "remove shop"):
        said = run(f"secret {line}", input="hunter2", status=1).stderr
        assert ("The keychain refused" in said, "hunter2" in said) == (True, False)
    assert json.loads(vault.read_text())["secrets"] == {"shop": None}


@pytest.mark.parametrize("backend", ["keyring.backends.fail.Keyring", "keyring.backends.null.Keyring"])
def test_a_keychain_that_is_turned_off_gets_no_secret(vault, backend):
    run("secret set shop", input="first", env={"PYTHON_KEYRING_BACKEND": backend})
    assert (items(), json.loads(vault.read_text())["secrets"]) == ([], {"shop": "first"})
    assert sent("shop") == "first"
