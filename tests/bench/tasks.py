"""`make bench`: the turns and tokens of the tasks in tests/real, and a query's time. Prints Markdown."""

import base64
import json
import math
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from statistics import median

import httpx2
import project
from gitea import Gitea
from hosts import in_python
from model import Model
from run import HERE, run, table

import toolspan

ANSWER_BYTES = 30_000_000
ROUNDS = 7


def tokens(texts: list[str]) -> int:
    return sum(run("node", HERE / "tokens.mjs", given=json.dumps(texts)))


def tasks() -> None:
    with ExitStack() as stack:
        gitea, folder = Gitea(stack), stack.enter_context(tempfile.TemporaryDirectory())
        made = project.Project(gitea)
        options = {"auth": {"token": gitea.token}, "files": folder}
        call = stack.enter_context(in_python(f"{gitea.url}/swagger.v1.json", options))
        issues = f"{gitea.url}/api/v1{project.PATH}/issues?limit={project.PAGE_SIZE}"
        numbers = range(1, math.ceil(project.ISSUES / project.PAGE_SIZE) + 1)
        pages = [gitea.fetch("GET", f"{issues}&page={number}").decode() for number in numbers]
        plays: dict[str, tuple[Callable[[Model], object], list[str]]] = {
            f"Count {project.ISSUES} issues by label": (project.count_by_label, pages),
            "Find the issues that mention a word": (project.find_mentions, pages),
            f"Read the last line of a {len(made.log) // 1000} KB log": (project.read_last_line, [made.log]),
            f"Attach a {len(made.binary) // 1000} KB binary to a release": (
                lambda model: project.release_binary(model, "v1"),
                [base64.b64encode(made.binary).decode()],
            ),
        }
        rows = []
        for name, (play, answers) in plays.items():
            model = Model(call)
            play(model)
            written, read = (tokens(list(side)) for side in zip(*model.turns, strict=True))
            whole = tokens(answers)
            rows.append(
                [name, len(model.turns), written, read, f"{whole:,}", f"{whole / (written + read):,.0f}"]
            )
    headings = ["Task", "Turns", "Tokens written", "Tokens read", "Whole answers", "Whole ÷ both"]
    table("Tasks on Gitea, in tokens (o200k)", headings, rows)
    print(
        "\nNo model was run: each task is a scripted play, which makes no wrong turn. The whole answers"
        " are the bodies as Gitea sends them, and the binary once in base64."
    )


def queries() -> None:
    def issue(number: int) -> dict[str, object]:
        labels = [{"id": number % 5, "name": project.LABELS[number % 5]}]
        return {"number": number, "title": f"Task {number}", "labels": labels, "body": "It fails. " * 20}

    count = ANSWER_BYTES // len(json.dumps(issue(99_999)) + ", ")
    issues = json.dumps([issue(number) for number in range(count)])
    line = "12:00:00 a step of the build has ended\n"
    cases = [
        ("application/json", issues, "count_by([].labels[], &name)"),
        ("application/json", issues, "[?contains(title, '12345')].number"),
        ("text/plain", line * (ANSWER_BYTES // len(line)), "[-1]"),
    ]
    rows = []
    for media_type, text, query in cases:
        without, with_query = time_calls(media_type, text.encode(), [{}, {"_query": query}])
        answer = f"{len(text) / 1e6:.0f} MB of {media_type}"
        rows.append([answer, f"`{query}`", with_query, without, f"{with_query / without:.2f}"])
    table("A query on a long answer", ["Answer", "Query", "With it, ms", "Without, ms", "Ratio"], rows)


def time_calls(media_type: str, content: bytes, sides: list[dict[str, str]]) -> list[float]:
    """On an in-process transport, so that no time on the wire hides the difference. The sides take turns."""
    transport = httpx2.MockTransport(
        lambda _: httpx2.Response(200, content=content, headers={"content-type": media_type})
    )
    spec = {"openapi": "3.1.0", "paths": {"/issues": {"get": {"operationId": "list_issues"}}}}
    tools = toolspan.load(spec, base_url="https://api.example.com", client=httpx2.Client(transport=transport))
    times: list[list[float]] = [[] for _ in sides]
    for _ in range(ROUNDS):
        for arguments, kept in zip(sides, times, strict=True):
            started = time.perf_counter()
            result = tools.call("list_issues", arguments)
            kept.append((time.perf_counter() - started) * 1000)
            assert result.ok, result.text
    return [median(kept) for kept in times]


if __name__ == "__main__":
    tasks()
    queries()
