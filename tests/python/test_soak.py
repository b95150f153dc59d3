"""A short run of the soak test; `make soak` does the whole."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("host", ["sync", "async"])
def test_no_credential_crosses_users_and_no_write_runs_twice(host):
    command = [sys.executable, Path(__file__).parents[1] / "soak/run.py", "--hosts", host, "--calls", "300"]
    assert f"{host}: passed" in subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout
