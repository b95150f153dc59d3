"""One deadline for a whole exchange.

httpx2's timeouts start anew with each read, so an answer that drips would never reach them. Its `trace`
extension shows each new connection, whose blocking reads and writes are then held to the deadline of whoever
uses it.
"""

from __future__ import annotations

import asyncio
import time
from contextvars import ContextVar
from typing import Any

_OPENED = ("connect_tcp.complete", "connect_unix_socket.complete", "start_tls.complete")
_WRITE_BYTES = 64 << 10


class Deadline:
    """It starts anew with each `stride` of a file that moves."""

    def __init__(self, seconds: float, stride: int) -> None:
        self.end = time.monotonic() + seconds
        self._seconds, self._stride, self._moved = seconds, stride, 0
        self._timer: asyncio.Timeout | None = None

    def timer(self) -> asyncio.Timeout:
        """Holds an async exchange to it."""
        self._timer = asyncio.timeout(self._seconds)
        return self._timer

    def advance(self, moved: int) -> None:
        strides, self._moved = divmod(self._moved + moved, self._stride)
        if not strides:
            return
        self.end = time.monotonic() + self._seconds
        if self._timer and not self._timer.expired():
            self._timer.reschedule(asyncio.get_running_loop().time() + self._seconds)


deadline: ContextVar[Deadline | None] = ContextVar("deadline", default=None)
"""None while the caller's own code uses a connection."""


def time_left(timeout: float | None = None) -> float | None:
    if (current := deadline.get()) is None:
        return timeout
    if (left := current.end - time.monotonic()) <= 0:
        raise TimeoutError
    return left


def hold_to_deadline(event: str, details: dict[str, Any]) -> None:
    if not event.endswith(_OPENED):
        return
    stream = details["return_value"]
    read, write = stream.read, stream.write

    def write_in_parts(buffer: bytes, timeout: float | None = None) -> None:
        for at in range(0, len(buffer), _WRITE_BYTES):
            write(buffer[at : at + _WRITE_BYTES], time_left(timeout))

    stream.read = lambda max_bytes, timeout=None: read(max_bytes, time_left(timeout))
    stream.write = write_in_parts
