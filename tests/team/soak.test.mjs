// Many users over three replicas and Valkey, with faults at the worst moments. `make soak` sets SOAK=full.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Browser } from "./browser.mjs";
import { startIssuer } from "./issuer.mjs";
import { StrictApi } from "./strict-api.mjs";
import { freePort, post, saved, serve } from "./support.mjs";
import { DURABLE, startValkey } from "./valkey.mjs";

const FULL = { userCount: 100, rounds: 6, outageSeconds: 12 };
const QUICK = { userCount: 6, rounds: 2, outageSeconds: 0 };
const { userCount, rounds, outageSeconds } = process.env.SOAK === "full" ? FULL : QUICK;
const YES = { approval: { action: "accept", content: { decision: "allow_once" } } };

const ports = [await freePort(), await freePort(), await freePort()];
const origins = ports.map((port) => `http://127.0.0.1:${port}`);
const audience = `${origins[0]}/mcp`;
const redirect_uris = [`${origins[0]}/sign-in/issuer`];
const issuer = await startIssuer({
  clients: [{ client_id: "soak", client_secret: "secret", redirect_uris }],
});
const api = await StrictApi.start(3600);
const valkey = await startValkey(DURABLE);
const words = [
  ...[saved("strict.json", api.spec), "--per-user", "--client-id", "app", "--client-secret", "env:SECRET"],
  ...["--issuer", issuer.url, "--audience", audience],
  ...["--issuer-client-id", "soak", "--issuer-client-secret", "env:SECRET"],
  ...["--store", valkey.url, "--sealing-key", "env:KEY"],
];
const replicas = [];
const everStarted = [];
const users = [];
for (let index = 0; index < userCount; index++) {
  const name = `user-${index}-name`;
  users.push({ index, name, token: await issuer.token(name, { audience, expiresIn: 3600 }) });
}
const said = [];
const confirmedNotes = [];

async function start(at) {
  replicas[at] = await serve([...words, "--port", String(ports[at])], {
    SECRET: "secret",
    KEY: "k".repeat(32),
  });
  everStarted.push(replicas[at]);
}

async function end(at, signal) {
  replicas[at].child.kill(signal);
  await once(replicas[at].child, "close");
}

const everyone = (act) => Promise.all(users.map(act));
const homeOf = (user) => user.index % 3;

/** Its `text` says why if the call has failed, also where the replica has gone. */
async function call(user, at, params) {
  const reply = await post(`${origins[at]}/mcp`, user.token, "tools/call", params).catch(() => undefined);
  said.push(reply?.text);
  // An answer that is long in coming is sent as an event.
  const [, event = "{}"] = reply?.text.match(/^data: (.*)$/m) ?? [];
  const { content, isError, ...rest } = reply?.result ?? JSON.parse(event).result ?? {};
  const text = content?.[0].text ?? reply?.text ?? "The replica has gone";
  const isOk = Boolean(content) && !isError;
  if (isOk) assert.equal(JSON.parse(text).user, user.name);
  return { isOk, text, ...rest };
}

const read = (user, at) => call(user, at, { name: "read", arguments: { user: user.name } });

/** Gives a function that sends the user's yes to a replica. */
async function ask(user, at) {
  const note = randomUUID();
  const params = { name: "write", arguments: { user: user.name, note } };
  const question = await call(user, at, params);
  return async (other) => {
    if (!question.inputRequests?.approval) return question;
    const result = await call(user, other, {
      ...params,
      requestState: question.requestState,
      inputResponses: YES,
    });
    if (result.isOk) confirmedNotes.push(note);
    return result;
  };
}

/** The replicas race for the user's refresh, and then for their approval. */
async function work(user, live = [0, 1, 2]) {
  const reads = await Promise.all(live.map((at) => read(user, at)));
  const approve = await ask(user, live[user.index % live.length]);
  return { reads, writes: await Promise.all(live.map((at) => approve(at))) };
}

async function roundThatMustWork(live) {
  for (const { reads, writes } of await everyone((user) => work(user, live))) {
    for (const { isOk, text } of reads) assert.ok(isOk, text);
    assert.equal(writes.filter(({ isOk }) => isOk).length, 1, JSON.stringify(writes));
  }
}

