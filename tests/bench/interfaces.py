"""Every feature through every interface, on small and large specs in JSON and YAML. Prints Markdown."""

import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import get_args

import yaml
from features.api import serving
from mcp_clients import HELLO
from run import DIRECTORY, GITHUB, HERE, run, table

import toolspan

ROUNDS = 3
COMMAND = [str(Path(sys.executable).with_name("toolspan"))]


def milliseconds(work):
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def process(*words):
    return milliseconds(lambda: subprocess.run(words, capture_output=True, check=False))


def command_line(job):
    """Whole processes, so each figure holds the import and the load."""
    spec, api, tool = job["spec"], job["api"], job["tool"]
    lines = {
        "Import": ["--version"],
        "Load": ["list", spec],
        **{f"Definitions, {dialect}": ["export", spec, "--dialect", dialect] for dialect in job["dialects"]},
        "First call": ["call", spec, tool, "--base-url", api],
        "A large result": ["call", spec, tool, "--base-url", f"{api}/large"],
        "Search": ["search", spec, job["query"]],
        "Check": ["check", spec],
        "Open a catalog": ["provider", "list", "--catalog", job["catalog"]],
        "Review": ["import", "--catalog", job["catalog"], "--check"],
    }
    return {name: process(*COMMAND, *words) for name, words in lines.items()}


def mcp(job):
    def session(source, *flags, steps):
        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def ask(method, **params):
            send(id=1, method=method, params=params)
            assert not json.loads(server.stdout.readline())["result"].get("isError")

        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([*COMMAND, "serve", source, *flags], encoding="utf-8", **pipes) as server:
            start = milliseconds(lambda: ask("initialize", **HELLO))
            send(method="notifications/initialized")
            taken = [milliseconds(lambda step=step: ask(step[0], **step[1])) for step in steps]
            server.kill()
        return start, *taken

    call = "tools/call", {"name": job["tool"], "arguments": {}}
    search = "tools/call", {"name": "search_tools", "arguments": {"query": job["query"]}}
    start, listed, first, *later = session(
        job["spec"], "--base-url", job["api"], steps=[("tools/list", {}), *[call] * 51]
    )
    return {
        "Load": start,
        "Definitions, mcp": listed,
        "First call": first,
        "Later calls": median(later),
        "A large result": median(
            session(job["spec"], "--base-url", f"{job['api']}/large", steps=[call] * 5)[1:]
        ),
        "Search": session(job["spec"], "--on-demand", steps=[search])[1],
        "Open a catalog": session(job["catalog"], steps=[])[0],
    }


INTERFACES = {
    "Python": lambda job: run(sys.executable, HERE / "features/steps.py", json.dumps(job)),
    "Node": lambda job: run("node", HERE / "features/javascript.mjs", "node", json.dumps(job)),
    "Browser": lambda job: run("node", HERE / "features/javascript.mjs", "browser", json.dumps(job)),
    "Command line": command_line,
    "MCP": mcp,
}


def plain_read(spec):
    """A tool that can be called with no arguments."""
    tools = (tool for tool in toolspan.load(spec) if tool.method == "GET" and not tool.requires_approval)
    return next((tool.name for tool in tools if not any(own.required for own in tool.arguments)), None)


def specs(folder):
    spotify = DIRECTORY / "spotify.com.json"
    chosen = {"Spotify, JSON": spotify, "GitHub, JSON": GITHUB}
    for name, spec in {"Spotify": spotify, "GitHub": GITHUB}.items():
        text = yaml.dump(
            json.loads(spec.read_bytes()), Dumper=yaml.CSafeDumper, sort_keys=False, encoding="utf-8"
        )
        (chosen.setdefault(f"{name}, YAML", folder / f"{name}.yaml")).write_bytes(text)
    corpus = sorted(path for path in DIRECTORY.rglob("*.json") if 50_000 < path.stat().st_size < 5_000_000)
    drawn = filter(plain_read, random.Random(2).sample(corpus, 40))
    return chosen | {
        f"{path.relative_to(DIRECTORY)}, at random": path for path, _ in zip(drawn, range(2), strict=False)
    }


def measure(name, spec, folder, api):
    catalog = Path(tempfile.mkdtemp(dir=folder), "toolspan.json")
    toolspan.Catalog(catalog).add_provider("api", spec)
    job = {"spec": str(spec), "catalog": str(catalog), "api": api, "tool": plain_read(spec)}
    job |= {"query": "list the newest items", "dialects": get_args(toolspan.Dialect)}
    turns = [[interface(job) for interface in INTERFACES.values()] for _ in range(ROUNDS)]
    rows = [
        [
            step,
            *(
                median(turn[at][step] for turn in turns) if step in turns[0][at] else ""
                for at in range(len(INTERFACES))
            ),
        ]
        for step in turns[0][0]
    ]
    table(f"{name}: {spec.stat().st_size / 1e6:.1f} MB, in ms", ["Step", *INTERFACES], rows)


def start_up():
    commands = (
        [*COMMAND, "list", str(DIRECTORY / "spotify.com.json")],
        [sys.executable, "-c", "from fastmcp import FastMCP"],
    )
    turns = [[process(*command) for command in commands] for _ in range(11)]
    ours, theirs = map(median, zip(*turns, strict=True))
    table(
        "A whole process, in ms",
        ["`toolspan list`, Spotify", "Importing FastMCP", "Share"],
        [[ours, theirs, f"{ours / theirs:.3f}"]],
    )


if __name__ == "__main__":
    start_up()
    with (
        tempfile.TemporaryDirectory() as made,
        serving(folder := Path(made).resolve(), HERE.parents[1].resolve()) as api,
    ):
        for name, spec in specs(folder).items():
            measure(name, spec, folder, api)
