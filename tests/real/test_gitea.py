"""Tasks on Gitea, judged by what its API then tells a client that is not toolspan."""

import base64
import itertools

import pytest
from gitea import USER
from model import advice_in

ISSUES = 150
_numbers = itertools.count()


@pytest.fixture
def model_with(gitea, model_of):
    return lambda **options: model_of(f"{gitea.url}/swagger.v1.json", auth={"token": gitea.token}, **options)


@pytest.fixture(scope="module")
def backlog(gitea):
    """The arguments that name a repository, and the numbers of its issues."""
    gitea.api("POST", "/user/repos", {"name": "backlog"})
    path = f"/repos/{USER}/backlog/issues"
    numbers = [gitea.api("POST", path, {"title": f"Task {n}"})["number"] for n in range(ISSUES)]
    return {"owner": USER, "repo": "backlog"}, sorted(numbers)


def numbers_in(page):
    return [issue["number"] for issue in (page if isinstance(page, list) else page["items"])]


def note_in(page):
    return "" if isinstance(page, list) else page.get("_note", "")


# Gitea gives 30 issues a page, and 50 at most, whatever is asked for.
sizes = pytest.mark.parametrize("size", [{}, {"limit": 100}], ids=["default size", "size over the cap"])


@sizes
def test_read_every_issue_in_one_call(model_with, backlog, size):
    where, numbers = backlog
    model = model_with(loop_responses=True, tools={"issueListIssues": {"fields": ["number", "title"]}})
    page = model.call("issueListIssues", **where, **size)
    assert sorted(numbers_in(page)) == numbers
    assert "_note" not in page


@sizes
@pytest.mark.parametrize(
    "options",
    [{}, {"loop_responses": True}, {"tools": {"issueListIssues": {"fields": ["number"]}}}],
    ids=["pages that are cut", "a loop that is cut", "whole pages"],
)
def test_read_every_issue_by_following_the_notes(model_with, backlog, options, size):
    where, numbers = backlog
    model, arguments, seen = model_with(**options), where | size, set()
    for _ in range(ISSUES):
        page = model.call("issueListIssues", **arguments)
        seen.update(numbers_in(page))
        if not (advice := advice_in(note_in(page))):
            break
        arguments |= advice
    assert sorted(seen) == numbers
    assert not advice


def test_open_a_pull_request(gitea, model_with):
    name, content = f"site-{next(_numbers)}", base64.b64encode("Grüße\n".encode()).decode()
    gitea.api("POST", "/user/repos", {"name": name, "auto_init": True, "default_branch": "trunk"})

    model = model_with()
    where = {"owner": model.call("userGetCurrent")["login"], "repo": name}
    base = model.call("repoGet", **where)["default_branch"]
    head = model.call("repoCreateBranch", **where, new_branch_name="docs/greeting")["name"]
    model.call("repoCreateFile", **where, filepath="docs/hello world.md", content=content, branch=head)
    opened = model.call("repoCreatePullRequest", **where, base=base, head=head, title="Add a greeting")
    assert "already exists" in model.fail(
        "repoCreatePullRequest", **where, base=base, head=head, title="Again"
    )

    repository = f"/repos/{USER}/{name}"
    (pull,) = gitea.api("GET", f"{repository}/pulls")
    assert (pull["number"], pull["title"]) == (opened["number"], "Add a greeting")
    assert (pull["base"]["ref"], pull["head"]["ref"]) == ("trunk", "docs/greeting")
    file = gitea.api("GET", f"{repository}/contents/docs/hello%20world.md?ref={pull['head']['sha']}")
    assert file["content"] == content


def test_the_documentation_page_leads_to_the_tools(gitea, model_of):
    model = model_of(f"{gitea.url}/api/swagger", auth={"token": gitea.token})
    assert model.call("userGetCurrent")["login"] == USER
