"""The option `files`, with real connections and a real folder: the shared table, then the rest."""

import asyncio
import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from control import FAULTS
from demo import serving
from loopback import SPEC, api
from native import call_natively

import toolspan

sys.path.append(str(FAULTS))
from downloads import content

CASES = json.loads((FAULTS / "downloads.json").read_bytes())
MIB = 1 << 20
ZIP = {"name": "a.zip"}


@pytest.fixture(scope="module")
def spec():
    with serving(FAULTS / "downloads.py") as url:
        yield f"{url}/spec.json"


@pytest.fixture
def folder(tmp_path):
    yield tmp_path / "files"
    for path in tmp_path.rglob("*"):
        if path.is_file():
            path.unlink()


@pytest.fixture
def tools(spec, folder):
    with toolspan.load(spec, files=folder) as tools:
        yield tools


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir())


def blocking(spec, options, *call):
    with toolspan.load(spec, **options) as tools:
        return tools.call(*call)


def awaited(spec, options, *call):
    async def run():
        async with await toolspan.aload(spec, **options) as tools:
            return await tools.acall(*call)

    return asyncio.run(run())


def native(spec, options, *call):
    return call_natively(spec, options, [call])[0]


@pytest.mark.parametrize("host", [blocking, awaited, native])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_download(spec, folder, case, host):
    arguments, name = case["arguments"], case["file"]
    if "stops" in arguments:
        arguments = arguments | {"disposition": f"inline; for={host.__name__}"}
    options = case.get("options", {}) | {"files": str(folder)}
    result = host(spec, options, case.get("tool", "get"), arguments)
    assert (result.outcome, result.file) == (case["outcome"], name and f"file:{name}"), result.text
    assert case.get("says", "") in result.text
    assert str(folder) not in result.text
    assert files_in(folder) == ([name] if name else [])
    if name:
        assert f"file:{name}" in result.text
        size = case.get("size") or arguments.get("size", 1000)
        is_exact = (folder / name).read_bytes() == b"".join(content(size, arguments.get("type", "")))
        assert is_exact


@pytest.mark.parametrize(
    ("host", "client"), [(blocking, httpx2.Client), (awaited, httpx2.Client), (awaited, httpx2.AsyncClient)]
)
def test_your_own_client_streams_too(spec, folder, host, client):
    own = client(headers={"connection": "close"})
    result = host(spec, {"files": folder, "client": own}, "get", ZIP | {"size": 33 * MIB})
    assert (result.file, result.data) == ("file:a.zip", None)
    assert (folder / "a.zip").stat().st_size == 33 * MIB


def test_a_body_that_your_client_lets_end_early_is_not_saved(folder):
    answer = httpx2.Response(
        200, headers={"content-length": "9", "content-type": "image/png"}, content=b"\0\1"
    )
    client = httpx2.Client(transport=httpx2.MockTransport(lambda _: answer))
    result = toolspan.load(SPEC, base_url="http://api.test", files=folder, client=client).call("me")
    assert (result.outcome, files_in(folder)) == ("transport_error", [])
    assert "only 2 of its 9 bytes came" in result.text


def test_without_the_option_nothing_is_saved(spec):
    result = blocking(spec, {}, "get", ZIP)
    assert (result.file, len(result.data)) == (None, 1000)
    assert "larger than the limit of 32 MiB" in blocking(spec, {}, "get", ZIP | {"size": 33 * MIB}).text


def test_the_program_still_gets_the_data(tools, folder):
    assert tools.call("get", ZIP).data == (folder / "a.zip").read_bytes()


