// Tools that require a scope or a claim. The rule itself is tested in the core.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Catalog, load } from "../../npm/dist/node.js";
import { adapters } from "./framework-runs.mjs";
import { SPEC } from "./loopback.mjs";

const options = { baseUrl: "https://api.test", fetch: async () => new Response(null, { status: 204 }) };
const context = { claims: { scope: "write", org_id: 7 } };
const needs = { requireScopes: ["write"], requireClaims: { org_id: 7 } };
const [open, closed] = [...(await load(SPEC))].map((tool) => tool.name);
const tools = await load(SPEC, { ...options, tools: { [closed]: needs } });
const shown = (toolset) => toolset.definitions("mcp").map(({ name }) => name);

test("a tool is seen and called only with its scopes and claims", async () => {
  assert.deepEqual([shown(tools), shown(tools.forContext(context))], [[open], [open, closed]]);
  assert.equal((await tools.call(closed, {}, { approved: true })).outcome, "forbidden");
  assert.equal((await tools.call(closed, {}, { approved: true, context })).outcome, "ok");
});

test("a claim's value that is undefined is a mistake, and opens nothing", async () => {
  await assert.rejects(load(SPEC, { requireClaims: { org_id: undefined } }), { kind: "invalid_option" });
});

test("an agent keeps a claim's name as it is written", async () => {
  const catalog = await Catalog.open();
  await catalog.addProvider("notes", SPEC);
  await catalog.setAgent("desk", { tools: { [closed]: needs }, ...needs });
  const [{ requireClaims, tools: held }] = catalog.agents();
  assert.deepEqual([requireClaims, held[0].binding.requireClaims], [{ org_id: 7 }, { org_id: 7 }]);
  assert.deepEqual(shown(catalog.toolset("desk").forContext(context)), [closed]);
});

for (const [name, { toTools }] of Object.entries(adapters)) {
  test(`the adapter for ${name} offers only what is known to be open`, () => {
    const count = (toolset, given) => Object.keys(toTools(toolset, { context: given })).length;
    const perRun = () => context;
    const counts = [
      count(tools),
      count(tools, perRun),
      count(tools, context),
      count(tools.forContext(context), perRun),
    ];
    assert.deepEqual(counts, [1, 1, 2, 2]);
  });
}
