// Spans on OpenTelemetry's own SDK, and the trace that goes on to the API.
import assert from "node:assert/strict";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { beforeEach, test } from "node:test";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { api, SPEC } from "./loopback.mjs";
import { importInProject } from "./project.mjs";

const [{ load }, { registerTools }] = [
  await importInProject("toolspan"),
  await importInProject("toolspan/mcp"),
];
const exporter = new InMemorySpanExporter();
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
beforeEach(() => exporter.reset());
const ours = () =>
  exporter.getFinishedSpans().filter((span) => span.instrumentationScope.name === "toolspan");

test("a call is a span within the program's, and the API joins its trace", async (t) => {
  const { url, seen, port } = await api(t, () => [200, { answer: "private" }]);
  const records = [];
  const tools = await load(SPEC, { baseUrl: url, onAudit: (record) => records.push(record) });
  const agent = await trace.getTracer("test").startActiveSpan("agent", async (span) => {
    await tools.call("me");
    return span.spanContext();
  });
  const [call] = ours();
  assert.deepEqual(
    [call.name, call.kind, call.parentSpanContext.spanId],
    ["execute_tool me", SpanKind.INTERNAL, agent.spanId],
  );
  assert.deepEqual(call.attributes, {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "me",
    "gen_ai.tool.type": "function",
    "http.request.method": "GET",
    "http.response.status_code": 200,
    "url.template": "/me",
    "server.address": "127.0.0.1",
    "server.port": port,
    "toolspan.call.id": records[0].id,
    "toolspan.outcome": "ok",
    "toolspan.decision": "not_required",
  });
  assert.equal(seen[0].headers.traceparent, `00-${agent.traceId}-${call.spanContext().spanId}-01`);
  assert.equal(records[0].trace, agent.traceId);
});

test("a failure has its type, and another origin learns nothing", async (t) => {
  const other = await api(t, () => [404, {}]);
  const { url } = await api(t, () => [302, {}, { location: other.url }]);
  await (await load(SPEC, { baseUrl: url, allowedOrigins: [other.url] })).call("me");
  const [{ status, attributes }] = ours();
  assert.deepEqual([status.code, attributes["error.type"]], [SpanStatusCode.ERROR, "http_error"]);
  assert.equal(other.seen[0].headers.traceparent, undefined);
});

test("the header is left to an instrumentation of fetch", async (t) => {
  const instrument = ({ request }) => request.addHeader("traceparent", trace.getActiveSpan().name);
  subscribe("undici:request:create", instrument);
  t.after(() => unsubscribe("undici:request:create", instrument));
  const { url, seen } = await api(t, () => [200, {}]);
  await (await load(SPEC, { baseUrl: url })).call("me");
  assert.equal(seen[0].headers.traceparent, "execute_tool me");
});

test("the MCP adapter continues the trace in _meta, and records an approval as one call", async (t) => {
  const { url, seen } = await api(t, () => [200, {}]);
  const records = [];
  const toolset = await load(SPEC, { baseUrl: url, onAudit: (record) => records.push(record) });
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: "test", version: "1" });
    registerTools(server, toolset);
    return server;
  });
  const [traceId, spanId] = ["ab".repeat(16), "cd".repeat(8)];
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": { elicitation: {} },
    traceparent: `00-${traceId}-${spanId}-01`,
    tracestate: "vendor=1",
  };
  const headers = {
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "mcp-protocol-version": "2026-07-28",
    "mcp-method": "tools/call",
    "mcp-name": "add",
  };
  async function add(more) {
    const body = JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name: "add", _meta, ...more },
    });
    const response = await handler.fetch(
      new Request("http://localhost/mcp", { method: "POST", headers, body }),
    );
    return (await response.json()).result;
  }
  const { requestState } = await add();
  await add({
    requestState,
    inputResponses: { approval: { action: "accept", content: { decision: "allow_once" } } },
  });
  assert.deepEqual(
    records.map(({ outcome, decider, trace }) => [outcome, decider, trace]),
    [["ok", "user", traceId]],
  );
  assert.equal(ours().at(-1).parentSpanContext.spanId, spanId);
  assert.equal(seen[0].headers.tracestate, "vendor=1");
});
