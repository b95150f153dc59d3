"""The server's spans, as a collector gets them by OTLP."""

import gzip

import loopback
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status
from serving import PATIENCE, modern, over_http, over_stdio
from test_approval import add

TRACE, PARENT = "ab" * 16, "cd" * 8
TRACEPARENT = f"00-{TRACE}-{PARENT}-01"


@pytest.fixture
def collector():
    with loopback.api(lambda _: (200, b"", {"content-type": "application/x-protobuf"})) as server:
        server.env = {"OTEL_EXPORTER_OTLP_ENDPOINT": server.url}
        yield server


def stop(server):
    server.process.terminate()
    server.process.wait(PATIENCE)


def exported(collector):
    bodies = [
        gzip.decompress(seen.body) if "content-encoding" in seen.headers else seen.body
        for seen in collector.seen
    ]
    return [part for body in bodies for part in ExportTraceServiceRequest.FromString(body).resource_spans]


def spans(collector):
    return [span for part in exported(collector) for scope in part.scope_spans for span in scope.spans]


def attributes(owner):
    return {pair.key: getattr(pair.value, pair.value.WhichOneof("value")) for pair in owner.attributes}


def test_a_call_continues_the_trace_in_meta_and_is_sent_when_the_input_ends(notes, collector):
    call = modern("tools/call", name="add_note", arguments={"text": "private"})
    call["params"]["_meta"] |= {"traceparent": TRACEPARENT, "tracestate": "vendor=1", "baggage": "a=b"}
    with over_stdio(*notes.words, "--require-approval", "none", env=collector.env) as server:
        server.send(id=7, **call)
        server.receive()
        server.process.stdin.close()
        server.process.wait(PATIENCE)
    [span] = spans(collector)
    assert (span.name, span.kind) == ("tools/call add_note", Span.SPAN_KIND_SERVER)
    assert (span.trace_id.hex(), span.parent_span_id.hex()) == (TRACE, PARENT)
    assert attributes(span) | {"toolspan.call.id": ""} == {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "add_note",
        "gen_ai.tool.type": "function",
        "http.request.method": "POST",
        "http.response.status_code": 200,
        "url.template": "/notes",
        "mcp.method.name": "tools/call",
        "mcp.protocol.version": "2026-07-28",
        "jsonrpc.request.id": "7",
        "network.transport": "pipe",
        "toolspan.call.id": "",
        "toolspan.outcome": "ok",
        "toolspan.decision": "not_required",
    }
    headers = notes.sent[0].headers
    assert (headers["traceparent"], headers["tracestate"]) == (
        f"00-{TRACE}-{span.span_id.hex()}-01",
        "vendor=1",
    )
    assert "baggage" not in headers
    assert (collector.seen[0].path, attributes(exported(collector)[0].resource)["service.name"]) == (
        "/v1/traces",
        "toolspan",
    )
    assert not any(word in collector.seen[0].body for word in (b"private", b"server-secret"))


def test_http_takes_the_header_and_the_standard_variables(notes, collector):
    more = {
        "OTEL_SERVICE_NAME": "shop",
        "OTEL_EXPORTER_OTLP_HEADERS": "x-key=k1",
        "OTEL_EXPORTER_OTLP_COMPRESSION": "gzip",
    }
    with over_http(*notes.words, env=collector.env | more) as server:
        server.post(headers={"traceparent": TRACEPARENT})
        server.post(headers={"traceparent": TRACEPARENT.removesuffix("01") + "00"})
        server.post("private", headers={"traceparent": "nonsense"})
        add(server)
        notes.answer = lambda _: (404, {})
        server.post()
        stop(server)
    found = spans(collector)
    assert [(span.name, attributes(span).get("error.type"), span.status.code) for span in found] == [
        ("tools/call list_notes", None, Status.STATUS_CODE_UNSET),
        ("tools/call", None, Status.STATUS_CODE_UNSET),
        ("tools/call add_note", None, Status.STATUS_CODE_UNSET),
        ("tools/call list_notes", "tool_error", Status.STATUS_CODE_ERROR),
    ]
    assert [span.parent_span_id.hex() for span in found] == [PARENT, "", "", ""]
    assert notes.sent[1].headers["traceparent"].endswith("-00")
    assert collector.seen[0].headers["x-key"] == "k1"
    assert attributes(exported(collector)[0].resource)["service.name"] == "shop"


@pytest.mark.parametrize(
    "variables",
    [
        {"OTEL_SDK_DISABLED": "TRUE"},
        {"OTEL_TRACES_EXPORTER": "none"},
        {"OTEL_EXPORTER_OTLP_ENDPOINT": ""},
        {"OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"},
    ],
)
def test_without_an_exporter_nothing_is_sent_or_passed_on(notes, collector, variables):
    with over_http(*notes.words, env=collector.env | variables) as server:
        server.post(headers={"traceparent": TRACEPARENT})
        stop(server)
    assert (collector.seen, "traceparent" in notes.sent[0].headers) == ([], False)


def test_a_collector_that_refuses_is_reported(notes, collector):
    collector.answer = lambda _: (401, b"")
    with over_http(*notes.words, env=collector.env) as server:
        assert not server.post().json()["result"]["isError"]
        stop(server)
        assert server.said.until("Warning: Spans are being lost")