/** Each user's own replica then holds their lease, and waits for the API's new tokens. */
async function stallRefreshes() {
  api.revokeAccessTokens();
  api.beforeRefresh.close();
  const reads = everyone((user) => read(user, homeOf(user)));
  await api.beforeRefresh.untilHolding(userCount);
  return { reads };
}

test.after(() => issuer.stop());
test.afterEach(() => {
  assert.deepEqual(api.crossed, []);
  assert.deepEqual(api.reused, []);
  assert.deepEqual(
    [...api.writes].filter(([, count]) => count > 1),
    [],
  );
});

test("each user signs in once, and each step reaches another replica", async () => {
  await Promise.all([0, 1, 2].map(start));
  await everyone(async (user) => {
    const { inputRequests } = await read(user, homeOf(user));
    const browser = new Browser(user.name);
    let page = { url: Object.values(inputRequests)[0].params.url };
    for (let step = 0; page.status === undefined; step++) {
      // The same path on another port stands for a balancer.
      const elsewhere = origins[1 + ((user.index + step) % 2)];
      page = await browser.visit(page.url.replace(origins[0], elsewhere), `${origins[0]}/`);
    }
    assert.equal(page.status, 200, page.text);
  });
});

test("a refresh happens once, and so does an approved write", async () => {
  for (let round = 0; round < rounds; round++) {
    const before = api.refreshes;
    api.revokeAccessTokens();
    await roundThatMustWork();
    assert.equal(api.refreshes - before, userCount);
  }
});

test("a replica is killed while it holds leases, and while its writes are unanswered", async () => {
  const approvals = await everyone((user) => ask(user, 0));
  api.afterWrite.close();
  const writes = Promise.all(approvals.map((approve) => approve(0)));
  await api.afterWrite.untilHolding(userCount);
  const { reads } = await stallRefreshes();
  await end(0, "SIGKILL");
  await Promise.all([writes, api.afterWrite.open()]);
  // The API must have seen the connections close, or it would spend tokens whose successors can reach nobody.
  await sleep(200);
  api.beforeRefresh.open();
  await reads;

  await roundThatMustWork([1, 2]);
  await start(0);
  for (const { text } of await Promise.all(approvals.flatMap((approve) => [approve(0), approve(1)]))) {
    assert.match(text, /already answered/);
  }
});

test("the store is killed just before every user's new token would reach it", async () => {
  const { reads } = await stallRefreshes();
  await valkey.kill();
  api.beforeRefresh.open();
  await reads;
  const written = api.writes.size;
  for (const { writes } of await everyone((user) => work(user))) {
    for (const { text } of writes) assert.match(text, /store cannot be reached/i);
  }
  assert.equal(api.writes.size, written);

  // In the full soak this outlasts the leases.
  await sleep(outageSeconds * 1000);
  await valkey.start();
  api.revokeAccessTokens();
  await roundThatMustWork();
});

test("the store restarts, and replicas are replaced, in the middle of the work", async () => {
  for (let round = 0; round < rounds; round++) {
    api.revokeAccessTokens();
    const working = everyone((user) => work(user));
    await sleep((round * 7 * userCount) % (9 * userCount));
    if (round % 2) await valkey.restart();
    else await end(round % 3, "SIGTERM").then(() => start(round % 3));
    await working;
  }
});

test("new replicas still have every user's token, and nothing has shown one", async (context) => {
  await roundThatMustWork();
  await Promise.all([0, 1, 2].map((at) => end(at, "SIGKILL").then(() => start(at))));
  api.revokeAccessTokens();
  await roundThatMustWork();
  for (const note of confirmedNotes) assert.equal(api.writes.get(note), 1);

  const journal = join(valkey.folder, "appendonlydir");
  const stored = readdirSync(journal).map((name) => readFileSync(join(journal, name), "latin1"));
  const shown = [...stored, ...said, ...everStarted.map((replica) => replica.log())].join("\n");
  const secrets = new Set(api.secrets);
  const leaked = [...shown.matchAll(/\w{8}(-\w{4}){3}-\w{12}/g)].filter(([found]) => secrets.has(found));
  assert.equal(leaked.length, 0);
  assert.doesNotMatch(stored.join(), /user-\d+-name/);
  context.diagnostic(`${said.length} calls, ${api.refreshes} refreshes and ${api.writes.size} writes`);
});
