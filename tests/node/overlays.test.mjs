// Overlays in each place that takes a spec. What an action does is tested in the core.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Catalog, check, fromEnv, load, parse } from "../../npm/dist/node.js";
import { api, SPEC } from "./loopback.mjs";

const renaming = (from, to) => ({
  overlay: "1.1.0",
  actions: [{ target: `$.paths.*[?@.operationId == '${from}']`, update: { operationId: to } }],
});
const names = (tools) => [...tools].map((tool) => tool.name);

/** Gives a function that writes a document, and gives its path from the current folder. */
function folder(t) {
  const path = mkdtempSync(join(tmpdir(), "overlays-"));
  t.after(() => rmSync(path, { recursive: true }));
  return (name, document) => {
    if (document) writeFileSync(join(path, name), JSON.stringify(document, null, 2));
    return relative(".", join(path, name));
  };
}

test("each is a path, a URL or a document", async (t) => {
  const write = folder(t);
  const { url } = await api(t, () => [200, renaming("b", "c")]);
  const [spec, first] = [write("spec.json", SPEC), write("first.json", renaming("me", "a"))];
  const overlays = [first, pathToFileURL(write("second.json", renaming("a", "b"))), url, renaming("c", "d")];
  for (const tools of [
    await load(spec, { overlays }),
    await parse(JSON.stringify(SPEC), { overlays }),
    await fromEnv({ OPENAPI_URL: spec }, { overlays }),
  ]) {
    assert.deepEqual(names(tools), ["d", "add"]);
  }
  const idle = (await check(spec, { overlays: [first, first] })).find(
    ({ code }) => code === "unmatched_action",
  );
  assert.deepEqual([relative(".", idle.file), idle.line], [first, 5]);
});

test("a catalog keeps a path from its own file, and a document with its keys as they are", async (t) => {
  const write = folder(t);
  const own = {
    overlay: "1.0.0",
    actions: [{ target: "$.info", update: { "x-my_key": [], baseUrl: null } }],
  };
  const catalog = await Catalog.open(write("toolspan.json"));
  const overlays = [write("fix.json", renaming("me", "a")), own];
  await catalog.addProvider("notes", write("spec.json", SPEC), { overlays });
  const saved = JSON.parse(readFileSync(write("toolspan.json"), "utf8"));
  assert.deepEqual(saved.providers.notes.settings.overlays, ["fix.json", own]);
  assert.deepEqual(catalog.providers()[0].settings.overlays, ["fix.json", own]);

  write("fix.json", renaming("me", "b"));
  await catalog.apply(await catalog.review("notes"), { acceptAll: true });
  assert.deepEqual(names(catalog.toolset()), ["b", "add"]);
  write("fix.json", renaming("gone", "b"));
  assert.match((await catalog.review("notes")).notes[0], /matches nothing \(.*fix\.json, line 5/);
});
