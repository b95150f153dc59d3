"""Does what the core's machine asks for. `steps` is the one loop; `drive` and `adrive` only wait."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Awaitable, Coroutine, Generator
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from . import _core
from ._errors import ToolspanError
from ._fork import in_progress
from ._host import Context, Host, Reply, log
from ._request import Proposal
from ._types import LogEntry
from ._warn import warn

if TYPE_CHECKING:
    from ._secrets import Found

End: TypeAlias = tuple[Any, bytes | None, Any]
_Value = TypeVar("_Value")
Waits: TypeAlias = Generator[tuple[str, Any], Any, _Value]
"""Yields each thing to wait for. It is sent what came of that, or has the exception thrown in."""
Steps: TypeAlias = Waits[End]

_NOT_SAVED = Reply(failure=("refused", "it was not saved"))

# The core writes no white space, so `json.loads` would search for it in vain.
_decode = json.JSONDecoder().raw_decode


def steps(machine: _core.Machine, host: Host, context: Context, *, must_store: bool = False) -> Steps:
    """With `must_store`, a vault that fails is an error. A call goes on, and offers its token again later."""
    in_progress.add(machine)
    try:
        crossing = machine.proceed(time.time())
        while True:
            text, body, end = crossing
            step = _decode(text)[0]
            kind, detail = step["step"], step.get("with")
            reply: Reply | None = None
            if kind == "done":
                return detail, body, end
            if kind == "approve":
                answer = yield from settled(host.approver and host.approver(Proposal(detail, body), context))
                if not isinstance(answer, bool | None):
                    raise ToolspanError("The approver must answer True, False or None", "misuse")
                crossing = machine.approve(answer, time.time())
                continue
            if kind == "send":
                reply = yield kind, (host.clients(), detail, body)
            elif kind == "read":
                reply = yield kind, detail
            elif kind == "secret":
                secret, why = yield from _secret(host, detail)
                found = (secret or "").encode(errors="surrogatepass")
                reply = Reply(body=found, failure=None if why is None else ("refused", why))
            elif kind == "random":
                reply = Reply(body=os.urandom(16))
            elif kind == "store":
                reply = yield from _store(*detail, must_store=must_store)
            elif kind == "rotated":
                reply = yield from _hand_over(host, detail, context)
            elif kind == "sleep":
                yield kind, detail
            else:
                log(LogEntry(**detail))
            crossing = machine.respond(reply, time.time()) if reply else machine.proceed(time.time())
    finally:
        machine.close()
        in_progress.discard(machine)


def secrets(host: Host, references: list[str]) -> Steps:
    """Ends with each reference, its secret, and why there is none."""
    found = []
    for reference in references:
        found.append((reference, *(yield from _secret(host, reference))))
    return found, None, None


def _secret(host: Host, reference: str) -> Waits[Found]:
    from ._secrets import find, is_slow

    try:
        answer = yield from settled(host.resolver and host.resolver(reference))
    except Exception as error:
        return None, f"the `resolver` raised {error!r}"
    if answer is not None:
        return (answer, None) if isinstance(answer, str) else (None, "the `resolver` must give text or None")
    look = partial(find, reference, host.folder)
    found: Found = (yield "block", look) if is_slow(reference) else look()
    return found


def _store(reference: str, secret: str, *, must_store: bool) -> Waits[Reply | None]:
    from ._secrets import store

    try:
        yield "block", partial(store, reference, secret)
    except Exception as error:
        if must_store:
            raise
        warn(
            f"A new refresh token could not be stored as {reference}. The next call tries again",
            error,
            secret,
        )
        return _NOT_SAVED
    return None


def _hand_over(host: Host, token: str, context: Context) -> Waits[Reply | None]:
    try:
        yield from settled(host.on_refresh_token and host.on_refresh_token(token, context))
    except Exception as error:
        warn("`on_refresh_token` failed. The next call offers the token again", error, token)
        return _NOT_SAVED
    return None


def settled(answer: object) -> Waits[object]:
    """What a callback has returned, once that has been awaited if it must be."""
    return (yield "await", answer) if isinstance(answer, Awaitable) else answer


def drive(steps: Steps) -> End:
    try:
        kind, detail = next(steps)
        while True:
            outcome = None
            try:
                if kind == "send":
                    outcome = detail[0].send(detail[1], detail[2])
                elif kind == "sleep":
                    time.sleep(detail)
                elif kind == "read":
                    outcome = _read(*detail)
                else:
                    outcome = detail() if kind == "block" else _wait_without_a_loop(detail)
            except Exception as error:
                kind, detail = steps.throw(error)
            else:
                kind, detail = steps.send(outcome)
    except StopIteration as stop:
        end: End = stop.value
        return end
    finally:
        steps.close()


async def adrive(steps: Steps) -> End:
    import asyncio

    try:
        kind, detail = next(steps)
        while True:
            outcome = None
            try:
                if kind == "send":
                    outcome = await detail[0].asend(detail[1], detail[2])
                elif kind == "sleep":
                    await asyncio.sleep(detail)
                elif kind == "read":
                    outcome = await asyncio.to_thread(_read, *detail)
                else:
                    outcome = await (asyncio.to_thread(detail) if kind == "block" else _callback(detail))
            except Exception as error:
                kind, detail = steps.throw(error)
            else:
                kind, detail = steps.send(outcome)
    except StopIteration as stop:
        end: End = stop.value
        return end
    finally:
        steps.close()


async def _callback(answer: Awaitable[object]) -> object:
    """A callback that awaits something cancelled has failed. That does not cancel the call."""
    import asyncio

    try:
        return await answer
    except asyncio.CancelledError as error:
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        raise RuntimeError("The callback was cancelled") from error


def _read(url: str, limit: int) -> object:
    from ._files import read

    return read(url, limit)


def _wait_without_a_loop(answer: Awaitable[object]) -> object:
    import asyncio

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return asyncio.run(_callback(answer))
    if isinstance(answer, Coroutine):
        answer.close()
    raise ToolspanError(
        "An async callback cannot be awaited by `call` inside an event loop; use `acall`", "misuse"
    )
