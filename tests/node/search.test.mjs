// Search and on-demand tools. Ranking is tested in the core.
import assert from "node:assert/strict";
import { test } from "node:test";
import { combine, load } from "../../npm/dist/node.js";

const spec = {
  openapi: "3.1.0",
  servers: [{ url: "https://api.test" }],
  paths: { "/orders": { get: { operationId: "listOrders" }, post: { operationId: "createOrder" } } },
};
const names = (tools) => [...tools].map((tool) => tool.name);

test("search gives tools, best first", async () => {
  const tools = await load(spec);
  assert.deepEqual(names(tools.search("place an order")), ["createOrder", "listOrders"]);
  assert.deepEqual(names(tools.search("which purchases are there?", { limit: 1 })), ["listOrders"]);
  assert.throws(() => tools.search("orders", { limt: 1 }), { kind: "invalid_option" });
});

test("on-demand tools find, describe and call, each API with its own fetch", async () => {
  const api = (prefix) =>
    load(spec, {
      prefix,
      fetch: async (_, { headers }) => Response.json([prefix, new Headers(headers).get("authorization")]),
    });
  const all = combine(await api("a"), await api("b"));
  const tools = all.onDemand();
  all.free();
  assert.deepEqual(names(tools), ["search_tools", "describe_tool", "call_tool"]);
  assert.equal(tools.definitions("anthropic").length, 3);
  assert.match((await tools.call("search_tools", { query: "add an order" })).data[0].name, /createOrder/);
  assert.equal((await tools.call("describe_tool", { name: "b_createOrder" })).data.method, "POST");

  const order = { name: "b_createOrder" };
  assert.equal(tools.request("call_tool", order).url, "https://api.test/orders");
  assert.equal((await tools.call("call_tool", order)).outcome, "needs_approval");
  const placed = await tools.call("call_tool", order, {
    approved: true,
    auth: { b: { token: "secret-of-b" } },
  });
  assert.deepEqual(placed.data, ["b", "Bearer ***"]);
});
