// Runs tests/mcp-messages.json on the adapter, as the Python suite does on the server.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { mcpClient } from "./framework-runs.mjs";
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

for (const { name, status, media_type, base64, blocks } of cases.results) {
  test(`a result: ${name}`, async () => {
    const init = { status, headers: { "content-type": media_type } };
    const call = await serving(async () => new Response(Buffer.from(base64, "base64"), init));
    const { content, isError } = await call("read");
    const flat = content.map(({ resource, ...block }) => ({ ...block, ...resource }));
    assert.deepEqual(
      flat,
      blocks.map((block, at) => ({ ...flat[at], ...block })),
    );
    assert.equal(isError, status !== 200);
  });
}

const LONG = "n".repeat(1001);
const CUT = `"${"n".repeat(500)}" [301 characters not shown] "${"n".repeat(200)}"`;
const spelledOut = (text) => text.replaceAll("LONG", LONG).replaceAll("CUT", CUT);

for (const { name, tool, arguments: given, lines } of cases.questions) {
  test(`a question: ${name}`, async () => {
    const call = await serving(assert.fail, {});
    const { inputRequests } = await call(tool, { arguments: JSON.parse(spelledOut(JSON.stringify(given))) });
    const message = spelledOut(
      [`Allow \`${tool}\` to send this request?`, "```", ...lines, "```"].join("\n"),
    );
    const params = { mode: "form", message, requestedSchema: cases.form };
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

test("a session's grant is for the real tool, and for that connection", async (t) => {
  const fetch = t.mock.fn(async () => new Response("done"));
  const toolset = (await load(cases.spec, { fetch })).onDemand({ readTool: true });
  const asked = [];
  for (const names of [["json", "json", "form"], ["json"]]) {
    const client = await mcpClient("handshake", toolset, () => true);
    client.setRequestHandler("elicitation/create", ({ params }) => {
      asked.push(params.message.match(/`(\w+)`/)[1]);
      return { action: "accept", content: { decision: "allow_for_session" } };
    });
    for (const name of names) await client.callTool({ name: "call_tool", arguments: { name } });
    const refused = await client.callTool({ name: "call_read_tool", arguments: { name: "json" } });
    assert.match(refused.content[0].text, /`call_tool`/);
    await client.close();
  }
  assert.deepEqual([asked, fetch.mock.callCount()], [["json", "form", "json"], 4]);
});

test("a long name is shortened, and the tool still runs", async () => {
  const spec = { ...cases.spec, paths: { "/a": { get: { operationId: "read_".repeat(12) } } } };
  const client = await mcpClient("stateless", await load(spec, { fetch: async () => new Response("done") }));
  const [{ name }] = (await client.listTools()).tools;
  assert.match(name, /^(read_){8}[0-9a-f]{4}$/);
  assert.equal((await client.callTool({ name })).content[0].text, "done");
  await client.close();
});
