import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_agent_turn(sample_url):
    printed = subprocess.check_output(
        [sys.executable, ROOT / "examples/agent_turn.py", sample_url], text=True
    )
    assert [
        line.split(":")[0] for line in printed.splitlines() if line.startswith(("ok", "invalid", "needs"))
    ] == [
        "ok",
        "invalid_arguments",
        "needs_approval",
        "ok",
    ]
    assert printed.endswith('{"book_id":2,"copies":1,"customer":"customer-7"}\n')
    assert "demo-token" not in printed
