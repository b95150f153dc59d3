"""Talks to the servers in tests/faults, past any proxy and without showing in httpx2's log."""

import json
import urllib.request
from pathlib import Path

FAULTS = Path(__file__).parents[1] / "faults"


def get(url: str):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
        return json.load(response)
