"""The approval page's server, and how it is opened. tests/studio/approval.e2e.mjs has it in a browser."""

import json
import os
import re
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import httpx2
import pytest
from serving import PATIENCE, over_http, over_stdio

pytestmark = pytest.mark.skipif(os.name != "posix", reason="its browser is a shell script")
http = httpx2.Client(trust_env=False, timeout=PATIENCE, limits=httpx2.Limits(max_keepalive_connections=0))


class Browser:
    """A program that notes what it is to open. It uses its standard streams, as a careless one may."""

    def __init__(self, folder, name="my browser"):
        self.log = folder / "opened"
        self.log.touch()
        program = folder / name
        program.write_text(f'#!/bin/sh\ncat\necho opening\necho opening >&2\necho "$@" >> "{self.log}"\n')
        program.chmod(0o700)
        self.env = {"BROWSER": str(program), "TMPDIR": str(folder), "HOME": str(folder)}

    def opened(self):
        return self.log.read_text().splitlines()

    def file(self, number=0):
        deadline = time.monotonic() + PATIENCE
        while len(self.opened()) <= number:
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return Path(url2pathname(urlsplit(self.opened()[number]).path))

    def address(self, number=0):
        return re.search(r'url=([^"]+)', self.file(number).read_text())[1]


@pytest.fixture
def browser(tmp_path):
    return Browser(tmp_path)


def press(address, decision, **headers):
    origin = {"Origin": f"http://{urlsplit(address).netloc}"}
    return http.post(address, data={"decision": decision}, headers=origin | headers).status_code


def told(server):
    return server.receive()["result"]["content"][0]["text"]


def test_the_address_is_only_in_a_private_file(notes, browser):
    with over_stdio(*notes.words, env=browser.env) as server:
        server.shake_hands()
        server.send(
            id=1, method="tools/call", params={"name": "clear_notes", "_meta": {"progressToken": "p"}}
        )
        progress = [server.receive()["params"] for _ in range(2)]
        assert [(one["progressToken"], one["progress"]) for one in progress] == [("p", 1), ("p", 2)]
        file, address = browser.file(), browser.address()
        assert file.stat().st_mode & 0o077 == 0
        assert "clear_notes" in http.get(address).text
        assert not file.exists()
        assert press(address, "allow_once") == 303
        heard = [progress, server.out.until('{"jsonrpc":"2.0","id":1'), browser.opened()]
        server.process.stdin.close()
        heard += [*server.out, *server.said]
    assert [request.method for request in notes.sent] == ["DELETE"]
    for hidden in (urlsplit(address).netloc, address.split("/")[3], "opening"):
        assert hidden not in json.dumps(heard)


def test_only_one_post_from_the_page_decides(notes, browser):
    with over_stdio(*notes.words, env=browser.env) as server:
        server.shake_hands()
        server.start(1, "clear_notes")
        address = browser.address()
        page = http.get(address, params={"decision": "allow_once"})
        assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
        assert http.get(address, headers={"Host": "other.test"}).status_code == 421
        assert http.post(address, data={"decision": "allow_once"}).status_code == 403
        for other in ("null", "http://other.test"):
            assert press(address, "allow_once", Origin=other) == 403
        assert press(address.replace(address.split("/")[3], "guess"), "allow_once") == 404
        assert press(address, "yes") == 400
        assert [press(address, decision) for decision in ("deny", "allow_once")] == [303, 409]
        assert "was denied" in told(server)
    assert notes.sent == []


def test_calls_that_wait_together_share_a_tab_and_a_grant(notes, browser):
    with over_stdio(*notes.words, env=browser.env) as server:
        server.shake_hands()
        for number in range(20):
            server.start(number + 1, "add_note", {"text": str(number)})
        address = browser.address()
        while 'data-waiting="20"' not in http.get(address).text:
            time.sleep(0.02)
        press(address, "allow_for_session")
        assert all("done" in told(server) for _ in range(20))
        assert len(browser.opened()) == 1
        server.start(21, "clear_notes")
        assert browser.address(1) != address
    assert [request.method for request in notes.sent] == ["POST"] * 20


def test_the_servers_end_leaves_a_question_unanswered(notes, browser):
    with over_stdio(*notes.words, env=browser.env) as server:
        server.shake_hands()
        server.start(1, "clear_notes")
        file = browser.file()
        server.process.terminate()
        assert "did not answer" in told(server)
        server.process.wait(PATIENCE)
    assert (notes.sent, file.exists()) == ([], False)


def test_a_client_that_hangs_up_withdraws_its_question(notes, browser):
    with over_http(*notes.words, env=browser.env) as server:
        call = {"name": "clear_notes", "_meta": {"progressToken": 1}}
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        with server.client.stream("POST", server.url, json=call, headers=server.open_session({})):
            address = browser.address()
        assert http.get(f"{address}/news?waiting=1", timeout=4).text == "0"
        assert press(address, "allow_once") == 409
    assert notes.sent == []


@pytest.mark.parametrize(
    ("chosen", "reason"),
    [
        pytest.param(
            "", "no display", marks=pytest.mark.skipif(sys.platform != "linux", reason="it has a desktop")
        ),
        ("{folder}/lynx", "text browser"),
        ("{folder}/missing:false", "`false` failed"),
    ],
)
def test_with_no_browser_a_write_is_refused_at_once(notes, tmp_path, chosen, reason):
    lynx = Browser(tmp_path, "lynx")
    headless = dict.fromkeys(("DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME"), "")
    with over_stdio(
        *notes.words, env=lynx.env | headless | {"BROWSER": chosen.format(folder=tmp_path)}
    ) as server:
        server.shake_hands()
        server.start(1, "clear_notes")
        text = told(server)
    assert all(part in text for part in (reason, "Nothing was sent", "browser in BROWSER"))
    assert (notes.sent, lynx.opened(), list(tmp_path.glob("*.html"))) == ([], [], [])


def test_a_server_for_other_machines_opens_no_page(notes, browser):
    with over_http(*notes.words, "--mcp-hosts", "mcp.test", env=browser.env) as server:
        result = server.post("clear_notes", capabilities={}).json()["result"]
    assert "on your own machine" in result["content"][0]["text"]
    assert (notes.sent, browser.opened()) == ([], [])
