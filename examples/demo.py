"""Starts the sample API on loopback, and plays the same agent turn from Python and from Node."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).parent


@contextmanager
def serving(script: Path) -> Iterator[str]:
    """Runs a server that prints its address first."""
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


if __name__ == "__main__":
    with serving(HERE / "sample_api.py") as spec_url:
        for language, program, script in [
            ("Python", sys.executable, "agent_turn.py"),
            ("Node", "node", "agent-turn.mjs"),
        ]:
            print(f"\n=== {language}, with {spec_url} ===\n", flush=True)
            subprocess.run([program, HERE / script, spec_url], check=True)
