"""Input past a limit is refused under a cap on memory and time, and on a thread's small stack."""

import subprocess
import sys

import pytest

PROGRAM = """
import os, resource, threading, toolspan
resource.setrlimit(resource.RLIMIT_AS, (1536 << 20, 1536 << 20))
# The frames of a debug build are several times as large.
threading.stack_size((2048 if os.environ.get("TOOLSPAN_PROFILE") == "dev" else 512) << 10)

def taking(schema, **schemas):
    body = {{"content": {{"application/json": {{"schema": schema}}}}}}
    paths = {{"/a": {{"post": {{"operationId": "run", "requestBody": body}}}}}}
    return {{"openapi": "3.1.0", "servers": [{{"url": "https://api.test"}}], "paths": paths, "s": schemas}}

def run():
    try:
        print({attempt})
    except toolspan.ToolspanError as error:
        print(error.kind)

thread = threading.Thread(target=run)
thread.start()
thread.join()
"""
LAUGHS = "'l0: &l0 [1]\\n' + ''.join(f'l{n}: &l{n} [*l{n - 1}, *l{n - 1}]\\n' for n in range(1, 60))"
DOUBLING = """taking({'$ref': '#/s/0'}, **{
    f'{n}': {'required': ['l', 'r'], 'properties': dict.fromkeys('lr', {'$ref': f'#/s/{n + 1}'})}
    for n in range(5000)
})"""
RECURSIVE = "taking({'$ref': '#/s/a'}, a={'anyOf': [{'type': 'string'}, {'items': {'$ref': '#/s/a'}}]})"
DEEPEST_ARGUMENTS = '{"body": ' + "[" * 63 + "{}" + "]" * 63 + "}"
DEEPEST_SCHEMA = '{"items": ' * 190 + "{}" + "}" * 190


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize(
    ("attempt", "printed"),
    [
        ("toolspan.load('/dev/zero')", "limit_exceeded"),
        ("toolspan.Catalog('/dev/zero')", "limit_exceeded"),
        ("toolspan.parse('a: ' + '[' * 1_000_000)", "limit_exceeded"),
        (f"toolspan.parse({LAUGHS})", "limit_exceeded"),
        (f"len(toolspan.load({DOUBLING}).definitions('openai', True))", "1"),
        (f"toolspan.load({RECURSIVE}).request('run', {DEEPEST_ARGUMENTS!r})", "invalid_arguments"),
        (f"toolspan.load(taking({DEEPEST_SCHEMA})).diagnostics", "[]"),
    ],
)
def test_under_a_cap(attempt, printed):
    run = subprocess.run(
        [sys.executable, "-c", PROGRAM.format(attempt=attempt)], capture_output=True, text=True, timeout=60
    )
    assert (run.stdout.strip(), run.stderr) == (printed, "")
