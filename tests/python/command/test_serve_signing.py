"""`toolspan serve` with a credential that signs."""

import json

import aws
from loopback import api
from mcp import Client
from serving import for_sdk, in_a_loop

MEDIA_TYPE = "application/x-amz-json-1.1"


@in_a_loop
async def test_it_signs_for_a_manifests_api(tmp_path):
    spec = aws.SPEC | {"servers": [{"url": "https://sqs.eu-west-1.amazonaws.com"}]}
    head = {"apiVersion": "agent.flokoa.ai/v1alpha1", "kind": "AgentTool", "metadata": {"name": "queues"}}
    own = {"operations": ["json"], "requireApproval": False, "tools": {"json": {"mediaType": MEDIA_TYPE}}}
    words = ["--auth", "queues:access-key-id=AKIDEXAMPLE", "--auth", "queues:secret-access-key=env:SECRET"]
    with api(aws.judge) as judge:
        target = {"url": judge.url, "openApiSchema": {"value": spec}}
        fields = {"type": "openapi", "description": "Queues", "openApi": target, "toolspan": own}
        (tmp_path / "tool.json").write_text(json.dumps(head | {"spec": fields}))
        server = for_sdk(tmp_path / "tool.json", *words, env={"SECRET": aws.KEY["secret_access_key"]})
        async with Client(server) as client:
            [tool] = (await client.list_tools()).tools
            assert not (await client.call_tool(tool.name, {"key": "k", "note": "n"})).is_error
    assert "/eu-west-1/sqs/" in judge.seen[0].headers["authorization"]
    assert judge.seen[0].headers["content-type"] == MEDIA_TYPE
