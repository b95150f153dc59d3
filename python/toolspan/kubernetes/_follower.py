"""An Agent's tools as its cluster has them now."""

from __future__ import annotations

import asyncio
import json
import logging
import re
from collections.abc import Callable
from contextlib import aclosing, suppress
from typing import NamedTuple

from .. import _core
from .._errors import ToolspanError
from . import _owned
from ._cluster import Cluster, ClusterError, Ref, Resource, version_of

_STARTING_SECONDS = 0.25
_RETRY_SECONDS = 3.0
_NAME = re.compile(r"[a-z0-9]([a-z0-9.-]*[a-z0-9])?")
_log = logging.getLogger("toolspan.kubernetes")


class _Stored(NamedTuple):
    uid: str
    digest: str
    content: bytes


class _State(NamedTuple):
    agent: Resource | None
    stored: dict[Ref, _Stored | None]
    """For each of its AgentTools, in order."""
    troubles: list[str]
    auth_keys: set[str]


class Follower:
    def __init__(self, cluster: Cluster, agent: str, options: str) -> None:
        namespace, _, name = agent.rpartition("/")
        self.ref = Ref("agents", namespace or cluster.namespace, name)
        if not all(map(_NAME.fullmatch, self.ref)):
            raise ToolspanError(
                "An Agent is named as NAME or NAMESPACE/NAME, in lower case", "invalid_option"
            )
        self._cluster = cluster
        self._options = options
        self._seen: dict[Ref, str | None] = {}
        self._in_use: dict[Ref, _Stored | None] = {}
        self._opened: object = None
        self._stale = asyncio.Event()
        self._troubles: list[str] = []

    async def start(self, wait: float) -> _core.Toolset:
        """Waits for the operator, since an Agent and its pods are often applied together."""
        deadline = asyncio.get_running_loop().time() + wait
        while (state := await self._read()).troubles:
            if asyncio.get_running_loop().time() >= deadline:
                raise ToolspanError(". ".join(state.troubles), "unreadable")
            await asyncio.sleep(_STARTING_SECONDS)
        tools = await self._open(state.agent, state.stored, is_reload=False)
        self._in_use, self._opened = state.stored, _essence(state)
        for key in sorted((json.loads(self._options).get("auth") or {}).keys() - state.auth_keys):
            _log.warning("`%s` in `auth` is not among the AgentTools of %s, so it is unused", key, self.ref)
        return tools

    async def take_over(self, inherited: Follower, changed: Callable[[_core.Toolset], None]) -> None:
        """Starts from what the follower of a parent process had, and catches up with the cluster."""
        self._seen, self._in_use, self._opened = inherited._seen, inherited._in_use, inherited._opened
        await self._catch_up(changed)

    async def follow(self, changed: Callable[[_core.Toolset], None]) -> None:
        watches: dict[Ref, asyncio.Task[None]] = {}
        async with asyncio.TaskGroup() as group:
            while True:
                wanted = {self.ref, *(ref._replace(name="") for ref in self._seen if ref != self.ref)}
                for ref in watches.keys() - wanted:
                    watches.pop(ref).cancel()
                watches |= {ref: group.create_task(self._watch(ref)) for ref in wanted - watches.keys()}
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._stale.wait(), _RETRY_SECONDS if self._troubles else None)
                self._stale.clear()
                await self._catch_up(changed)

    async def _catch_up(self, changed: Callable[[_core.Toolset], None]) -> None:
        troubles = await self._update(changed)
        for trouble in troubles:
            if trouble not in self._troubles:
                _log.warning("%s", trouble)
        self._troubles = troubles

    async def _watch(self, ref: Ref) -> None:
        has_failed = False
        while True:
            try:
                # No watch tells of a deletion that came before it, so each begins with a look.
                async with aclosing(self._cluster.watch(ref, self._stale.set)) as changes:
                    async for changed, version in changes:
                        has_failed = False
                        if self._seen.get(changed, version) != version:
                            self._stale.set()
            except ClusterError as error:
                if not has_failed:
                    _log.warning("Cannot watch %s, so it is polled. %s", ref, error)
                has_failed = True
                self._stale.set()
            await asyncio.sleep(_RETRY_SECONDS if has_failed else _STARTING_SECONDS)

    async def _update(self, changed: Callable[[_core.Toolset], None]) -> list[str]:
        try:
            state = await self._read()
        except ToolspanError as error:
            return [f"The tools stay as they are. {error}"]
        if _essence(state) == self._opened:
            return state.troubles
        try:
            tools = await self._open(state.agent, state.stored, is_reload=False)
        except ToolspanError as error:
            # A pin that no longer matches must not free its argument, but what was taken away must still go.
            state.troubles.append(f"Only removals are followed, since the new tools do not load. {error}")
            kept = {ref: now and self._in_use.get(ref) for ref, now in state.stored.items()}
            state = state._replace(stored=kept)
            if _essence(state) == self._opened:
                return state.troubles
            try:
                tools = await self._open(state.agent, kept, is_reload=True)
            except ToolspanError:
                tools = _core.Toolset.combine([])
        # In this order, a fork in between cannot leave a child with old tools that it takes for new.
        changed(tools)
        self._in_use, self._opened = state.stored, _essence(state)
        return state.troubles

    async def _open(
        self, agent: Resource | None, stored: dict[Ref, _Stored | None], *, is_reload: bool
    ) -> _core.Toolset:
        if agent is None:
            return _core.Toolset.combine([])
        contents = [each.content if each else None for each in stored.values()]
        return await asyncio.to_thread(
            _core.open_agent, json.dumps(agent), contents, self._options, is_reload
        )

    async def _get(self, ref: Ref) -> Resource | None:
        # Until it is read, any version that a watch tells of is news.
        self._seen[ref] = None
        resource = await self._cluster.get(ref)
        self._seen[ref] = version_of(resource)
        return resource

    async def _read(self) -> _State:
        if (agent := await self._get(self.ref)) is None:
            return _State(None, {}, [f"There is no Agent {self.ref.namespace}/{self.ref.name}"], set())
        uses = json.loads(_core.uses_of_agent(json.dumps(agent)))
        refs = [Ref("agenttools", use["namespace"], use["name"]) for use in uses]
        self._seen = {ref: self._seen.get(ref) for ref in (self.ref, *refs)}
        state = _State(agent, {}, [], {key for use in uses for key in use["auth_keys"]})
        for ref, use in zip(refs, uses, strict=True):
            found = await self._stored(ref, use["config_map"], agent if use["template"] else None)
            state.stored[ref] = None if isinstance(found, str) else found
            if isinstance(found, str):
                state.troubles.append(f"The AgentTool {ref.namespace}/{ref.name} gives no tools: {found}")
        return state

    async def _stored(self, ref: Ref, name: str, owner: Resource | None) -> _Stored | str:
        """Or the reason that there is nothing."""
        try:
            tool = await self._get(ref)
            if tool is None or (owner and not _owned.is_owned(tool, owner)):
                return "the operator has not made it of its template" if owner else "it does not exist"
            uid, status, known = tool["metadata"]["uid"], tool.get("status", {}), self._in_use.get(ref)
            known = known if known and known.uid == uid else None
            if known and known.digest == status.get("digest"):
                return known
            config_map = await self._cluster.get(Ref("configmaps", ref.namespace, name))
        except ClusterError as error:
            # An Agent may name a namespace that this account cannot read, which must not freeze the rest.
            if error.status != 403:
                raise
            return str(error)
        if config_map and _owned.is_owned(config_map, tool) and (content := _owned.stored_in(config_map)):
            return _Stored(uid, config_map["metadata"]["annotations"][_owned.DIGEST], content)
        causes = (each["message"] for each in status.get("conditions", []) if each["status"] == "False")
        return known or next(causes, "nothing is stored for it. Is the operator running?")


def _essence(state: _State) -> object:
    """All that the tools depend on."""
    entries = state.agent["spec"].get("tools") if state.agent else None
    return entries, [each and each.digest for each in state.stored.values()]
