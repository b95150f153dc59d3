"""The vault through Python's `keyring`. Its rules are tested in the core."""

from urllib.parse import parse_qs

import keyring
import pytest
from keychains import LikeWindows
from loopback import SPEC, api

import toolspan


@pytest.fixture
def keychain():
    before, keychain = keyring.get_keyring(), LikeWindows()
    keyring.set_keyring(keychain)
    yield keychain
    keyring.set_keyring(before)


@pytest.fixture
def restart(keychain, tmp_path):
    """Makes one call from a new catalog, at a server whose refresh tokens grow long."""
    tokens = ["short"]

    def answer(request):
        if request.path != "/token":
            return 200, {}
        if parse_qs(request.body.decode())["refresh_token"] != tokens[-1:]:
            return 400, {"error": "invalid_grant"}
        tokens.append(f"long-{len(tokens)}-" * 500)
        return 200, {"access_token": "an-access-token", "refresh_token": tokens[-1]}

    def call():
        with toolspan.Catalog(tmp_path / "c.json") as catalog:
            return catalog.toolset().call("me").ok

    with api(answer) as server, toolspan.Catalog(tmp_path / "c.json") as catalog:
        auth = {"client_id": "app", "refresh_token": "short", "token_url": f"{server.url}/token"}
        catalog.add_provider("notes", SPEC, base_url=server.url, credential=auth)
        yield call


def test_a_refresh_token_that_outgrows_the_keychain_stays_in_it(restart, keychain, vault):
    assert [restart() for _ in range(3)] == [True] * 3
    assert "long-" not in vault.read_text()
    assert len(keychain.entries) == 5


def test_a_locked_keychain_fails_a_secret_that_can_be_given_again_but_loses_no_refresh_token(
    restart, keychain, vault
):
    keychain.is_locked = True
    with pytest.raises(toolspan.ToolspanError, match="The keychain refused: it is locked"):
        toolspan.Catalog().set_credential("other", {"token": "can-be-given-again"})
    with pytest.warns(RuntimeWarning, match="The keychain refused.*only you can read"):
        assert restart()
    keychain.is_locked = False
    assert restart()
    assert "long-" not in vault.read_text()
