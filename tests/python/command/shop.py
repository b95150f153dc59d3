"""A small spec in the current folder, and the catalog that the commands make of it."""

import json
import shlex
from pathlib import Path

from program import command

from toolspan import Catalog

CATALOG = Path("toolspan.json")


def write_spec(summary="List pets", owner="owner", tags=(), server="https://shop.test", **more_paths):
    parameters = [{"name": name, "in": "query", "schema": {"type": "string"}} for name in (owner, "kind")]
    pets = {"operationId": "listPets", "summary": summary, "tags": tags, "parameters": parameters}
    paths = {"/pets": {"get": pets}}
    paths |= {f"/{name}": {"get": {"operationId": own, "tags": [name]}} for name, own in more_paths.items()}
    spec = {"openapi": "3.1.0", "servers": [{"url": server}], "paths": paths}
    Path("spec.json").write_text(json.dumps(spec))


def start_in(folder, monkeypatch, **spec):
    monkeypatch.chdir(folder)
    write_spec(**spec)
    Catalog(CATALOG).add_provider("shop", "spec.json")


def run(line, *more, status=0, **settings):
    result = command(*shlex.split(line), *more, **settings)
    assert result.returncode == status, (result.stdout, result.stderr)
    return result


def refusal(line, *more, status=1, **settings):
    """What a command says as it fails, which it must do without touching the catalog."""
    before = CATALOG.read_bytes()
    said = run(line, *more, status=status, **settings).stderr
    assert CATALOG.read_bytes() == before
    return said


def stored():
    return json.loads(CATALOG.read_text(encoding="utf-8"))


def tool(name):
    return Catalog(CATALOG).tool(name)


def names():
    return [own["name"] for own in Catalog(CATALOG).tools()]


def settings(provider="shop"):
    return stored()["providers"][provider].get("settings", {})
