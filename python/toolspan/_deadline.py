"""One deadline for a whole blocking exchange.

httpx2's timeouts start anew with each read, so an answer that drips would never reach them. Its `trace`
extension shows each new connection, whose reads and writes are then held to the deadline of whoever uses it.
"""

from __future__ import annotations

import time
from contextvars import ContextVar
from typing import Any

_OPENED = ("connect_tcp.complete", "connect_unix_socket.complete", "start_tls.complete")
_WRITE_BYTES = 64 << 10

deadline: ContextVar[float | None] = ContextVar("deadline", default=None)
"""By `time.monotonic`. None while the caller's own code uses a connection."""


def time_left(timeout: float | None = None) -> float | None:
    if (end := deadline.get()) is None:
        return timeout
    if (left := end - time.monotonic()) <= 0:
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
