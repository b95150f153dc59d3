// `check`, as a function and a method. The rules themselves are tested in the core.
import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { test } from "node:test";
import { check, load } from "../../npm/dist/node.js";

const spec = (rest) => ({ openapi: "3.1.0", info: { title: "Pets", version: "1" }, ...rest });

test("a finding names the file that has the flaw", async (t) => {
  const folder = await mkdtemp(join(tmpdir(), "toolspan-"));
  t.after(() => rm(folder, { recursive: true }));
  await writeFile(
    join(folder, "api.json"),
    JSON.stringify(spec({ paths: { "/pets": { $ref: "pets.yaml" } } })),
  );
  await writeFile(join(folder, "pets.yaml"), "get:\n  deprecated: 'true'\n");
  const [{ code, severity, file, line, column, pointer }] = await check(join(folder, "api.json"));
  assert.deepEqual(
    [code, severity, basename(file), line, column, pointer],
    ["wrong_type", "error", "pets.yaml", 2, 3, "/get/deprecated"],
  );
});

test("advice knows the options, and spells them as JavaScript does", async () => {
  const document = spec({ paths: { "/pets": { post: { operationId: "addPet", summary: "Add a pet" } } } });
  const findings = await check(document, { requireApproval: "none" });
  assert.match(findings.find(({ code }) => code === "unapproved_write").fix, /`requireApproval`/);
  assert.deepEqual(
    findings.map(({ tool }) => tool),
    ["addPet"],
  );
  assert.deepEqual((await load(document, { requireApproval: "none" })).check(), findings);
});

test("a document that does not load is a finding, but a bad option rejects", async () => {
  assert.equal((await check({ name: "web" }))[0].code, "not_openapi");
  await assert.rejects(check(spec({ paths: {} }), { tag: [] }), { kind: "invalid_option" });
});

test("the deepest schema that loads fits the wasm's stack", async () => {
  const deep = Array.from({ length: 199 }).reduce((inner) => ({ not: inner }), 1);
  const [{ pointer }] = await check(spec({ components: { schemas: { deep } } }));
  assert.equal(pointer, `/components/schemas/deep${"/not".repeat(199)}`);
});