@pytest.mark.parametrize(
    ("headers", "body", "saved"),
    [
        ({"content-type": "text/html"}, b"%PDF-1.7 \xff", "me.pdf"),
        ({"content-type": "text/csv; charset=utf-16"}, "a,ü\r\n".encode("utf-16") * 9000, "me.csv"),
        ({"content-type": "text/plain", "content-disposition": "inline; filename=é.txt"}, b"\xe9", None),
        ({"content-disposition": "attachment; filename=a.json"}, b"[ " + b"1.0, " * 9000 + b"1 ]", "a.json"),
        (
            {"content-type": "image/png", "content-disposition": "inline; filename=sk-12345678.png"},
            b"\0",
            "download.png",
        ),
    ],
)
def test_bytes_are_saved_as_they_came(folder, headers, body, saved):
    with api(lambda _: (200, body, headers)) as server:
        result = blocking(
            SPEC, {"base_url": server.url, "files": folder, "auth": {"token": "sk-12345678"}}, "me"
        )
    assert (folder / result.file.removeprefix("file:")).read_bytes() == body
    assert saved in (None, *files_in(folder))


def test_the_next_call_of_a_saved_text_goes_on_where_it_was_cut(tools, folder):
    text = tools.call("get", {"name": "log", "type": "text/plain", "size": 32000}).text
    assert text.startswith("[Saved as file:log.txt (text/plain, 32000 bytes).]\n")
    shown, notice = text.partition("\n")[2].split("…")
    onward = json.JSONDecoder().raw_decode(notice, notice.index("{"))[0]
    rest = tools.call("get", {"name": "log", "type": "text/plain", "size": 32000} | onward)
    assert shown + rest.text == (folder / "log.txt").read_text()
    assert files_in(folder) == ["log.txt"]


def test_a_saved_json_file_is_still_shown_as_json_and_not_saved_past_its_fields(folder):
    body, headers = [{"id": id, "pay": 1} for id in range(5000)], {"content-disposition": "filename=a.json"}
    with api(lambda _: (200, body, headers)) as server:
        options = {"base_url": server.url, "files": folder}
        assert blocking(SPEC, options | {"tools": {"me": {"fields": ["id"]}}}, "me").file is None
        assert "Saved as file:a.json" in json.loads(blocking(SPEC, options, "me").text)["_note"]


@pytest.mark.parametrize("kind", ["application/json", "text/plain"])
def test_one_line_that_is_too_long_to_query_is_saved_and_says_so(folder, kind):
    with api(lambda _: (200, b'["' + b"a" * 33 * MIB + b'"]', {"content-type": kind})) as server:
        result = blocking(SPEC, {"base_url": server.url, "files": folder}, "me", {"_query": "[0]"})
    assert (folder / result.file.removeprefix("file:")).stat().st_size == 33 * MIB + 4
    assert "`_query` was not applied" in result.text


def test_an_api_s_json_is_not_saved(folder):
    with api(lambda _: (200, list(range(20000)))) as server:
        result = blocking(SPEC, {"base_url": server.url, "files": folder}, "me")
    assert (result.ok, result.file, folder.exists()) == (True, None, False)


def test_a_name_does_not_show_a_pin(spec, folder):
    assert blocking(spec, {"files": folder, "pins": {"name": "acme.zip"}}, "get").file == "file:download.zip"


def test_nothing_is_overwritten_or_written_through(tools, folder, tmp_path):
    folder.mkdir()
    (folder / "a.zip").write_text("mine")
    (folder / "A-2.ZIP").mkdir()
    (folder / "a-3.zip").symlink_to(tmp_path / "outside")
    assert tools.call("get", ZIP).file == "file:a-4.zip"
    assert (folder / "a.zip").read_text() == "mine"
    assert not (tmp_path / "outside").exists()


@pytest.mark.parametrize("has_links", [True, False])
def test_calls_and_processes_that_race_get_a_name_each(spec, tools, folder, monkeypatch, has_links):
    def refuse(*_):
        raise PermissionError("This file system has no hard links")

    def download(size):
        arguments = ZIP | {"size": size}
        return (
            tools.call("get", arguments)
            if size % 4
            else native(spec, {"files": str(folder)}, "get", arguments)
        )

    if not has_links:
        monkeypatch.setattr(os, "link", refuse)
    with ThreadPoolExecutor(16) as pool:
        names = [result.file.removeprefix("file:") for result in pool.map(download, range(100, 132))]
    assert files_in(folder) == sorted(names)
    assert [(folder / name).stat().st_size for name in names] == list(range(100, 132))


