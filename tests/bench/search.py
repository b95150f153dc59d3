"""`make bench`, for search: how often it finds the right tools, and how soon. Arguments pick sections."""

import json
import sys
import time
from statistics import mean, median

from run import DIRECTORY, GITHUB, HERE, table

import toolspan

RETRIEVAL = HERE.parents[2] / "shared/specs/retrieval"
QUERIES = json.loads((HERE / "search-queries.json").read_text())
# First hit right and recall in the top five, for FastMCP's BM25 search on the same queries.
FASTMCP = {
    "google-calendar": "0.57, 0.89",
    "google-sheets": "0.47, 0.94",
    "spotify": "0.60, 0.60",
    "tmdb": "0.28, 0.30",
}


def top_five(tools, query):
    return [f"{tool.method} {tool.path}" for tool in tools.search(query, limit=5)]


def shares(scores):
    return [len(scores), *(f"{mean(column):.2f}" for column in zip(*scores, strict=True))]


def retrieval():
    """A query may need several operations. Recall is the share of them among the first five."""
    rows = []
    for path in sorted(RETRIEVAL.glob("*.queries.json")):
        name = path.name.removesuffix(".queries.json")
        tools, scores = toolspan.load(RETRIEVAL / f"{name}.spec.json"), []
        for case in json.loads(path.read_text()):
            needed, found = set(case["operations"]), top_five(tools, case["query"])
            scores.append((bool(needed & set(found[:1])), len(needed & set(found)) / len(needed)))
        rows.append([name, len(tools), *shares(scores), FASTMCP.get(name, "")])
    if rows:
        table(
            "Search, on public queries", ["API", "Tools", "Queries", "First", "Recall at 5", "FastMCP"], rows
        )


def score_api(spec, queries):
    """A query needs one operation, and any of those that it lists will do."""
    tools, scores = toolspan.load(HERE / "node_modules" / spec), []
    for query, right in queries.items():
        hits = [operation in right for operation in top_five(tools, query)]
        scores.append((any(hits[:1]), any(hits)))
    return tools, scores


def everyday(group, title):
    rows, every = [], []
    for spec, queries in QUERIES[group].items():
        tools, scores = score_api(spec, queries)
        rows.append(
            [
                spec.split("/", 2)[-1].removeprefix("generated/").removesuffix(".json"),
                len(tools),
                *shares(scores),
            ]
        )
        every += scores
    table(title, ["API", "Tools", "Queries", "First", "In the top 5"], [*rows, ["All", "", *shares(every)]])


def tuning():
    everyday("tuning", "Search, on model-labelled queries that it was tuned to")


def further():
    everyday("further", "Search, on model-labelled queries for further APIs, whose misses were studied")


def practice():
    everyday("practice", "Search, on model-labelled queries that were written to tune it")


def studied():
    everyday("studied", "Search, on the studied half of the model-labelled queries in people's own words")


def unseen():
    """The fair test. One total, so that it points at no miss."""
    every = [score for spec, queries in QUERIES["unseen"].items() for score in score_api(spec, queries)[1]]
    table("Search, on the half that was never read", ["Queries", "First", "In the top 5"], [shares(every)])


def milliseconds(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - started) * 1000


def search_time():
    queries = [query for queries in QUERIES["tuning"].values() for query in queries]
    rows = []
    for name, spec in {"GitHub": GITHUB, "Graph": DIRECTORY / "microsoft.com/graph.json"}.items():
        tools = toolspan.load(spec)
        first = milliseconds(tools.search, "list users")
        times = [median(milliseconds(tools.search, query) for _ in range(5)) for query in queries]
        rows.append([name, len(tools), first, f"{median(times):.2f}", f"{max(times):.2f}"])
    headings = ["API", "Tools", "First query, with the index", "Median query", "Slowest query"]
    table("Search in Python, in ms", headings, rows)


if __name__ == "__main__":
    for section in (retrieval, tuning, further, practice, studied, unseen, search_time):
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            section()
