"""Calls through the native host, by its example program. `make test-python` builds that."""

import json
import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

PROGRAM = Path(
    os.environ.get("CARGO_TARGET_DIR", Path(__file__).parents[2] / "target"), "debug/examples/calls"
)


def call_natively(spec, options, calls):
    """The last call's result, and the log."""
    words = [spec, json.dumps(options)]
    for name, arguments in calls:
        words += [name, arguments if isinstance(arguments, str) else json.dumps(arguments or {})]
    ran = subprocess.run([PROGRAM, *words], capture_output=True, text=True, timeout=60)
    if ran.returncode:
        raise RuntimeError(ran.stderr)
    return SimpleNamespace(**json.loads(ran.stdout.splitlines()[-1])), ran.stderr
