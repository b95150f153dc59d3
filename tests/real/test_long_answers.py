"""Tasks on Gitea whose answers are far longer than a result, from Python, Node and MCP."""

import itertools
import re
from contextlib import ExitStack

import pytest
from hosts import in_node, in_python, over_mcp
from model import Model, advice_in
from project import (
    BINARY,
    LOG,
    PATH,
    WHERE,
    Project,
    count_by_label,
    find_mentions,
    read_last_line,
    release_binary,
)

_versions = itertools.count()


@pytest.fixture(scope="module")
def project(gitea):
    return Project(gitea)


@pytest.fixture(params=[in_python, in_node, over_mcp], ids=["python", "node", "mcp"])
def model_with(request, gitea):
    spec, auth = f"{gitea.url}/swagger.v1.json", {"auth": {"token": gitea.token}}
    with ExitStack() as stack:
        yield lambda **options: Model(stack.enter_context(request.param(spec, auth | options)))


def assert_one_short_turn(model):
    (turn,) = model.turns
    assert len(turn.written + turn.read) < 2000


def test_count_the_issues_by_label(model_with, project):
    model = model_with()
    assert count_by_label(model) == project.label_counts
    assert_one_short_turn(model)


def test_find_the_issues_that_mention_a_word(model_with, project):
    model = model_with()
    assert sorted(issue["number"] for issue in find_mentions(model)) == project.mentions != []
    assert_one_short_turn(model)


def test_read_the_last_line_of_a_log(model_with, project):
    model = model_with()
    assert read_last_line(model).strip('"') == project.log.splitlines()[-1]
    assert_one_short_turn(model)


def test_read_a_whole_log_by_following_the_notes(model_with, project):
    model, advice, parts = model_with(), {}, []
    while advice is not None and len(parts) < 10:
        part, _, note = model.read("repoGetRawFile", **WHERE, filepath=LOG, **advice).partition("… [cut: ")
        parts.append(re.sub(r"^\[etag: .*\]\n", "", part))
        advice = advice_in(note)
    assert "".join(parts) == project.log


def test_attach_a_binary_from_the_repository_to_a_release(gitea, model_with, project, tmp_path):
    model, tag = model_with(files=str(tmp_path)), f"v{next(_versions)}"
    release_binary(model, tag)
    (asset,) = gitea.api("GET", f"{PATH}/releases/tags/{tag}")["assets"]
    assert asset["name"] == BINARY
    assert gitea.fetch("GET", asset["browser_download_url"]) == project.binary
    assert sum(len(turn.written + turn.read) for turn in model.turns) < 4000
