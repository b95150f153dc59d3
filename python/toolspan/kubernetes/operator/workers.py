"""When each resource is reconciled: after a change to what it read, on an interval, and with backoff."""

from __future__ import annotations

import asyncio
import logging
import random
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import TypeAlias, TypeVar

import kopf

from .._cluster import Cluster, ClusterError, Ref, Resource, version_of

Reconcile: TypeAlias = Callable[["Worker", Resource], Awaitable[bool]]
"""Answers whether all is well."""

_T = TypeVar("_T")
_FIRST_RETRY_SECONDS = 1.0
_log = logging.getLogger("toolspan.operator")


class _Outdated(Exception):
    """Something that the pass has read has changed since."""


class Workers:
    def __init__(self, cluster: Cluster, reconcilers: Mapping[str, Reconcile], refresh: float) -> None:
        self.cluster = cluster
        self.refresh = refresh
        self.readers: defaultdict[Ref, set[Worker]] = defaultdict(set)
        self._reconcilers = reconcilers
        self._tasks: dict[Ref, asyncio.Task[None]] = {}

    def hear(self, ref: Ref, version: str | None) -> None:
        for worker in self.readers.get(ref, ()):
            worker.hear(ref, version)
        if version and ref.plural in self._reconcilers and ref not in self._tasks:
            self._tasks[ref] = asyncio.create_task(self._work(ref))

    async def _work(self, ref: Ref) -> None:
        try:
            await Worker(self, ref).run(self._reconcilers[ref.plural])
        finally:
            del self._tasks[ref]

    async def stop(self) -> None:
        tasks = list(self._tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


class Worker:
    """One resource's loop. It reads and writes through here, so that it knows news from its own echo."""

    def __init__(self, workers: Workers, ref: Ref) -> None:
        self.ref = ref
        self.cluster = workers.cluster
        self.last_report: str | None = None
        self._workers = workers
        self._seen: dict[Ref, str | None] = {}
        self._heard: dict[Ref, str | None] = {}
        self._wake = asyncio.Event()

    def hear(self, ref: Ref, version: str | None) -> None:
        self._heard[ref] = version
        self._wake.set()

    async def get(self, ref: Ref) -> Resource | None:
        self._workers.readers[ref].add(self)
        self._seen[ref] = None
        return self.saw(ref, await self.cluster.get(ref))

    def saw(self, ref: Ref, resource: Resource | None) -> Resource | None:
        self._seen[ref] = version_of(resource)
        return resource

    async def unless_outdated(self, work: Awaitable[_T]) -> _T:
        """Gives up on slow work at news, so that a mended URL need not wait for the wrong one."""
        working, listening = asyncio.ensure_future(work), asyncio.ensure_future(self._news_within(None))
        try:
            await asyncio.wait([working, listening], return_when=asyncio.FIRST_COMPLETED)
            if not working.done():
                raise _Outdated
            return working.result()
        finally:
            working.cancel()
            listening.cancel()

    def report(self, resource: Resource, is_well: bool, reason: str, message: str) -> None:
        _log.log(logging.INFO if is_well else logging.WARNING, "%s: %s: %s", self.ref, reason, message)
        kind = "Normal" if is_well else "Warning"
        kopf.event(kopf.Body(resource), type=kind, reason=reason, message=message)  # type: ignore[arg-type]

    async def run(self, reconcile: Reconcile) -> None:
        retry = _FIRST_RETRY_SECONDS
        try:
            while (is_well := await self._once(reconcile)) is not None or self._has_news():
                retry = _FIRST_RETRY_SECONDS if is_well else retry
                seconds = self._workers.refresh if is_well else min(retry, self._workers.refresh)
                retry *= 1 if is_well else 2
                if is_well is not None and await self._news_within(seconds * random.uniform(0.9, 1.1)):
                    retry = _FIRST_RETRY_SECONDS
        finally:
            self._forget()

    async def _once(self, reconcile: Reconcile) -> bool | None:
        """None if the resource is gone."""
        self._forget()
        try:
            resource = await self.get(self.ref)
            # What a dying resource owns is being deleted, and must not be made again.
            if resource is None or "deletionTimestamp" in resource["metadata"]:
                return None
            return await reconcile(self, resource)
        except _Outdated:
            pass
        except ClusterError as error:
            # These only mean that someone else wrote, or deleted, first.
            _log.log(
                logging.DEBUG if error.status in (404, 409) else logging.WARNING, "%s: %s", self.ref, error
            )
        except Exception:
            _log.exception("%s was not reconciled", self.ref)
        return False

    def _forget(self) -> None:
        for ref in self._seen.keys() & self._workers.readers.keys():
            self._workers.readers[ref].discard(self)
            if not self._workers.readers[ref]:
                del self._workers.readers[ref]
        self._seen.clear()
        self._heard.clear()

    def _has_news(self) -> bool:
        self._wake.clear()
        return any(self._seen.get(ref) != version for ref, version in self._heard.items())

    async def _news_within(self, seconds: float | None) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not self._has_news():
                    await self._wake.wait()
                return True
        return False
