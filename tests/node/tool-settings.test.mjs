// One tool's settings and an agent's pins, as JavaScript spells them. Their rules are tested in the core.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Catalog, load } from "../../npm/dist/node.js";
import { api } from "./loopback.mjs";

const schema = { type: "object", properties: { owner_id: { type: "string" }, content: { type: "string" } } };
const SPEC = {
  openapi: "3.1.0",
  info: { title: "Notes", version: "1" },
  paths: {
    "/save": { post: { operationId: "save", requestBody: { content: { "application/json": { schema } } } } },
  },
};
const SETTINGS = {
  effect: "read",
  mediaType: "application/merge-patch+json",
  headers: { x_team: "{{user}}" },
  validate: false,
};

async function assertSent(tools, seen) {
  const result = await tools.call("save", { content: { cells: [] }, more: 1 }, { context: { user: "ann" } });
  assert.equal(result.outcome, "ok");
  const { body, headers } = seen.at(-1);
  assert.deepEqual(JSON.parse(body), { content: { cells: [] }, more: 1, owner_id: "ann" });
  assert.deepEqual([headers["content-type"], headers.x_team], [SETTINGS.mediaType, "ann"]);
}

test("load takes the settings", async (t) => {
  const { url, seen } = await api(t, () => [200, {}]);
  await assertSent(
    await load(SPEC, { baseUrl: url, fromContext: { owner_id: "user" }, tools: { save: SETTINGS } }),
    seen,
  );
});

test("a catalog keeps them, and an agent's pins, through edits that do not name them", async (t) => {
  const { url, seen } = await api(t, () => [200, {}]);
  const catalog = await Catalog.open();
  await catalog.addProvider("notes", SPEC, { baseUrl: url });
  await catalog.setAgent("desk", { fromContext: { owner_id: "user" } });
  await catalog.bind("desk", "save", SETTINGS);

  // These are the Studio's ways to edit a binding and an agent.
  await catalog.bind("desk", "save", { loopResponses: true });
  await catalog.setAgent("desk", { instructions: "Save it." });
  const [{ tools: held, fromContext }] = catalog.agents();
  await catalog.setAgent("desk", { tools: Object.fromEntries(held.map(({ id, binding }) => [id, binding])) });

  assert.deepEqual(fromContext, { owner_id: "user" });
  await assertSent(catalog.toolset("desk"), seen);
  await catalog.setAgent("desk", { unpin: ["owner_id"] });
  assert.ok(
    catalog
      .toolset("desk")
      .get("save")
      .arguments.some(({ name }) => name === "owner_id"),
  );
});
