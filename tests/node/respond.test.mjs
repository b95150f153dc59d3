// `respond`, between each provider's own SDK and a loopback stand-in for both the provider and the API.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { combine, load } from "../../npm/dist/node.js";
import { readJson } from "./support.mjs";

const { spec, api } = readJson("tests/respond/shop.json");
const providers = readJson("tests/respond/providers.json");

let [calls, prompt] = [[], undefined];
const server = createServer(async (request, response) => {
  const [body, answer] = [await text(request), api[request.url]];
  response.writeHead(answer?.status ?? 200, { "content-type": answer?.type ?? "application/json" });
  if (answer) {
    calls.push(request.url);
    response.end(answer.text ?? Buffer.from(answer.base64, "base64"));
  } else {
    prompt = JSON.parse(body);
    response.end(JSON.stringify(providers[request.url.split("/")[1]].response));
  }
});
await once(server.listen(0, "127.0.0.1"), "listening");
after(() => server.close().closeAllConnections());
const baseUrl = `http://127.0.0.1:${server.address().port}`;
const shop = await load(spec, { baseUrl });

const chat = (client) => new OpenAI(client).chat.completions;
const responses = (client) => new OpenAI(client).responses;
for (const [provider, resource, method, key] of [
  ["openai", chat, "create", "messages"],
  ["openai", chat, "parse", "messages"],
  ["openai-responses", responses, "create", "input"],
  ["openai-responses", responses, "parse", "input"],
  ["anthropic", (client) => new Anthropic(client).messages, "create", "messages"],
]) {
  test(`a pause and a resume through the SDK: ${provider}, ${method}`, async () => {
    calls = [];
    const sdk = resource({ baseURL: `${baseUrl}/${provider}`, apiKey: "dummy" });
    const tools = shop.definitions(provider, { strict: method === "parse" });
    const ask = (messages) => sdk[method]({ model: "m", max_tokens: 99, tools, [key]: messages });
    const question = { role: "user", content: "Hi" };
    const response = await ask([question]);

    const { pending } = await shop.respond(response, { auth: { token: "secret-token" } });
    assert.deepEqual(Object.keys(pending), ["c"]);
    const { body, headers } = pending.c.toJSON();
    assert.deepEqual([body, headers.authorization], ['{"copies":2}', "Bearer ***"]);
    assert.ok(!calls.includes("/orders"));

    const turn = await shop.respond(response, { approvals: { c: true } });
    assert.deepEqual(
      turn.results.map(({ status }) => status),
      [200, 200, 201, 404],
    );
    assert.equal(calls.filter((path) => path === "/orders").length, 1);
    await ask([question, ...turn.messages]);
    assert.deepEqual(prompt[key], [question, ...providers[provider].said, ...providers[provider].replies]);
  });
}

test("Gemini's response as JSON text", async () => {
  const { response, said, replies } = providers.gemini;
  const turn = await shop.respond(JSON.stringify(response), { approvals: { c: true } });
  assert.deepEqual(turn.messages, [...said, ...replies]);
});

test("Bedrock's bytes stay bytes, as its SDK has them", async () => {
  const asBytes = (key, value) =>
    ["bytes", "redactedContent"].includes(key) ? new Uint8Array(Buffer.from(value, "base64")) : value;
  const { response, said, replies } = JSON.parse(JSON.stringify(providers.bedrock), asBytes);
  assert.deepEqual((await shop.respond(response, { approvals: { c: true } })).messages, [
    ...said,
    ...replies,
  ]);
});

const calling = (...names) => ({
  role: "assistant",
  content: names.map((name, at) => ({ type: "tool_use", id: String(at), name, input: {} })),
});

test("reads are in flight together, and a signal stops them before the write", async () => {
  const [sent, controller] = [[], new AbortController()];
  const fetch = (_, { method, signal }) =>
    new Promise((_, reject) => {
      signal.addEventListener("abort", () => reject(signal.reason));
      if (sent.push(method) === 2) controller.abort(new Error("enough"));
    });
  const tools = await load(spec, { baseUrl, fetch, requireApproval: "none" });
  const running = tools.respond(calling("listBooks", "getCover", "createOrder"), {
    signal: controller.signal,
  });
  await assert.rejects(running, /enough/);
  assert.deepEqual(sent, ["GET", "GET"]);
});

test("each API has its own approver, asked once", async () => {
  const asked = [];
  const approver = async (request, context) => asked.push([request.tool, context.user]) > 0;
  const parts = [load(spec, { baseUrl, prefix: "a", approver }), load(spec, { baseUrl, prefix: "b" })];
  const tools = combine(...(await Promise.all(parts)));
  const [response, context] = [calling("a_createOrder", "b_createOrder"), { user: "ada" }];
  const { approvals } = await tools.respond(response, { context });
  const turn = await tools.respond(response, { context, approvals: { ...approvals, 1: false } });
  assert.deepEqual(
    turn.results.map(({ outcome }) => outcome),
    ["ok", "denied"],
  );
  assert.deepEqual(asked, [["a_createOrder", "ada"]]);
});

test("handlers answer the program's own tools", async () => {
  const handlers = {
    later: async (given, { city }) => ({ given, city }),
    silent() {},
    broken: () => Promise.reject(new RangeError("zone")),
  };
  const response = calling(...Object.keys(handlers), "toString");
  const { replies } = await shop.respond(response, { handlers, context: { city: "Zürich" } });
  assert.deepEqual(
    replies[0].content.map((block) => [block.content, "is_error" in block]),
    [
      ['{"given":{},"city":"Zürich"}', false],
      ["(no output)", false],
      ["`broken` failed: RangeError: zone", true],
      ["There is no tool named `toString`", true],
    ],
  );
});

test("half a character does not cost the turn", async () => {
  const { messages } = await shop.respond({ role: "assistant", content: "😀\ud83d" });
  assert.equal(messages[0].content, "😀\ufffd");
});

test("the program's mistakes", async () => {
  await assert.rejects(shop.respond(Promise.resolve(calling())), /await/);
  await assert.rejects(shop.respond(undefined), { kind: "misuse" });
  await assert.rejects(shop.respond(calling(), { approval: {} }), /`approvals`/);
  await assert.rejects(shop.respond(calling(), { handlers: { clock: "noon" } }), /names to functions/);
});
