"""Spans on OpenTelemetry's own SDK, and the trace that goes on to the API."""

import asyncio
import subprocess
import sys

import loopback
import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import SpanProcessor, TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

import toolspan

ID = {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}
SPEC = {
    **loopback.SPEC,
    "paths": loopback.SPEC["paths"] | {"/notes/{id}": {"get": {"operationId": "get", "parameters": [ID]}}},
}


@pytest.fixture
def provider(monkeypatch):
    """The API lets a process set its provider only once."""
    provider = TracerProvider(shutdown_on_exit=False)
    monkeypatch.setattr(trace, "_TRACER_PROVIDER", provider)
    return provider


@pytest.fixture
def spans(provider):
    exporter = InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    return exporter.get_finished_spans


@pytest.fixture
def api():
    with loopback.api() as server:
        yield server


def test_a_call_is_a_span_within_the_programs_and_the_api_joins_its_trace(api, provider, spans):
    records = []
    with (
        toolspan.load(
            SPEC, base_url=api.url, auth={"token": "token-of-ann"}, on_audit=records.append
        ) as tools,
        provider.get_tracer("test").start_as_current_span("agent"),
    ):
        result = tools.on_demand().call("call_tool", {"name": "get", "arguments": {"id": "private"}})
    call, agent = spans()
    assert (call.name, call.kind, call.parent) == ("execute_tool get", trace.SpanKind.INTERNAL, agent.context)
    assert dict(call.attributes) == {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "get",
        "gen_ai.tool.type": "function",
        "http.request.method": "GET",
        "http.response.status_code": 200,
        "url.template": "/notes/{id}",
        "server.address": "127.0.0.1",
        "server.port": api.server_port,
        "toolspan.call.id": records[0]["id"],
        "toolspan.outcome": "ok",
        "toolspan.decision": "not_required",
    }
    ids = f"{records[0]['trace']}-{call.context.span_id:016x}"
    assert api.seen[0].headers["traceparent"] == f"00-{ids}-{call.context.trace_flags:02x}"
    assert int(records[0]["trace"], 16) == agent.context.trace_id
    assert "traceparent" not in result.request.headers


def test_only_the_apis_own_origin_learns_of_the_trace(api, spans):
    with loopback.api(lambda _: (200, {"access_token": "t0ken-t0ken", "token_type": "Bearer"})) as other:
        api.answer = lambda _: (302, {}, {"location": f"{other.url}/file"})
        auth = {
            "type": "oauth2",
            "client_id": "a",
            "client_secret": "b-secret",
            "token_url": f"{other.url}/token",
        }
        with toolspan.load(SPEC, base_url=api.url, auth=auth, allowed_origins=[other.url]) as tools:
            assert tools.call("me").ok
    assert "traceparent" in api.seen[0].headers
    assert [(seen.path, "traceparent" in seen.headers) for seen in other.seen] == [
        ("/token", False),
        ("/file", False),
    ]


def test_the_standard_variable_keeps_the_trace_at_home(api, spans, monkeypatch):
    monkeypatch.setenv("OTEL_PROPAGATORS", "none")
    with toolspan.load(SPEC, base_url=api.url) as tools:
        tools.call("me")
    assert (len(spans()), "traceparent" in api.seen[0].headers) == (1, False)


def test_a_failure_has_its_type_and_none_of_its_text(api, spans):
    def approve(*_):
        raise ValueError("private")

    async def main():
        async with toolspan.load(SPEC, base_url=api.url, approver=approve) as tools:
            await tools.acall("me")
            await tools.acall("private")
            await tools.acall("add", approved=False)
            with pytest.raises(ValueError, match="private"):
                await tools.acall("add")

    api.answer = lambda _: (404, {"detail": "private"})
    asyncio.run(main())
    assert [(span.name, span.attributes.get("error.type"), span.status.is_ok) for span in spans()] == [
        ("execute_tool me", "http_error", False),
        ("execute_tool", "unknown_tool", False),
        ("execute_tool add", None, True),
        ("execute_tool add", "exception", False),
    ]
    assert not any("private" in span.to_json() for span in spans())


@pytest.mark.parametrize("moment", ["on_start", "on_end"])
def test_a_tracer_that_fails_costs_no_result(api, provider, moment):
    provider.add_span_processor(type("Broken", (SpanProcessor,), {moment: lambda *_, **__: 1 / 0})())
    with (
        toolspan.load(SPEC, base_url=api.url) as tools,
        pytest.warns(RuntimeWarning, match="The tracer failed"),
    ):
        assert tools.call("add", approved=True).ok


def test_opentelemetry_is_never_imported_for_a_program(api):
    code = (
        f"import sys, toolspan; toolspan.load({SPEC}, base_url={api.url!r}).call('me'); print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "opentelemetry" not in modules
    assert "traceparent" not in api.seen[0].headers
