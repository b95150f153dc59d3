"""Times one contestant from spec text to all definitions, in this fresh process.

Usage: load.py CONTESTANT SPEC RUNS [FILE FOR THE DEFINITIONS]
"""

import json
import statistics
import sys
import time
from pathlib import Path


def toolspan(text):
    import toolspan

    return toolspan.parse(text).definitions("anthropic")


def peer(text):
    import logging

    from openapi_llm.core.schema_conversion import anthropic_converter
    from openapi_llm.core.spec import OpenAPISpecification

    logging.disable()
    return anthropic_converter(OpenAPISpecification.from_str(text))


def popular(text):
    import asyncio
    import logging

    import httpx2
    from fastmcp import FastMCP

    logging.disable()
    server = FastMCP.from_openapi(json.loads(text), client=httpx2.AsyncClient(base_url="https://api.test"))
    return [{"name": tool.name, "input_schema": tool.parameters} for tool in asyncio.run(server.list_tools())]


convert, text = (
    {"toolspan": toolspan, "peer": peer, "popular": popular}[sys.argv[1]],
    Path(sys.argv[2]).read_text(encoding="utf-8"),
)
times, peak = [], 0
for _ in range(1 + int(sys.argv[3])):
    definitions = None
    started = time.perf_counter()
    definitions = convert(text)
    times.append((time.perf_counter() - started) * 1000)
    # Linux's own figure, since `ru_maxrss` starts at the parent's.
    peak = peak or int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024

if len(sys.argv) > 4:
    Path(sys.argv[4]).write_text(json.dumps(definitions))
print(
    json.dumps(
        {"cold": times[0], "warm": statistics.median(times[1:]), "peak": peak, "tools": len(definitions)}
    )
)
