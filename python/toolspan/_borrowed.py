"""Sends with the caller's own client, which may have crossed a fork, and which runs the caller's code."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import httpx2

from . import _http
from ._errors import ToolspanError
from ._fork import Process, this_process
from ._host import Body, Response
from ._pools import AnyClient, drop_inherited_connections
from ._warn import warn

_Client = TypeVar("_Client", httpx2.Client, httpx2.AsyncClient)


class _Use(NamedTuple):
    process: Process
    """Whose connections are in the client's pools."""
    has_sent: bool


_uses: WeakKeyDictionary[AnyClient, _Use] = WeakKeyDictionary()


def note(client: AnyClient) -> None:
    _uses.setdefault(client, _Use(this_process(), has_sent=False))


def send(client: httpx2.Client, outgoing: dict[str, Any], body: Body) -> Response:
    client = _prepared(client, _caught)
    try:
        return _http.send(client, outgoing, body)
    except Exception as error:
        return _broken(error)


async def asend(client: httpx2.AsyncClient, outgoing: dict[str, Any], body: Body) -> Response:
    client = _prepared(client, _acaught)
    try:
        return await _http.asend(client, outgoing, body)
    except Exception as error:
        return _broken(error)


def _broken(error: Exception) -> Response:
    """The request may have gone out, which a result can say and an exception cannot."""
    warn("Your `client` failed", error)
    return Response(failure=("broken", f"the program's client raised {type(error).__name__}"))


def _prepared(client: _Client, catching: Callable[[Any], Any]) -> _Client:
    if client.is_closed:
        raise ToolspanError("Your `client` has been closed", "misuse")
    _leave_parent(client)
    if hooks := client.event_hooks["response"]:
        client = copy.copy(client)
        client.event_hooks = {**client.event_hooks, "response": [catching(hook) for hook in hooks]}
    return client


def _leave_parent(client: AnyClient) -> None:
    """Makes sure that the client has no connection that another process may be using."""
    use, process = _uses[client], this_process()
    if use == (process, True):
        return
    if use.process != process:
        is_clean = drop_inherited_connections(client)
        if use.has_sent and not is_clean:
            raise ToolspanError(
                "Your `client` was used before this process was forked, and its transport may share "
                "connections with the parent. Make the client and the toolset after the fork",
                "misuse",
            )
    _uses[client] = _Use(process, has_sent=True)


def _caught(hook: Callable[[httpx2.Response], Any]) -> Callable[[httpx2.Response], None]:
    def run(response: httpx2.Response) -> None:
        try:
            hook(response)
        except Exception as error:
            _warn_of_hook(error)

    return run


def _acaught(hook: Callable[[httpx2.Response], Any]) -> Callable[[httpx2.Response], Any]:
    async def run(response: httpx2.Response) -> None:
        try:
            await hook(response)
        except Exception as error:
            _warn_of_hook(error)

    return run


def _warn_of_hook(error: Exception) -> None:
    # The result tells the status, and this error's message has the URL, key and all.
    if not isinstance(error, httpx2.HTTPStatusError):
        warn("A response hook of your `client` failed, and the call went on", error)
