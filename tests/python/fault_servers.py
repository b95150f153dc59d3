"""Starts the servers in tests/faults."""

import json
import subprocess
import sys
import urllib.request
from collections.abc import Iterator
from pathlib import Path

FAULTS = Path(__file__).parents[1] / "faults"


def serve(script: str) -> Iterator[str]:
    """Its address, for a fixture to yield from."""
    command = [sys.executable, FAULTS / script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()


def get(url: str):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
        return json.load(response)
