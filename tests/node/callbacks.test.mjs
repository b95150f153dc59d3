// The program's own code may fail, and no result or token is lost with it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Catalog, load } from "../../npm/dist/node.js";
import { api, SPEC } from "./loopback.mjs";

const approvals = { 0: true, 1: true, 2: true };
const calling = (...names) => ({
  role: "assistant",
  content: names.map((name, at) => ({ type: "tool_use", id: String(at), name, input: {} })),
});

const failures = {
  throws(error) {
    throw error;
  },
  rejects: (error) => Promise.reject(error),
  "throws what is no string"() {
    throw Object.create(null);
  },
};

/** An API whose refresh tokens work once, and the warnings that are given meanwhile. */
async function notes(t) {
  let rotations = 0;
  const { url, seen } = await api(t, ({ path, body }) => {
    if (path !== "/token") return [201, { id: 7 }];
    if (!body.includes(`refresh_token=refresh-${rotations}`)) return [400, { error: "invalid_grant" }];
    rotations += 1;
    return [200, { access_token: "an-access-token", refresh_token: `refresh-${rotations}` }];
  });
  const warnings = [];
  t.mock.method(process, "emitWarning", (message) => warnings.push(message));
  const auth = { clientId: "app", refreshToken: "refresh-0", tokenUrl: `${url}/token` };
  return {
    baseUrl: url,
    auth,
    seen,
    warnings,
    writes: () => seen.filter(({ path }) => path === "/notes").length,
  };
}

for (const [how, fail] of Object.entries(failures)) {
  test(`an onLog that ${how}`, async (t) => {
    const { baseUrl, auth, warnings, writes } = await notes(t);
    const tools = await load(SPEC, { baseUrl, auth, onLog: () => fail(new Error("it is down")) });
    assert.deepEqual((await tools.call("add", {}, { approved: true })).data, { id: 7 });
    assert.ok((await tools.call("me")).ok);
    assert.equal(writes(), 1);
    assert.match(warnings[0], /`onLog` failed/);
  });

  test(`an onRefreshToken that ${how} is offered the token again`, async (t) => {
    const { baseUrl, auth, warnings, writes } = await notes(t);
    const offered = [];
    const onRefreshToken = (token) => offered.push(token) > 1 || fail(new Error(`cannot save ${token}`));
    const tools = await load(SPEC, { baseUrl, auth, onRefreshToken });
    const { results } = await tools.respond(calling("add", "add", "add"), { approvals });
    assert.ok(results.every(({ ok }) => ok));
    assert.deepEqual([offered, writes(), warnings.length], [["refresh-1", "refresh-1"], 3, 1]);
    assert.doesNotMatch(warnings[0], /refresh-1/);
  });

  test(`a resolver and a handler that ${how} in the middle of a turn`, async (t) => {
    const { baseUrl, writes } = await notes(t);
    const down = () => fail(new Error("it is down"));
    const catalog = await Catalog.open(undefined, { resolver: () => (writes() ? down() : "a-token") });
    await catalog.addProvider("notes", SPEC, { baseUrl, credential: { token: "secret:notes" } });
    const response = calling("add", "clock", "add");
    const { results } = await catalog.toolset().respond(response, { approvals, handlers: { clock: down } });
    assert.deepEqual([results.map(({ ok }) => ok), writes()], [[true, false, false], 1]);
  });

  test(`an approver that ${how} does so before anything is sent`, async (t) => {
    const { baseUrl, seen } = await notes(t);
    const tools = await load(SPEC, { baseUrl, approver: () => fail(new Error("it is down")) });
    await assert.rejects(tools.respond(calling("add", "add"), { approvals: { 0: true } }));
    assert.deepEqual(seen, []);
  });
}

test("any other failure ends a turn, and keeps what has run", async (t) => {
  const { baseUrl, warnings, writes } = await notes(t);
  const key = { name: "Idempotency-Key", in: "header", schema: { type: "string" } };
  const paths = { ...SPEC.paths, "/pay": { post: { operationId: "pay", parameters: [key] } } };
  const tools = await load({ ...SPEC, paths }, { baseUrl });
  t.mock.method(crypto, "getRandomValues", () => failures.throws(new Error("no entropy")));
  await assert.rejects(tools.respond(calling("me", "pay"), { approvals }), /no entropy/);
  const { results, replies } = await tools.respond(calling("add", "pay", "add"), { approvals });
  assert.deepEqual([results[0].data, writes(), replies[0].content.length], [{ id: 7 }, 1, 3]);
  assert.match(results[1].text, /outcome is unknown/);
  assert.match(results[2].text, /has not run/);
  assert.match(warnings[0], /no entropy/);
});

test("null and undefined are not the toolset's credential", async (t) => {
  const { baseUrl, seen } = await notes(t);
  const catalog = await Catalog.open(undefined, { resolver: () => "of-the-program" });
  await catalog.addProvider("notes", SPEC, { baseUrl, credential: { token: "secret:notes" } });
  const toolsets = [await load(SPEC, { baseUrl, auth: { token: "of-the-program" } }), catalog.toolset()];
  const uses = toolsets.flatMap((tools) => [
    ...["call", "execute", "request", "needsApproval"].map(
      (method) => (options) => tools[method]("me", {}, options),
    ),
    (options) => tools.respond(calling("me"), options),
    (options) => catalog.execute("me", {}, options),
  ]);
  class Session {
    get auth() {
      return undefined;
    }
  }
  for (const use of uses) {
    for (const options of [{ auth: null }, { auth: undefined }, new Session()])
      await assert.rejects(async () => use(options), /null or undefined/);
  }
  assert.deepEqual(seen, []);
  for (const use of uses) await use({ context: undefined });
  assert.deepEqual([...new Set(seen.map(({ headers }) => headers.authorization))], ["Bearer of-the-program"]);
});
