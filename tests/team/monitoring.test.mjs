// The probes, and what Prometheus is told.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startIssuer } from "./issuer.mjs";
import { AUDIENCE, post, saved, serve, startEcho } from "./support.mjs";
import { startValkey } from "./valkey.mjs";

const api = await startEcho();
const operations = Array.from({ length: 205 }, (_, n) => [`/${n}`, { get: { operationId: `read${n}` } }]);
const paths = { ...Object.fromEntries(operations), "/notes": { post: { operationId: "write" } } };
const spec = saved("many.json", { openapi: "3.1.0", servers: [{ url: api.url }], paths });
const SECRETS = { KEY: "k".repeat(32), MCP: "mcp-token", METRICS: "metrics-token" };

async function get(server, path, token) {
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const response = await fetch(new URL(path, server.url), { headers });
  return { status: response.status, text: await response.text() };
}

test("metrics count calls under a bounded set of labels", async () => {
  const server = await serve([spec]);
  const names = ["read0", "made-up", "write", ...operations.map(([, { get }]) => get.operationId)];
  for (const name of names) await post(server.url, undefined, "tools/call", { name });
  await post(server.url, undefined, "tools/list", {}, { origin: "https://other.example" });

  const { text } = await get(server, "/metrics");
  for (const line of [
    'toolspan_calls_total{tool="read0",outcome="ok"} 2',
    'toolspan_calls_total{tool="write",outcome="needs_approval"} 1',
    'toolspan_calls_total{tool="(unknown)",outcome="unknown_tool"} 1',
    'toolspan_calls_total{tool="(other)",outcome="ok"} 6',
    'toolspan_call_duration_seconds_count{tool="read0"} 2',
    'toolspan_requests_refused_total{status="403"} 1',
    "toolspan_tools 206",
    "# EOF",
  ]) {
    assert.ok(text.split("\n").includes(line), line);
  }
  assert.doesNotMatch(text, /made-up|read204/);
});

test("anyone may probe, and metrics need the server's token or their own", async () => {
  const shared = await serve([spec, "--mcp-token", "env:MCP", "--mcp-hosts", "tools.example"], SECRETS);
  const own = await serve([spec, "--mcp-token", "env:MCP", "--metrics-token", "env:METRICS"], SECRETS);
  const statuses = (server, path) =>
    Promise.all(
      [undefined, SECRETS.MCP, SECRETS.METRICS].map(async (key) => (await get(server, path, key)).status),
    );
  assert.deepEqual(await statuses(shared, "/healthz"), [200, 200, 200]);
  assert.deepEqual(await statuses(shared, "/readyz"), [200, 200, 200]);
  assert.deepEqual(await statuses(shared, "/metrics"), [401, 200, 401]);
  assert.deepEqual(await statuses(own, "/metrics"), [401, 401, 200]);
  assert.equal((await post(own.url, SECRETS.METRICS)).status, 401);
});

test("a replica is ready once it has the issuer's keys, and a user cannot read its metrics", async (context) => {
  const issuer = await startIssuer();
  context.after(() => issuer.stop());
  const token = await issuer.token("ann");
  await issuer.stop();
  const server = await serve([spec, "--issuer", issuer.url, "--audience", AUDIENCE]);
  assert.equal((await get(server, "/healthz")).status, 200);
  assert.equal((await get(server, "/readyz")).status, 503);
  await issuer.start();
  while ((await get(server, "/readyz")).status !== 200) await sleep(100);
  assert.equal((await get(server, "/metrics", token)).status, 403);
});

test("a replica whose store is down says so, and stays ready", async () => {
  const valkey = await startValkey();
  const server = await serve([spec, "--store", valkey.url, "--sealing-key", "env:KEY"], SECRETS);
  assert.match((await get(server, "/metrics")).text, /^toolspan_store_up 1$/m);
  await valkey.kill();
  await post(server.url, undefined, "tools/call", { name: "write" });
  assert.deepEqual(await get(server, "/readyz"), {
    status: 200,
    text: "ready, but the store cannot be reached\n",
  });
  const { text } = await get(server, "/metrics");
  assert.match(text, /^toolspan_store_up 0$/m);
  assert.match(text, /^toolspan_store_failures_total [1-9]/m);
});
