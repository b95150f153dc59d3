// Real connections to a server that misbehaves: the shared table, then what only JavaScript has.
import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { load } from "../../npm/dist/node.js";
import { inRepository, readJson, serving } from "./support.mjs";

const NAMES = readJson("tests/faults/scenarios.json").map(({ name }) => name);
// The server gives up after 20 seconds, so anything quicker than this was ended by the client.
const PROMPT = { timeout: 10_000 };
const server = await serving("tests/faults/server.py");
for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) delete process.env[name];

const get = async (url) => (await fetch(url)).json();
const camelCase = (key) => key.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const respelled = (record) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [camelCase(key), value]));

/** Opens a run of the named scenario, and gives its toolset and the scenario. */
async function start(t, name, more = {}) {
  const scenario = await get(`${server}/open/${NAMES.indexOf(name)}`);
  for (const [variable, value] of Object.entries(scenario.environment ?? {})) {
    process.env[variable] = value;
    t.after(() => delete process.env[variable]);
  }
  const options = respelled(scenario.options);
  if (options.auth?.client_id) options.auth = respelled(options.auth);
  const tools = await load(inRepository("tests/faults/spec.json"), { ...options, ...more });
  t.after(() => tools.close());
  return [tools, scenario];
}

for (const name of NAMES) {
  test(name, PROMPT, async (t) => {
    const log = [];
    const [tools, scenario] = await start(t, name, { onLog: (entry) => log.push(entry) });
    const { expect, tool = "list", calls = 1 } = scenario;
    const began = performance.now();
    let result;
    for (let call = 0; call < calls; call++) result = await tools.call(tool, scenario.arguments);
    assert.ok(performance.now() - began >= (expect.least_seconds ?? 0) * 1000);
    const seen = await get(scenario.seen);

    for (const key of ["outcome", "status", "text", "data"].filter((key) => key in expect)) {
      assert.deepEqual(result[key], expect[key], result.text);
    }
    for (const words of expect.says ?? []) assert.ok(result.text.includes(words), result.text);
    for (const words of expect.lacks ?? []) assert.ok(!result.text.includes(words), result.text);
    assert.ok(
      new Set(seen.map(({ connection }) => connection)).size <= (expect.most_connections ?? Infinity),
    );
    const requests = expect.requests ?? seen;
    const compared = (request, at) => Object.keys(requests[at] ?? {}).map((key) => request[key] ?? null);
    assert.deepEqual(seen.map(compared), requests.map(Object.values));
    assert.ok(log.length >= calls);
    assert.doesNotMatch(inspect([result, log], { depth: null }), /secret/);
  });
}

for (const name of ["silence", "a body that drips", "a 429 is waited out, even by a write"]) {
  test(`a signal stops the call: ${name}`, PROMPT, async (t) => {
    const [tools, scenario] = await start(t, name, { timeout: 60 });
    const controller = new AbortController();
    const call = tools.call("list", {}, { signal: controller.signal });
    while ((await get(scenario.seen)).length === 0) await sleep(5);
    controller.abort(new Error("enough"));
    await assert.rejects(call, /enough/);
    await assert.rejects(tools.call("list", {}, { signal: controller.signal }), /enough/);
    await sleep(name.includes("429") ? 500 : 0);
    assert.equal((await get(scenario.seen)).length, 1);
  });
}

test("one signal stops many calls that wait for an approver, through one listener", PROMPT, async (t) => {
  const [tools] = await start(t, "an answer", {
    requireApproval: "all",
    approver: () => new Promise(() => {}),
  });
  const controller = new AbortController();
  const calls = Array.from({ length: 50 }, () => tools.call("list", {}, { signal: controller.signal }));
  assert.equal(getEventListeners(controller.signal, "abort").length, 1);
  controller.abort();
  await Promise.all(calls.map((call) => assert.rejects(call, { name: "AbortError" })));
});

test("closing lets a call in flight finish", PROMPT, async (t) => {
  const [tools] = await start(t, "a 429 is waited out, even by a write", { verifySsl: false });
  const call = tools.call("list");
  await tools.close();
  assert.equal((await call).outcome, "ok");
  await assert.rejects(tools.call("list"), { kind: "misuse" });
});

test("the caller's fetch is told to keep no cookie and follow no redirect", async (t) => {
  const own = t.mock.fn(fetch);
  const [tools] = await start(t, "a redirect to another port leaves them behind", { fetch: own });
  assert.equal((await tools.call("list")).outcome, "ok");
  const told = own.mock.calls.map(({ arguments: [, init] }) => `${init.redirect} ${init.credentials}`);
  assert.deepEqual(told, ["manual omit", "manual omit"]);
});

test("the timeout holds on a fetch that ignores its signal", PROMPT, async (t) => {
  const [tools] = await start(t, "an answer", { timeout: 0.05, fetch: () => new Promise(() => {}) });
  assert.match((await tools.call("list")).text, /timed out/);
});

test("a redirect that a browser hides is explained", async (t) => {
  const opaque = { type: "opaqueredirect", status: 0, headers: new Headers(), body: null };
  const [tools] = await start(t, "an answer", { fetch: async () => opaque });
  assert.match((await tools.call("create")).text, /^The outcome is unknown.*the browser hides/);
});

test("an unreachable host is safe to try again only while connecting", async (t) => {
  for (const [syscall, text] of [
    ["connect", /^Could not connect/],
    ["read", /^The outcome is unknown/],
  ]) {
    const cause = Object.assign(new Error("no route"), { code: "EHOSTUNREACH", syscall });
    const failing = () => Promise.reject(new TypeError("fetch failed", { cause }));
    const [tools] = await start(t, "an answer", { fetch: failing, retries: 0 });
    assert.match((await tools.call("create")).text, text);
  }
});

test("an approver asks only above an amount, and gets the context's own objects", async (t) => {
  const session = { pending: Promise.resolve() };
  session.self = session;
  const approver = async (request, { user }) =>
    (user.session === session && request.arguments.amount <= 100) || null;
  const options = { requireApproval: "writes", approver, headers: { "x-user": "{{user.id}}" } };
  const [tools, scenario] = await start(t, "an answer", options);
  const pay = async (amount) =>
    (await tools.call("create", { amount }, { context: { user: { id: 7, session } } })).outcome;
  assert.deepEqual([await pay(100), await pay("101")], ["ok", "needs_approval"]);
  assert.deepEqual(
    (await get(scenario.seen)).map((request) => request["x-user"]),
    ["7"],
  );
});
