// One record for each call, given to `onAudit`.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as small from "../../npm/dist/core-node.js";
import { load } from "../../npm/dist/node.js";
import { api, SPEC } from "./loopback.mjs";

const brief = (records, keys = "tool outcome decision decider sent") =>
  records.map((record) => keys.split(" ").map((key) => record[key]));

async function audited(t, options = {}) {
  const server = await api(t, () => [200, {}]);
  const records = [];
  const onAudit = async (record) => records.push(await record);
  return { ...server, records, tools: await load(SPEC, { baseUrl: server.url, onAudit, ...options }) };
}

function response(...names) {
  const calls = names.map((name, at) => ({
    id: `c${at}`,
    type: "function",
    function: { name, arguments: "{}" },
  }));
  return { choices: [{ message: { role: "assistant", tool_calls: calls } }] };
}

test("each way that a call ends leaves one record", async (t) => {
  const { tools, records, url } = await audited(t);
  await tools.call("me", {}, { context: { caller: "ann" } });
  await tools.call("add");
  await tools.call("add", {}, { approved: false });
  await tools.call("me", { other: 1 });
  await tools.call("nothing");
  await tools.onDemand().call("call_tool", { name: "add" }, { approved: true });
  await tools.needsApproval("add");
  assert.deepEqual(brief(records), [
    ["me", "ok", "not_required", null, true],
    ["add", "needs_approval", "pending", null, false],
    ["add", "denied", "denied", "program", false],
    ["me", "invalid_arguments", null, null, false],
    ["nothing", "invalid_arguments", null, null, false],
    ["add", "ok", "approved", "program", true],
  ]);
  assert.deepEqual(brief(records, "caller target status")[0], ["ann", `${url}/me`, 200]);
});

test("an approver that throws leaves a record", async (t) => {
  const { tools, records } = await audited(t, { approver: () => Promise.reject(new Error("no")) });
  await assert.rejects(tools.call("add"), /no/);
  assert.deepEqual(brief(records, "outcome reason decision"), [["error", "exception", "pending"]]);
});

test("a cancelled turn records the call that ran and the one that did not", async (t) => {
  const stop = new AbortController();
  const fetch = async () => {
    stop.abort();
    throw stop.signal.reason;
  };
  const { tools, records } = await audited(t, { fetch, approver: () => true });
  await assert.rejects(tools.respond(response("add", "me"), { signal: stop.signal }), { name: "AbortError" });
  assert.deepEqual(brief(records), [
    ["add", "cancelled", "approved", "approver", true],
    ["me", "cancelled", null, null, false],
  ]);
});

test("no write is sent while a record is owed", async (t) => {
  const warnings = t.mock.method(process, "emitWarning", () => {});
  let taken;
  const { tools, seen } = await audited(t, {
    onAudit: (record) => taken.push(record),
    requireApproval: "none",
  });
  assert.equal((await tools.call("me")).ok, true);
  assert.equal((await tools.call("add")).outcome, "transport_error");
  assert.equal(seen.length, 1);
  assert.match(warnings.mock.calls[0].arguments[0], /No write is sent until it takes this record: \{"id"/);
  taken = [];
  assert.equal((await tools.call("add")).ok, true);
  assert.deepEqual(brief(taken, "tool reason"), [
    ["me", null],
    ["add", "audit_failed"],
    ["add", null],
  ]);
});

test("beforeWrite can stop a write", async (t) => {
  t.mock.method(process, "emitWarning", () => {});
  const { tools, records, seen } = await audited(t, { beforeWrite: () => Promise.reject(new Error("full")) });
  await tools.call("add", {}, { approved: true });
  assert.deepEqual([seen, brief(records, "reason sent")], [[], [["audit_failed", false]]]);
});

test("toolspan/core refuses an audit that it cannot make", async () => {
  await assert.rejects(small.load(SPEC, { onAudit() {} }), /`onAudit` needs `toolspan`/);
});
