"""`--files`, for `call` and for `serve`."""

import base64
import json
import time

from control import FAULTS
from demo import serving
from program import command
from serving import PATIENCE, UPSTREAM, over_http, over_stdio

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
ZIP = b"PK\3\4\xff"


def test_call_saves_a_download_and_prints_its_reference(notes, tmp_path):
    notes.answer = lambda _: (200, ZIP, {"content-type": "application/zip"})
    words = ["call", notes.file, "list_notes", "--files", "out", "--context", "team=a"]
    assert command(*words, cwd=tmp_path).stdout == "Saved as file:notes.zip (application/zip, 5 bytes).\n"
    assert json.loads(command(*words, "--json", cwd=tmp_path).stdout)["file"] == "file:notes-2.zip"
    assert (tmp_path / "out/notes.zip").read_bytes() == ZIP


def test_a_client_gets_the_reference_with_an_image_and_in_place_of_another_file(notes, tmp_path):
    def content(body, media_type):
        notes.answer = lambda _: (200, body, {"content-type": media_type})
        server.start(1, "list_notes")
        return server.receive()["result"]["content"]

    with over_stdio(*notes.words, "--files", tmp_path / "out") as server:
        server.shake_hands()
        text, image = content(PNG, "image/png")
        assert "file:notes.png" in text["text"]
        assert base64.b64decode(image["data"]) == (tmp_path / "out/notes.png").read_bytes() == PNG
        [text] = content(ZIP, "application/zip")
        assert text["text"] == "Saved as file:notes.zip (application/zip, 5 bytes)."


def test_a_download_that_its_client_cancels_leaves_nothing(tmp_path):
    def wait_until(condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    with (
        serving(FAULTS / "downloads.py") as url,
        over_stdio(f"{url}/spec.json", "--files", tmp_path) as server,
    ):
        server.shake_hands()
        server.start(1, "get", {"name": "a.zip", "size": 500 << 20, "pause": 2})
        wait_until(lambda: any(tmp_path.glob(".partial-*")))
        server.send(method="notifications/cancelled", params={"requestId": 1})
        wait_until(lambda: not any(tmp_path.iterdir()))
        assert "cancelled" in server.said.until("call ")


def test_a_caller_s_credential_leads_to_the_same_part_on_every_replica(notes, tmp_path):
    def download(server, token):
        result = server.post(headers=token and {UPSTREAM: f"Bearer {token}"}).json()["result"]
        return result["content"][0]["text"].split()[2]

    notes.answer = lambda _: (200, ZIP, {"content-type": "application/zip"})
    words = [*notes.words, "--http", "--files", tmp_path / "out", "--context", "team=a"]
    with over_http(*words) as first, over_http(*words) as second:
        assert {download(first, token) for token in [None, "token-of-ann", "token-of-bo"]} == {
            "file:notes.zip"
        }
        assert download(second, "token-of-ann") == "file:notes-2.zip"
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [".callers", "notes.zip"]
