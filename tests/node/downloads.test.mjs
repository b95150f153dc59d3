// The option `files`, with real connections and a real folder: the shared table, then what only JavaScript has.
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { load } from "../../npm/dist/node.js";
import { readJson, serving } from "./support.mjs";

const spec = `${await serving("tests/faults/downloads.py")}/spec.json`;
const PATTERN = Uint8Array.from({ length: 251 }, (_, at) => at);
const MIB = 1 << 20;

function folderFor(t) {
  const parent = mkdtempSync(join(tmpdir(), "toolspan-"));
  t.after(() => rmSync(parent, { recursive: true }));
  return join(parent, "files");
}

const filesIn = (folder) => (existsSync(folder) ? readdirSync(folder).sort() : []);

function content(size, type = "") {
  if (!type.startsWith("text/")) return Buffer.alloc(size, PATTERN);
  const line = (_, number) => `line ${String(number).padStart(10, "0")}\n`;
  return Buffer.from(Array.from({ length: size / 16 }, line).join(""));
}

for (const { name, tool = "get", arguments: given, file, ...wanted } of readJson(
  "tests/faults/downloads.json",
)) {
  test(name, async (t) => {
    const files = folderFor(t);
    const { require_approval: requireApproval, ...options } = wanted.options ?? {};
    const result = await (await load(spec, { ...options, requireApproval, files })).call(tool, given);
    assert.deepEqual([result.outcome, result.file], [wanted.outcome, file && `file:${file}`], result.text);
    assert.ok(result.text.includes(wanted.says ?? ""), result.text);
    assert.deepEqual(filesIn(files), file ? [file] : []);
    if (file)
      assert.ok(
        readFileSync(join(files, file)).equals(content(wanted.size ?? given.size ?? 1000, given.type)),
      );
  });
}

test("calls that race get a name each, in a folder that is given by its URL", async (t) => {
  const folder = folderFor(t);
  const tools = await load(spec, { files: pathToFileURL(folder) });
  const sizes = Array.from({ length: 20 }, (_, at) => 100 + at);
  const results = await Promise.all(sizes.map((size) => tools.call("get", { name: "a.zip", size })));
  const saved = results.map(({ file }) => readFileSync(join(folder, file.slice("file:".length))).length);
  assert.deepEqual(saved, sizes);
  assert.equal(filesIn(folder).length, sizes.length);
});

for (const [whose, fetch] of [
  ["the built-in", undefined],
  ["your own", async (url, init) => (await Promise.all([globalThis.fetch(url, init), sleep(20)]))[0]],
]) {
  test(`of compressed answers that race through ${whose} fetch, just the cut ones fail`, async (t) => {
    const tools = await load(spec, { files: folderFor(t), retries: 0, fetch });
    const lacking = Array.from({ length: 20 }, (_, at) => (at % 2) * 100);
    const given = { name: "a.zip", size: 100_000, encoding: "gzip" };
    const results = await Promise.all(lacking.map((lacks) => tools.call("get", { ...given, lacks })));
    assert.deepEqual(
      results.map(({ ok }) => ok),
      lacking.map((lacks) => lacks === 0),
    );
  });
}

test("a cancelled download leaves nothing", async (t) => {
  const [files, controller] = [folderFor(t), new AbortController()];
  const tools = await load(spec, { files });
  const call = tools.call("get", { name: "a.zip", size: 500 * MIB, pause: 2 }, { signal: controller.signal });
  while (filesIn(files).length === 0) assert.equal(await Promise.race([call, sleep(10)]), undefined);
  controller.abort();
  await assert.rejects(call, { name: "AbortError" });
  assert.deepEqual(filesIn(files), []);
});

test("a folder that cannot be written to is named as the cause, without its path", async (t) => {
  const file = folderFor(t);
  writeFileSync(file, "a file");
  const tools = await load(spec, { files: join(file, "inside") });
  for (const size of [1000, 33 * MIB]) {
    const { outcome, text } = await tools.call("get", { name: "a.zip", size });
    assert.equal(outcome, "transport_error");
    assert.ok(text.includes("not a directory") && !text.includes(file), text);
  }
});

test("the option is refused where there are no files", async () => {
  const inBrowser = await import("../../npm/dist/inline.js");
  await assert.rejects(inBrowser.load(spec, { files: "files" }), /`files` needs a file system/);
});
