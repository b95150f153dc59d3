"""One line for each call, which says how it ended and holds none of its data."""

from __future__ import annotations

import json
import time

from ._driver import Steps
from ._warn import warn_of_log


def call_line(name: str, outcome: str, status: int | None, seconds: float) -> str:
    # A model chose the name, so it must not be able to end the line or forge a field.
    is_plain = name.isascii() and name.replace("-", "_").replace(":", "_").isidentifier()
    shown = name[:129] if is_plain else json.dumps(name[:64])
    return f"call tool={shown} outcome={outcome} status={status or '-'} ms={seconds * 1000:.0f}"


def logged(steps: Steps, name: str) -> Steps:
    import logging

    started, outcome, status = time.monotonic(), "cancelled", None
    try:
        end = yield from steps
        outcome, status = end.value["outcome"], end.value["status"]
        return end
    except Exception as error:
        outcome = getattr(error, "kind", "internal")
        raise
    finally:
        line = call_line(name, outcome, status, time.monotonic() - started)
        try:
            logging.getLogger("toolspan.calls").info("%s", line)
        except Exception as error:
            warn_of_log(error)
