"""`tool.output_schema`, from a spec and from a catalog."""

import json

import pytest
from program import command

import toolspan

PETS = {"type": "array", "items": {"type": "object", "properties": {"pet_id": {"type": "integer"}}}}


def spec(schema):
    responses = {"200": {"content": {"application/json": {"schema": schema} if schema else {}}}}
    item = {"get": {"operationId": "list", "responses": responses}, "delete": {"operationId": "clear"}}
    return {"openapi": "3.1.0", "servers": [{"url": "https://api.test"}], "paths": {"/pets": item}}


def test_a_tool_has_the_schema_of_its_answer_or_none():
    tools = toolspan.load(spec(PETS))
    tools["list"].output_schema.clear()
    assert [tool.output_schema for tool in tools] == [PETS, None]


@pytest.fixture
def run_import(tmp_path):
    def run_import(schema, *flags):
        (tmp_path / "spec.json").write_text(json.dumps(spec(schema)))
        catalog = ("--catalog", tmp_path / "catalog.json", "--provider", "pets")
        return command("import", tmp_path / "spec.json", *catalog, *flags)

    return run_import


def test_a_catalog_gains_it_with_no_drift_and_then_reviews_it(run_import, tmp_path):
    run_import(None, "--accept-all")
    checked = run_import(PETS, "--check")
    assert (checked.returncode, checked.stdout) == (0, "Tools that gain the schema of their answer: 1\n")
    run_import(PETS, "--accept-all")
    assert toolspan.Catalog(tmp_path / "catalog.json").toolset()["list"].output_schema == PETS

    checked = run_import(PETS | {"items": {"type": "string"}}, "--check")
    assert checked.returncode == 1
    assert checked.stdout.splitlines()[-2:] == [
        "    answers; the answer of 1 tool differs",
        "      ~ `type` differs at /*, in list",
    ]
