"""One line for each call, which says how it ended and holds none of its data."""

from __future__ import annotations

import time

from ._core import call_line
from ._driver import Steps
from ._warn import warn_of_log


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
