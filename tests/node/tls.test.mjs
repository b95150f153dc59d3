// `verifySsl` in catalogs, over real TLS. tests/faults has it for token hosts and redirects.
import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { Catalog, load } from "../../npm/dist/node.js";
import { readJson, serving } from "./support.mjs";

const SPEC = readJson("tests/faults/spec.json");
const NUMBER = readJson("tests/faults/scenarios.json").findIndex(
  ({ name }) => name === "a CA file is trusted",
);
const server = await serving("tests/faults/server.py");
const { base_url: baseUrl, verify_ssl: caFile } = (await (await fetch(`${server}/open/${NUMBER}`)).json())
  .options;
const folder = mkdtempSync(join(tmpdir(), "toolspan-"));
after(() => rmSync(folder, { recursive: true }));

async function open(t, path, options) {
  const catalog = await Catalog.open(path && join(folder, path), options);
  t.after(() => catalog.close());
  return catalog;
}

test("a provider has its own CA file wherever the project moves", async (t) => {
  mkdirSync(join(folder, "project/my certs"), { recursive: true });
  const verifySsl = join(folder, "project/my certs/ca.pem");
  copyFileSync(caFile, verifySsl);
  const catalog = await open(t, "project/toolspan.json");
  await catalog.addProvider("shop", SPEC, { baseUrl, prefix: "shop", verifySsl });
  await catalog.addProvider("other", SPEC, { baseUrl, prefix: "other" });
  renameSync(join(folder, "project"), join(folder, "moved"));
  const { providers } = JSON.parse(readFileSync(join(folder, "moved/toolspan.json")));
  assert.equal(providers.shop.settings.verify_ssl, "my%20certs/ca.pem");

  const moved = await open(t, "moved/toolspan.json");
  assert.ok((await moved.execute("shop_list")).ok);
  assert.match((await moved.execute("other_list")).text, /certificate was refused/);
  rmSync(join(folder, "moved/my certs/ca.pem"));
  assert.match((await (await open(t, "moved/toolspan.json")).execute("shop_list")).text, /no CA file/);
});

test("a catalog's own setting serves its imports and calls", async (t) => {
  for (const verifySsl of [false, caFile]) {
    const catalog = await open(t, undefined, { verifySsl });
    await catalog.addProvider("shop", SPEC, { baseUrl });
    assert.ok((await catalog.execute("list")).ok);
    // The server's one answer arrives, and is no spec.
    await assert.rejects(catalog.review("shop", baseUrl), { kind: "not_openapi" });
    await assert.rejects(load(baseUrl, { verifySsl }), { kind: "not_openapi" });
  }
});

test("what cannot be kept is refused", async (t) => {
  const catalog = await open(t);
  await assert.rejects(catalog.addProvider("shop", null, { baseUrl, verifySsl: false }), /is not kept/);
  await assert.rejects(
    catalog.addProvider("shop", null, { baseUrl, verifySsl: "nowhere.pem" }),
    /no CA file/,
  );
});