@pytest.mark.parametrize("client", [None, httpx2.Client])
def test_a_cancelled_download_leaves_nothing(spec, folder, client):
    async def run():
        tools = toolspan.load(spec, files=folder, client=client and client(headers={"connection": "close"}))
        call = asyncio.create_task(tools.acall("get", ZIP | {"size": 500 * MIB, "pause": 2}))
        while not files_in(folder):
            assert not call.done()
            await asyncio.sleep(0.01)
        assert files_in(folder)[0].startswith(".partial-")
        call.cancel()
        await asyncio.wait([call])

    asyncio.run(run())
    assert files_in(folder) == []


def test_what_a_killed_process_left_goes_after_a_day(tools, folder):
    folder.mkdir()
    for name, hours in [(".partial-old", 25), (".partial-new", 1), ("old", 25)]:
        (folder / name).touch()
        os.utime(folder / name, (time.time() - hours * 3600,) * 2)
    tools.call("get", ZIP)
    assert files_in(folder) == [".partial-new", "a.zip", "old"]


def test_a_full_folder_takes_no_more(tools, folder):
    folder.mkdir()
    with (folder / "sparse").open("wb") as file:
        file.truncate(10 * 1024 * MIB - 1000)
    assert tools.call("get", ZIP).ok
    refused = tools.call("get", ZIP)
    assert (refused.outcome, refused.file) == ("transport_error", None)
    assert "full, at its limit of 10 GiB" in refused.text
    assert tools.call("get", ZIP, context={"caller": "ann"}).ok


def fill(path, size):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.truncate(size)


@pytest.mark.parametrize("size", [1000, 33 * MIB])
@pytest.mark.parametrize("small_files", [0, 1500])
def test_new_credentials_bring_no_new_room(tools, folder, size, small_files):
    fill(folder / "sparse", 5 * 1024 * MIB - 2 * size)
    for number in range(5):
        fill(folder / f".callers/user{number}/sparse", 9 * 1024 * MIB)
    for number in range(small_files):
        fill(folder / f".callers/user0/{number}", 0)
    results = [tools.call("get", ZIP | {"size": size}, auth={"token": f"invented-{n}"}) for n in range(3)]
    assert [result.outcome for result in results] == ["ok", "ok", "transport_error"]
    assert "limit of 50 GiB or 100000 files for all callers together" in results[-1].text
    assert len(files_in(folder)) == 8 + small_files


def test_what_was_left_in_a_part_goes_though_its_caller_never_returns(tools, folder):
    fill(folder / ".callers/ann/.partial-old", 1)
    os.utime(folder / ".callers/ann/.partial-old", (time.time() - 25 * 3600,) * 2)
    tools.call("get", ZIP, context={"caller": "bob"})
    assert files_in(folder) == [".callers/bob/a.zip"]


def test_a_range_that_covers_the_file_is_not_called_a_part(tools):
    result = tools.call("get", ZIP | {"status": 206, "range": "bytes 0-999/1000"})
    assert result.text == "Saved as file:a.zip (application/zip, 1000 bytes)."


@pytest.mark.parametrize("host", [blocking, awaited, native])
@pytest.mark.parametrize("size", [1000, 33 * MIB])
def test_a_folder_that_cannot_be_written_to_is_named_as_the_cause(spec, folder, host, size):
    folder.write_text("a file")
    result = host(spec, {"files": str(folder / "inside")}, "get", ZIP | {"size": size})
    assert (result.outcome, result.file) == ("transport_error", None)
    assert "Not a directory" in result.text


