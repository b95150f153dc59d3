"""A repository whose answers are too long to read, and the calls that do a model's tasks there.

The tests judge these plays, and `make bench` counts their turns and tokens.
"""

import base64
import random
import re
from collections import Counter

from gitea import USER

ISSUES = 128
LOG_BYTES = 94_000
LABELS = ["bug", "docs", "feature", "performance", "question"]
WORD = "deadlock"
PLAIN_WORDS = [
    "the",
    "a",
    "when",
    "after",
    "build",
    "request",
    "page",
    "fails",
    "is",
    "slow",
    "on",
    "with",
    "cache",
    "user",
    "cannot",
    "save",
    "open",
    "list",
]
WHERE = {"owner": USER, "repo": "project"}
PATH = f"/repos/{USER}/project"
LOG, BINARY = "build.log", "firmware.bin"
# The most that Gitea gives.
PAGE_SIZE = 50


class Project:
    """It knows the right answers from what it has put on the server."""

    def __init__(self, gitea):
        self._gitea, self._draw = gitea, random.Random(1)
        gitea.api("POST", "/user/repos", {"name": WHERE["repo"], "auto_init": True})
        self.label_counts, self.mentions = Counter(), []
        self._open_issues()
        self.log, self.binary = self._write_log(), self._draw.randbytes(300_000)
        for name, content in ((LOG, self.log.encode()), (BINARY, self.binary)):
            gitea.api("POST", f"{PATH}/contents/{name}", {"content": base64.b64encode(content).decode()})

    def _words(self, count):
        return " ".join(self._draw.choices(PLAIN_WORDS, k=count))

    def _open_issues(self):
        post = self._gitea.api
        ids = {
            name: post("POST", f"{PATH}/labels", {"name": name, "color": "#336699"})["id"] for name in LABELS
        }
        for _ in range(ISSUES):
            labels, mentions = self._draw.sample(LABELS, self._draw.randrange(3)), self._draw.random() < 0.06
            body = f"{self._words(20)} {WORD if mentions else 'error'} {self._words(20)}"
            issue = {"title": self._words(6), "body": body, "labels": [ids[name] for name in labels]}
            number = post("POST", f"{PATH}/issues", issue)["number"]
            self.label_counts.update(labels)
            self.mentions += [number] if mentions else []

    def _write_log(self):
        log, step = "", 0
        while len(log) < LOG_BYTES:
            step += 1
            log += f"12:{step // 60:02}:{step % 60:02} step {step}: {self._words(8)}\n"
        return log + "FAILED: the linker ran out of memory\n"


def ask_of_issues(model, query):
    return model.call("issueListIssues", **WHERE, limit=PAGE_SIZE, _pages=5, _query=query)


def count_by_label(model):
    return ask_of_issues(model, "count_by([].labels[], &name)")


def find_mentions(model):
    return ask_of_issues(model, f"[?contains(body, '{WORD}')].{{number: number, title: title}}")


def read_last_line(model):
    return model.read("repoGetRawFile", **WHERE, filepath=LOG, _query="[-1]")


def release_binary(model, tag):
    reference = re.search(r"file:[\w.-]*\w", model.read("repoGetRawFile", **WHERE, filepath=BINARY))[0]
    release = model.call("repoCreateRelease", **WHERE, tag_name=tag)
    model.call("repoCreateReleaseAttachment", **WHERE, id=release["id"], name=BINARY, attachment=reference)
