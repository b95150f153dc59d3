"""The `toolspan` command, as a user runs it. The variable `TOOLSPAN` names another build of it."""

import os
import subprocess
import sys
from pathlib import Path

TOOLSPAN = os.environ.get("TOOLSPAN") or str(Path(sys.executable).with_name("toolspan"))


def command(*words, input="", env=None, cwd=None):
    """Runs it to its end. With `input` as bytes, the output is bytes too."""
    return subprocess.run(
        [TOOLSPAN, *map(str, words)],
        input=input,
        env=os.environ | (env or {}),
        cwd=cwd,
        capture_output=True,
        encoding=None if isinstance(input, bytes) else "utf-8",
        timeout=120,
    )
