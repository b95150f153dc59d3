"""A user's program, for mypy. It is not run. Under `--strict`, an ignore that is not needed is an error."""

from typing import assert_type

import toolspan


async def order(spec: str) -> None:
    tools = toolspan.load(spec, auth={"token": "demo-token"}, tags=["orders"])
    result = await tools.acall("create_order", {"book_id": 2}, approved=True)
    assert_type(result, toolspan.Result)
    assert_type(result.text, str)
    assert_type([tool.name for tool in tools], list[str])
    toolspan.load(spec, tagz=[])  # type: ignore[call-arg]
    toolspan.Catalog("toolspan.json").toolset("desk").definitions("clippy")  # type: ignore[arg-type]