def test_each_caller_has_a_part(tools, folder):
    callers = [
        {"context": {"caller": "ann"}},
        {"context": {"caller": "Ann"}},
        {"context": {"caller": "../bo"}},
        {"context": {"caller": 7}},
        {"context": {"user": "ann", "team": "a"}},
        {"context": {"user": "bo", "team": "a"}},
        {"auth": {"token": "token-of-ann"}},
        {"auth": {"token": "token-of-bo"}, "context": {"caller": False}},
        {},
    ]
    assert {tools.call("get", ZIP, **caller).file for caller in callers} == {"file:a.zip"}
    same_ones = [
        {"context": {"caller": "ann", "turn": 2}, "auth": {"token": "a-new-token"}},
        {"context": {"team": "a", "user": "ann"}},
        {"auth": {"token": "token-of-bo"}},
        {"context": {"caller": False, "turn": 2}},
    ]
    assert {tools.call("get", ZIP, **caller).file for caller in same_ones} == {"file:a-2.zip"}
    saved = files_in(folder)
    assert len(saved) == len(callers) + len(same_ones)
    assert {"a.zip", ".callers/ann/a.zip", ".callers/7/a.zip"} < set(saved)
    assert "token" not in "".join(saved)


@pytest.mark.parametrize("context", [{"user": object(), "locale": "en"}, {"caller": None}, {"caller": ""}])
def test_a_caller_who_cannot_be_told_gets_no_part(tools, folder, context):
    result = tools.call("get", ZIP, context=context)
    assert (result.ok, files_in(folder)) == (False, [])
    assert "`caller`" in result.text
    assert tools.call("get", ZIP | {"type": "text/plain"}, context=context).ok


def test_the_folder_stays_put_when_the_program_moves(spec, folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    with toolspan.load(spec, files="my files #1") as tools:
        monkeypatch.chdir("/")
        tools.on_demand().call("call_tool", {"name": "get", "arguments": ZIP})
    assert files_in(folder.parent) == ["my files #1/a.zip"]


@pytest.mark.parametrize("files", ["", "s3://bucket", True])
def test_what_is_no_folder_is_refused(files):
    with pytest.raises(toolspan.ToolspanError, match="`files`"):
        toolspan.load(SPEC, files=files)


def test_only_the_program_names_the_folder(spec, folder):
    catalog = toolspan.Catalog()
    with pytest.raises(toolspan.ToolspanError, match="files"):
        catalog.add_provider("store", spec, files=str(folder))
    catalog.add_provider("store", spec)
    assert len(catalog.toolset(files=folder / "other")) == 3
    with catalog.toolset(files=folder) as tools:
        assert tools.call("get", ZIP).file == "file:a.zip"

    target = {"url": spec.removesuffix("/spec.json"), "openApiSchema": {"value": httpx2.get(spec).json()}}
    manifest = {
        "apiVersion": "agent.flokoa.ai/v1alpha1",
        "kind": "AgentTool",
        "metadata": {"name": "store"},
        "spec": {"type": "openapi", "description": "A store", "openApi": target},
    }
    assert blocking(manifest, {"files": folder}, "get", ZIP).file == "file:a-2.zip"
    manifest["spec"]["toolspan"] = {"files": str(folder)}
    with pytest.raises(toolspan.ToolspanError, match="files"):
        toolspan.load(manifest)


def test_a_reference_reaches_only_regular_files_of_its_own_caller(tools, folder):
    reference = tools.call("get", ZIP, context={"caller": "ann"}).file
    (folder / "top.zip").write_bytes(b"\0")
    (folder / "link").symlink_to(folder / ".callers/ann/a.zip")
    (folder / "door").symlink_to(folder / ".callers/ann")
    os.mkfifo(folder / "pipe")
    body = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
    spec = {"openapi": "3.1.0", "paths": {"/": {"post": {"operationId": "send", "requestBody": body}}}}
    with api() as server, toolspan.load(spec, base_url=server.url, files=folder) as other:

        def send(reference, caller):
            return other.call("send", {"body": reference}, context={"caller": caller}, approved=True).outcome

        for name in ["a.zip", ".callers/ann/a.zip", "link", "door/a.zip", "pipe"]:
            assert send(f"file:{name}", False) == "invalid_arguments"
        for name in ["a.zip", "../ann/a.zip", "top.zip"]:
            assert send(f"file:{name}", "bo") == "invalid_arguments"
        assert send(reference, "ann") == "ok"
    assert [seen.body for seen in server.seen] == [b"".join(content(1000))]
