"""Signals that end a command."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def ending_on(*signals: signal.Signals) -> Iterator[None]:
    """Each ends the process once no refresh token would be lost with it, or at once if it comes twice.

    So does the closing of its terminal, unless that is ignored, as under `nohup`.
    """
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signals += (signal.SIGHUP,)
    is_main = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, _end) for number in signals if is_main}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _end(number: int, _frame: object) -> None:
    signal.signal(number, signal.SIG_DFL)
    try:
        from .._background import finish_all

        finish_all()
    finally:
        signal.raise_signal(number)
