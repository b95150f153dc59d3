// `toolspan/core`, beside `toolspan` in one process. The shared cases run on it too.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { importInProject, requireInProject } from "./project.mjs";
import { inRepository, readJson } from "./support.mjs";

const [core, whole] = [await importInProject("toolspan/core"), await importInProject("toolspan")];
const { spec } = readJson("tests/adapters.json");
const NAMES_THE_ENTRY = /`toolspan` and toolspan\.wasm/;

test("it exports all but the catalog and `check`, by import and by require", () => {
  const missing = Object.keys(whole).filter((name) => !(name in core));
  assert.deepEqual(missing, ["Catalog", "check"]);
  assert.equal(requireInProject("toolspan/core").ToolspanError, core.ToolspanError);
});

test("given what it leaves out, it says which entry to use", async () => {
  const catalog = await whole.Catalog.open();
  await catalog.addProvider("notes", spec);
  await catalog.setAgent("reader", { tools: { "find-notes": {} } });
  const manifests = readFileSync(inRepository("deploy/server/agent.yaml"));
  for (const attempt of [
    () => core.parse(catalog.export("reader")),
    () => core.parse(manifests),
    () => core.load(inRepository("deploy/server")),
    async () => (await core.load(spec)).check(),
  ]) {
    await assert.rejects(attempt, { name: "ToolspanError", message: NAMES_THE_ENTRY });
  }
});

test("toolsets of the two entries do not combine", async () => {
  const toolsets = [await core.load(spec), await whole.load(spec, { prefix: "other" })];
  assert.throws(() => whole.combine(...toolsets), { kind: "misuse", message: /toolspan\/core/ });
});

test("an adapter takes its toolsets", async () => {
  const { toTools } = await importInProject("toolspan/mcp");
  const toolset = await core.load(spec, { fetch: async () => new Response("found") });
  const { handler } = toTools(toolset).find(({ name }) => name === "find-notes");
  assert.deepEqual((await handler({}, { mcpReq: {} })).content, [{ type: "text", text: "found" }]);
});

test("toolspan/slim starts from core.wasm", async () => {
  const slim = await importInProject("toolspan/slim");
  await slim.init(readFileSync(requireInProject.resolve("toolspan/core.wasm")));
  assert.deepEqual((await slim.load(spec)).definitions("mcp"), (await whole.load(spec)).definitions("mcp"));
  await assert.rejects(slim.Catalog.open(), { kind: "misuse", message: NAMES_THE_ENTRY });
  await assert.rejects(slim.check(spec), { kind: "misuse", message: NAMES_THE_ENTRY });
});
