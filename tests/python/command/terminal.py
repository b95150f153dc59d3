"""The command on a terminal of its own, with a person at it."""

import os
import pty
import select
import subprocess
import sys
import termios
import time

from program import TOOLSPAN

CTRL_C, CTRL_D = "\x03", "\x04"
_PATIENCE_SECONDS = 60
# Only the controlling terminal turns Ctrl-C into a signal, and is `/dev/tty`.
_LOG_IN = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"


class Terminal:
    def __init__(self, *words, env=None):
        self._ours, self._theirs = pty.openpty()
        termios.tcsetwinsize(self._theirs, (24, 120))
        inherited = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "CI")}
        self.process = subprocess.Popen(
            [sys.executable, "-ISc", _LOG_IN, TOOLSPAN, *map(str, words)],
            stdin=self._theirs,
            env=inherited | {"TERM": "xterm"} | (env or {}),
        )
        self._shown = b""
        self._read_up_to = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._ours)
        os.close(self._theirs)

    @property
    def screen(self):
        return self._shown.decode(errors="replace").replace("\r\n", "\n")

    @property
    def echoes(self):
        return bool(termios.tcgetattr(self._theirs)[3] & termios.ECHO)

    @property
    def has_unread_input(self):
        return bool(select.select([self._theirs], [], [], 0)[0])

    def wait_until(self, condition):
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self._read() or not condition():
            assert time.monotonic() < deadline, self.screen

    def expect(self, text):
        """Waits for `text` to appear after what was last expected."""
        self.wait_until(lambda: text in self.screen[self._read_up_to :])
        self._read_up_to = self.screen.index(text, self._read_up_to) + len(text)

    def type(self, keys):
        os.write(self._ours, keys.encode())

    def answer(self, question, line):
        self.expect(question)
        self.type(f"{line}\n")

    def status(self):
        self.wait_until(lambda: self.process.poll() is not None)
        while self._read():
            pass
        return self.process.returncode

    def _read(self):
        is_ready = bool(select.select([self._ours], [], [], 0.01)[0])
        if is_ready:
            self._shown += os.read(self._ours, 65536)
        return is_ready
