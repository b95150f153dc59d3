"""`check`, as a function, a method and a command. The rules themselves are tested in the core."""

import asyncio
import json
from pathlib import Path

import pytest
from program import command

import toolspan

SPEC = """\
openapi: 3.1.0
info: {title: Pets, version: "1"}
paths:
  /pets/{id}:
    delete:
      operationId: deletePet
      summary: Take a pet off the list
      parameters: [{$ref: "id.yaml"}]
"""


@pytest.fixture
def valid(tmp_path: Path) -> Path:
    (tmp_path / "id.yaml").write_text("name: id\nin: path\nschema: {type: string}\nrequired: true\n")
    (tmp_path / "api.yaml").write_text(SPEC)
    return tmp_path / "api.yaml"


@pytest.fixture
def invalid(valid: Path) -> Path:
    valid.with_name("id.yaml").write_text("name: id\nin: path\nschema: {type: string}\nrequired: 'true'\n")
    return valid


def test_a_finding_names_the_file_that_has_the_flaw(invalid: Path) -> None:
    first = toolspan.check(invalid)[0]
    assert (first.code, first.severity, first.fix) == ("wrong_type", "error", "Remove the quotes")
    assert first.file is not None
    assert (Path(first.file).name, first.line, first.column, first.pointer) == ("id.yaml", 4, 1, "/required")


def test_each_way_to_check_knows_the_options(valid: Path) -> None:
    findings = toolspan.check(valid, require_approval="none")
    assert [finding.code for finding in findings] == ["unapproved_write"]
    assert [finding.tool for finding in findings] == ["deletePet"]
    assert toolspan.load(valid, require_approval="none").check() == findings
    assert asyncio.run(toolspan.acheck(valid, require_approval="none")) == findings


def test_a_document_that_does_not_load_is_a_finding_but_an_absent_one_raises(tmp_path: Path) -> None:
    assert [finding.code for finding in toolspan.check({"name": "web"})] == ["not_openapi"]
    with pytest.raises(toolspan.ToolspanError) as raised:
        toolspan.check(tmp_path / "absent.yaml")
    assert raised.value.kind == "unreadable"


def test_advice_leaves_the_status_at_zero(valid: Path) -> None:
    result = command("check", valid, "--json", "--require-approval", "none")
    assert result.returncode == 0
    # A fix names flags in place of options.
    assert [finding | {"fix": None} for finding in json.loads(result.stdout)] == [
        finding._asdict() | {"fix": None} for finding in toolspan.check(valid, require_approval="none")
    ]


def test_an_error_is_printed_with_its_place_and_fails(invalid: Path) -> None:
    result = command("check", "api.yaml", cwd=invalid.parent)
    assert result.returncode == 1
    lines = result.stdout.splitlines()
    assert lines[:2] == [
        "id.yaml:4:1: error: `required` must be true, but is text [wrong_type]",
        "  Remove the quotes",
    ]
    assert lines[-1] == "Errors: 1, warnings: 0, advice: 0"
