// Runs tests/mcp-messages.json on the adapter, as the Python suite does on the server.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { importInProject } from "./project.mjs";
import { readJson } from "./support.mjs";

const cases = readJson("tests/mcp-messages.json");
const [{ load }, { registerTools }] = [
  await importInProject("toolspan"),
  await importInProject("toolspan/mcp"),
];

/** Gives a function that calls a tool, as a client of the stateless era. */
async function serving(fetch, elicitation) {
  const toolset = await load(cases.spec, { auth: { token: "server-secret" }, fetch });
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: "test", version: "1" });
    registerTools(server, toolset);
    return server;
  });
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": elicitation ? { elicitation } : {},
  };
  return async (name, params) => {
    const headers = {
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      "mcp-protocol-version": "2026-07-28",
      "mcp-method": "tools/call",
      "mcp-name": name,
    };
    const body = JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name, _meta, ...params },
    });
    const response = await handler.fetch(
      new Request("http://localhost/mcp", { method: "POST", headers, body }),
    );
    return (await response.json()).result;
  };
}

for (const { name, status, media_type, base64, block } of cases.results) {
  test(`a result: ${name}`, async () => {
    const init = { status, headers: { "content-type": media_type } };
    const call = await serving(async () => new Response(Buffer.from(base64, "base64"), init));
    const { content, isError } = await call("read");
    assert.deepEqual(content, [{ ...content[0], ...block }]);
    assert.equal(isError, status !== 200);
  });
}

for (const { name, body, times, shown } of cases.questions) {
  test(`a question: ${name}`, async () => {
    const call = await serving(assert.fail, {});
    const { inputRequests } = await call("write", { arguments: { body: body.repeat(times) } });
    const message = cases.question_head + shown.repeat(times);
    const params = { mode: "form", message, requestedSchema: { type: "object", properties: {} } };
    assert.deepEqual(inputRequests, { approval: { method: "elicitation/create", params } });
  });
}

for (const { name, elicitation, answer, comes_to } of cases.answers) {
  test(`an answer: ${name}`, async (t) => {
    const fetch = t.mock.fn(async () => new Response("done"));
    const call = await serving(fetch, elicitation);
    const given = { arguments: { body: "a" } };
    const first = await call("write", given);
    const reply = { requestState: first.requestState, inputResponses: { approval: answer } };
    const last = first.requestState ? await call("write", { ...given, ...reply }) : first;
    assert.ok(last.content[0].text.includes(comes_to), last.content[0].text);
    assert.equal(fetch.mock.callCount(), comes_to === "done" ? 1 : 0);
  });
}
