"""The few calls that toolspan makes to an API server. lightkube finds and renews the credentials."""

from __future__ import annotations

import asyncio
import json
import os
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import httpx2
import yaml
from lightkube import ConfigError, KubeConfig
from lightkube.config import client_adapter
from lightkube.config.kubeconfig import DEFAULT_KUBECONFIG, SERVICE_ACCOUNT

from .._errors import ToolspanError

Resource: TypeAlias = dict[str, Any]

GROUP, VERSION = "agent.flokoa.ai", "v1alpha1"
_SECONDS = 30
# A connection that died without a word is found out after this long.
_WATCH_SECONDS = 240
# The pool's own queue takes time in the square of its length.
_REQUESTS_AT_ONCE = 8
_ONLY_METADATA = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"


class Ref(NamedTuple):
    plural: str
    namespace: str
    name: str = ""

    def __str__(self) -> str:
        return "/".join(filter(None, self))

    @property
    def path(self) -> str:
        root = "/api/v1" if self.plural in ("configmaps", "services") else f"/apis/{GROUP}/{VERSION}"
        return f"{root}/namespaces/{self.namespace}/{self.plural}/{self.name}".rstrip("/")


class ClusterError(ToolspanError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message, "unreadable")
        self.status = status
        self.is_refusal = status in (400, 403, 413, 422)
        """A quota, a policy or a schema is against it, so the resource's owner should know."""


def version_of(resource: Resource | None) -> str | None:
    return resource["metadata"]["resourceVersion"] if resource else None


def is_in_a_pod() -> bool:
    """As for kubectl, a kubeconfig that is named wins over the pod's service account."""
    return not os.environ.get("KUBECONFIG") and Path(SERVICE_ACCOUNT, "token").exists()


def _configuration(kubeconfig: str | os.PathLike[str] | None) -> KubeConfig:
    if kubeconfig is None and is_in_a_pod():
        return KubeConfig.from_service_account()
    named = os.environ.get("KUBECONFIG", "").split(os.pathsep)[0]
    return KubeConfig.from_file(Path(kubeconfig or named or DEFAULT_KUBECONFIG))


class Cluster:
    def __init__(self, kubeconfig: str | os.PathLike[str] | None = None) -> None:
        try:
            config = _configuration(kubeconfig).get()
            if config is None or config.user is None:
                raise ConfigError("Its context has no user")
            timeout = httpx2.Timeout(_SECONDS, pool=None)
            self._client = client_adapter.AsyncClient(config, client_adapter.ConnectionParams(timeout))
        except (ConfigError, OSError) as error:
            raise ClusterError(f"Cannot log in to a cluster: {error}. KUBECONFIG names one") from None
        except (LookupError, TypeError, AttributeError, ValueError, yaml.YAMLError):
            # These would quote the file, keys and all.
            raise ClusterError("Cannot log in to a cluster: the kubeconfig is not valid") from None
        self.namespace: str = config.namespace
        self._turns = asyncio.Semaphore(_REQUESTS_AT_ONCE)

    async def aclose(self) -> None:
        await self._client.aclose()

    async def get(self, ref: Ref) -> Resource | None:
        try:
            return await self._send("GET", ref)
        except ClusterError as error:
            if error.status != 404:
                raise
            return None

    async def select(self, ref: Ref, labels: str = "", limit: int = 0) -> list[Resource]:
        """Those of a kind in a namespace."""
        listed = await self._send("GET", ref, params={"labelSelector": labels, "limit": limit})
        return list(listed["items"])

    async def put(self, ref: Ref, resource: Resource, current: Resource | None) -> Resource:
        """Creates it, or replaces `current`. Either fails if someone else has been there since."""
        if current is None:
            return await self._send("POST", ref._replace(name=""), json=resource)
        metadata = current["metadata"] | resource["metadata"]
        for key in ("labels", "annotations"):
            metadata[key] = current["metadata"].get(key, {}) | resource["metadata"].get(key, {})
        return await self._send("PUT", ref, json=resource | {"metadata": metadata})

    async def put_status(self, ref: Ref, current: Resource, status: Resource) -> Resource:
        return await self._send(
            "PUT", ref._replace(name=f"{ref.name}/status"), json=current | {"status": status}
        )

    async def delete(self, ref: Ref, current: Resource) -> None:
        await self._send("DELETE", ref, json={"preconditions": {"resourceVersion": version_of(current)}})

    async def watch(self, ref: Ref, opened: Callable[[], object]) -> AsyncGenerator[tuple[Ref, str | None]]:
        """The version of each that there is, then of each change, for some minutes. None is a deletion."""
        whole = ref._replace(name="")
        params = {"watch": "true", "timeoutSeconds": str(_WATCH_SECONDS)}
        params |= {"fieldSelector": f"metadata.name={ref.name}"} if ref.name else {}
        timeout = httpx2.Timeout(_SECONDS, read=_WATCH_SECONDS + _SECONDS)
        with _plain_errors():
            async with self._client.stream(
                "GET", whole.path, params=params, headers={"accept": _ONLY_METADATA}, timeout=timeout
            ) as response:
                if response.is_error:
                    await response.aread()
                    raise _refusal(response)
                opened()
                async for line in response.aiter_lines():
                    event = json.loads(line)
                    if event["type"] == "ERROR":
                        return
                    changed = whole._replace(name=event["object"]["metadata"]["name"])
                    yield changed, None if event["type"] == "DELETED" else version_of(event["object"])

    async def _send(self, method: str, ref: Ref, **parts: Any) -> Resource:
        with _plain_errors():
            async with self._turns:
                response = await self._client.request(method, ref.path, **parts)
            if not response.is_success:
                raise _refusal(response)
            return dict(response.json())


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (httpx2.HTTPError, ConfigError, OSError, ValueError) as error:
        raise ClusterError(f"No answer from the cluster: {str(error) or type(error).__name__}") from None


def _refusal(response: httpx2.Response) -> ClusterError:
    is_status = response.headers.get("content-type") == "application/json"
    cause = response.json().get("message") if is_status else None
    return ClusterError(f"The cluster refused: {cause or response.reason_phrase}", response.status_code)
