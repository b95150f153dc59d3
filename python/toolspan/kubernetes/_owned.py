"""What the operator makes: a ConfigMap for each AgentTool, and an AgentTool for each template."""

from __future__ import annotations

import gzip
import hashlib
import io
import zlib
from base64 import b64decode, b64encode
from typing import Any

from ._cluster import Resource

KEY = "agenttool.json.gz"
TOOLS, DIGEST = "toolspan/tools", "toolspan/digest"
OWNER = "toolspan/owner"
MOST_BYTES = 1 << 20
"""What a ConfigMap holds."""
_MOST_UNPACKED = 256 << 20


def metadata_under(owner: Resource, name: str) -> Resource:
    facts = {key: owner["metadata"][key] for key in ("name", "uid")}
    reference = {"apiVersion": owner["apiVersion"], "kind": owner["kind"], **facts, "controller": True}
    labels = {"app.kubernetes.io/managed-by": "toolspan", OWNER: facts["uid"]}
    return {"name": name, "labels": labels, "ownerReferences": [reference]}


def _controller(resource: Resource) -> dict[str, Any]:
    owners = resource["metadata"].get("ownerReferences", [])
    return next((owner for owner in owners if owner.get("controller")), {})


def is_owned(resource: Resource, owner: Resource) -> bool:
    return bool(_controller(resource).get("uid") == owner["metadata"]["uid"])


def is_inherited(resource: Resource, owner: Resource) -> bool:
    """The operator made it for a deleted namesake of `owner`, and it has not been collected yet."""
    controller = _controller(resource)
    is_ours = OWNER in resource["metadata"].get("labels", {})
    return is_ours and (controller.get("kind"), controller.get("name")) == (
        owner["kind"],
        owner["metadata"]["name"],
    )


def config_map(tool: Resource, name: str, stored: bytes, tools: int) -> tuple[Resource, int]:
    """With the size that counts against `MOST_BYTES`."""
    packed = gzip.compress(stored, mtime=0)
    annotations = {TOOLS: str(tools), DIGEST: f"sha256:{hashlib.sha256(stored).hexdigest()}"}
    metadata = metadata_under(tool, name) | {"annotations": annotations}
    data = {KEY: b64encode(packed).decode()}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "binaryData": data}, len(packed)


def stored_in(config_map: Resource) -> bytes | None:
    """None if it is not whole."""
    try:
        with gzip.open(io.BytesIO(b64decode(config_map["binaryData"][KEY]))) as file:
            stored = file.read(_MOST_UNPACKED)
        digest = config_map["metadata"]["annotations"][DIGEST]
    except (KeyError, OSError, EOFError, zlib.error):
        return None
    return stored if digest == f"sha256:{hashlib.sha256(stored).hexdigest()}" else None
