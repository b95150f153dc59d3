"""Does what the core's machine asks for. `steps` is the one loop; `drive` and `adrive` only wait."""

from __future__ import annotations

import json
import time
from collections.abc import Awaitable, Callable, Coroutine, Generator
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _core
from ._errors import ToolspanError
from ._fork import in_progress
from ._host import Context, Host, log
from ._request import Proposal
from ._types import LogEntry

if TYPE_CHECKING:
    from ._secrets import Found

End: TypeAlias = tuple[Any, bytes | None, Any]
Steps: TypeAlias = Generator[tuple[str, Any], Any, End]
"""Yields each thing to wait for, and is sent what came of it."""

# The core writes no white space, so `json.loads` would search for it in vain.
_decode = json.JSONDecoder().raw_decode


def steps(machine: _core.Machine, host: Host, context: Context) -> Steps:
    in_progress.add(machine)
    try:
        crossing = machine.proceed(time.time())
        while True:
            text, body, end = crossing
            step = _decode(text)[0]
            kind, detail = step["step"], step["with"]
            if kind == "done":
                return detail, body, end
            if kind in ("send", "read"):
                reply = yield kind, (host.clients(), detail, body) if kind == "send" else detail
                crossing = machine.respond(reply[0], reply[1], reply[2], reply[3], time.time())
            elif kind == "secret":
                secret, why = yield from _secret(host, detail)
                found = (secret or "").encode(errors="surrogatepass")
                crossing = machine.respond(
                    None, [], found, None if why is None else ("refused", why), time.time()
                )
            elif kind == "approve":
                answer = yield from _settled(host.approver and host.approver(Proposal(detail, body), context))
                if not isinstance(answer, bool | None):
                    raise ToolspanError("The approver must answer True, False or None", "misuse")
                crossing = machine.approve(answer, time.time())
            else:
                if kind == "sleep":
                    yield kind, detail
                elif kind == "store":
                    from ._secrets import store

                    yield "block", partial(store, *detail)
                elif kind == "log":
                    log(LogEntry(**detail))
                elif host.on_refresh_token:
                    yield from _settled(host.on_refresh_token(detail, context))
                crossing = machine.proceed(time.time())
    finally:
        machine.close()
        in_progress.discard(machine)


def secrets(host: Host, references: list[str]) -> Steps:
    """Ends with each reference, its secret, and why there is none."""
    found = []
    for reference in references:
        found.append((reference, *(yield from _secret(host, reference))))
    return found, None, None


def _secret(host: Host, reference: str) -> Generator[tuple[str, Any], Any, Found]:
    from ._secrets import find, is_slow

    answer = attempt(host.resolver, reference) if host.resolver else None
    if isinstance(answer, Awaitable):
        answer = yield "await", attempt_to_await(answer)
    if isinstance(answer, Exception):
        return None, f"the `resolver` raised {answer!r}"
    if answer is not None:
        return (answer, None) if isinstance(answer, str) else (None, "the `resolver` must give text or None")
    look = partial(find, reference, host.folder)
    found: Found = (yield "block", look) if is_slow(reference) else look()
    return found


def attempt(work: Callable[..., object], *arguments: object) -> object:
    """Raising would lose the results of the writes that have already run."""
    try:
        return work(*arguments)
    except Exception as error:
        return error


async def attempt_to_await(work: Awaitable[object]) -> object:
    try:
        return await work
    except Exception as error:
        return error


def _settled(answer: object) -> Generator[tuple[str, Any], Any, object]:
    return (yield "await", answer) if isinstance(answer, Awaitable) else answer


def drive(steps: Steps) -> End:
    outcome: object = None
    try:
        while True:
            kind, detail = steps.send(outcome)
            if kind == "send":
                outcome = detail[0].send(detail[1], detail[2])
            elif kind == "sleep":
                time.sleep(detail)
            elif kind == "block":
                outcome = detail()
            else:
                outcome = _read(*detail) if kind == "read" else _wait_without_a_loop(detail)
    except StopIteration as stop:
        end: End = stop.value
        return end
    finally:
        steps.close()


async def adrive(steps: Steps) -> End:
    import asyncio

    outcome: object = None
    try:
        while True:
            kind, detail = steps.send(outcome)
            if kind == "send":
                outcome = await detail[0].asend(detail[1], detail[2])
            elif kind == "sleep":
                await asyncio.sleep(detail)
            elif kind == "block":
                outcome = await asyncio.to_thread(detail)
            else:
                outcome = await (asyncio.to_thread(_read, *detail) if kind == "read" else detail)
    except StopIteration as stop:
        end: End = stop.value
        return end
    finally:
        steps.close()


def _read(url: str, limit: int) -> object:
    from ._files import read

    return read(url, limit)


def _wait_without_a_loop(answer: Awaitable[object]) -> object:
    import asyncio

    async def wait() -> object:
        return await answer

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return asyncio.run(wait())
    if isinstance(answer, Coroutine):
        answer.close()
    raise ToolspanError(
        "An async callback cannot be awaited by `call` inside an event loop; use `acall`", "misuse"
    )
