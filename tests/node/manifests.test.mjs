// Kubernetes manifests as a source. Their rules are tested in the core.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { load, parse } from "../../npm/dist/node.js";
import { inRepository } from "./support.mjs";

test("a folder gives its Agent's tools, each with its own credential", async () => {
  const fetch = async (url, { headers }) =>
    Response.json([new URL(url).host, new Headers(headers).has("authorization")]);
  const auth = { orders: { token: "for-orders" } };
  const tools = await load(inRepository("deploy/server"), { agent: "support", auth, fetch });
  assert.deepEqual((await tools.call("getOrder", { id: 1 })).data, [
    "orders.shop.svc.cluster.local:8080",
    true,
  ]);
  assert.deepEqual((await tools.call("trackParcel", { code: "a" })).data, ["parcels.example.com", false]);
});

test("a wrong field is named by its path", async () => {
  const text = readFileSync(inRepository("deploy/server/agent.yaml"), "utf8").replace("8080", "0");
  await assert.rejects(parse(text), { kind: "invalid_manifest", message: /`spec.openApi.serviceRef.port`/ });
});
