"""Jupyter Server on loopback, with a folder of its own."""

import os
import subprocess
import sys
import urllib.request

from control_plane import eventually, free_ports


class Jupyter:
    def __init__(self, folder, stack):
        (port,) = free_ports(1)
        self.url, self.token = f"http://127.0.0.1:{port}", os.urandom(16).hex()
        self.notebooks = folder / "notebooks"
        self.notebooks.mkdir()
        flags = f"--ip=127.0.0.1 --port={port} --port-retries=0 --no-browser --allow-root".split()
        log = stack.enter_context((folder / "server.log").open("w"))
        server = subprocess.Popen(
            [sys.executable, "-m", "jupyter_server", *flags],
            cwd=self.notebooks,
            env={"PATH": os.environ["PATH"], "HOME": str(folder), "JUPYTER_TOKEN": self.token},
            stdout=log,
            stderr=log,
        )
        stack.enter_context(server)
        stack.callback(server.kill)
        eventually(self._is_up)

    def _is_up(self):
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{self.url}/api/"):
                return True
        except OSError:
            return False
