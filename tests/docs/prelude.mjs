// The names that the manual's JavaScript takes for granted.
import assert from "node:assert/strict";
import { McpServer } from "@modelcontextprotocol/server";
import { generateText } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import * as toolspan from "toolspan";

// A call that goes wrong is a result, and would otherwise pass.
const { call } = toolspan.Toolset.prototype;
toolspan.Toolset.prototype.call = async function (...given) {
  const result = await call.apply(this, given);
  assert.match(result.outcome, /^(ok|needs_approval)$/, result.text);
  return result;
};

const SPEC = process.env.OPENAPI_URL;
const tools = await toolspan.load(SPEC);
const end = { finishReason: { unified: "stop" }, usage: { inputTokens: {}, outputTokens: {} }, warnings: [] };
const asked = { toolCallId: "call-1", toolName: "list_books", input: "{}" };

Object.assign(globalThis, {
  load: toolspan.load,
  check: toolspan.check,
  SPEC,
  tools,
  toolset: tools,
  token: "demo-token",
  visit: async (url) => (await fetch(url, { redirect: "manual" })).headers.get("location"),
  signal: new AbortController().signal,
  messages: [{ role: "user", content: "Which books are there?" }],
  response: {
    role: "assistant",
    content: [{ type: "tool_use", id: "toolu_1", name: "list_books", input: {} }],
  },
  generateText,
  model: new MockLanguageModelV3({ doGenerate: { content: [{ type: "tool-call", ...asked }], ...end } }),
  server: new McpServer({ name: "shop", version: "1.0.0" }),
});
