"""The operator. kopf watches and posts events; each resource then has a worker of its own.

Only kopf's plain event handlers are used. Its others keep their state in annotations and finalizers, which
would be writes to resources that have not changed, and would block a deletion while the operator is away.
"""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from typing import Any

import kopf

from ..._host import Host
from .._cluster import GROUP, VERSION, Cluster, ClusterError, Ref, is_in_a_pod
from . import agents
from .tools import ToolReconciler
from .workers import Workers


async def run(namespaces: Sequence[str], refresh: float, health: str | None, ca_file: str | None) -> None:
    """Runs until SIGINT or SIGTERM."""
    host, cluster = Host({"verify_ssl": ca_file}), Cluster()
    reconcilers = {"agenttools": ToolReconciler(host, ca_file).reconcile, "agents": agents.reconcile}
    workers = Workers(cluster, reconcilers, refresh)
    try:
        await _check_access(cluster, namespaces)
        await kopf.operator(
            registry=_registry(workers),
            settings=_settings(),
            standalone=True,
            clusterwide=not namespaces,
            namespaces=namespaces,
            liveness_endpoint=health and f"http://{health}/healthz",
        )
    finally:
        await asyncio.gather(host.aclose(), cluster.aclose())


async def _check_access(cluster: Cluster, namespaces: Sequence[str]) -> None:
    """kopf would wait in silence for a CRD, and end with a traceback where it may not watch."""
    try:
        for namespace in namespaces or [cluster.namespace]:
            for plural in ("agenttools", "agents", "configmaps"):
                await cluster.select(Ref(plural, namespace), limit=1)
    except ClusterError as error:
        if error.status != 404:
            raise
        raise ClusterError("The cluster lacks the CRDs; apply deploy/crds.yaml") from None


def _registry(workers: Workers) -> kopf.OperatorRegistry:
    registry = kopf.OperatorRegistry()
    login = kopf.login_with_service_account if is_in_a_pod() else kopf.login_with_kubeconfig
    kopf.on.login(registry=registry)(login)

    async def hear(*, resource: kopf.Resource, event: kopf.RawEvent, **_: Any) -> None:
        metadata = event["object"]["metadata"]
        version = None if event["type"] == "DELETED" else metadata["resourceVersion"]
        workers.hear(Ref(resource.plural, metadata["namespace"], metadata["name"]), version)

    for selector in [(GROUP, VERSION, "agenttools"), (GROUP, VERSION, "agents"), ("", "v1", "configmaps")]:
        kopf.on.event(*selector, registry=registry)(hear)

    @kopf.on.cleanup(registry=registry)
    async def stop(**_: Any) -> None:
        await workers.stop()

    return registry


def _settings() -> kopf.OperatorSettings:
    settings = kopf.OperatorSettings()
    # Scanning would need the right to watch every namespace and CRD.
    settings.scanning.disabled = True
    settings.watching.chunk_size = 200
    settings.posting.reporting_component = settings.posting.reporting_instance = "toolspan-operator"
    settings.posting.event_name_prefix = "toolspan-"
    return settings
