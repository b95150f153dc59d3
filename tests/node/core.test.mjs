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
    () => core.load(spec, { overlays: [{ overlay: "1.0.0", actions: [] }] }),
    () => core.load(spec, { tools: { "find-notes": { requireScopes: ["read"] } } }),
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

const SINGLE_BYTE = [
  ...["ibm866", "koi8-r", "koi8-u", "macintosh", "x-mac-cyrillic", "x-user-defined", "windows-874"],
  ...[1, 2, 3, 4, 5, 6, 7, 8, "8-i", 10, 13, 14, 15, 16].map((part) => `iso-8859-${part}`),
  ...[0, 1, 2, 3, 4, 5, 6, 7, 8].map((last) => `windows-125${last}`),
];
const SAMPLES = {
  shift_jis: "日本語のﾃｷｽﾄ、①髙¥",
  "euc-jp": "日本語のﾃｷｽﾄ",
  gbk: "简体中文，镕€",
  gb18030: "简体中文€",
  big5: "繁體中文十",
  "euc-kr": "한국어 漢字",
  "iso-8859-1": "«café» 5 £",
  "windows-1252": "“café” 5 €",
  "koi8-r": "привет",
};

/** What an entry sends for `text`, and reads in `bytes`. */
async function exchange({ load }, charset, text, bytes) {
  const type = `text/plain; charset=${charset}`;
  const post = { operationId: "run", requestBody: { content: { [type]: { schema: { type: "string" } } } } };
  const fetch = async (_, { body }) => new Response(bytes ?? body, { headers: { "content-type": type } });
  const options = { baseUrl: "https://api.test", requireApproval: "none", fetch };
  const tools = await load({ openapi: "3.1.0", paths: { "/": { post } } }, options);
  const { outcome, request, data } = await tools.call("run", { body: text });
  return { outcome, sent: request?.body, read: data };
}

test("it reads and writes legacy charsets as the whole wasm does", async () => {
  const everyByte = new Uint8Array(256).map((_, at) => at);
  const japanese = Buffer.from("\x1b$BF|K\\\x1b(B");
  for (const [outcome, ...given] of [
    ...[...SINGLE_BYTE, "iso-2022-kr", "unheard-of"].map((name) => ["ok", name, "a", everyByte]),
    // UTF-16 is read, but never written.
    ...["utf-16le", "utf-16be"].flatMap((name) => [
      ["ok", name, undefined, everyByte],
      ["invalid_arguments", name, "a"],
    ]),
    ...Object.entries(SAMPLES).map((sample) => ["ok", ...sample]),
    ...Object.keys(SAMPLES)
      .filter((name) => name !== "gb18030")
      .map((name) => ["invalid_arguments", name, "😀"]),
    ["ok", "iso-2022-jp", "a", japanese],
  ]) {
    const expected = await exchange(whole, ...given);
    assert.equal(expected.outcome, outcome, given[0]);
    assert.deepEqual(await exchange(core, ...given), expected, given[0]);
  }
});

test("a character that the runtime lacks is marked as unread, and never read as another", async () => {
  const paths = { "/text": { get: { operationId: "read" } } };
  const document = { openapi: "3.1.0", servers: [{ url: "http://127.0.0.1:1" }], paths };
  for (const [charset, bytes, character] of [
    ["euc-kr", [0x8c, 0x63, 0x21], "똠"],
    ["big5", [0x9d, 0xef, 0x21], "嘅"],
  ]) {
    const headers = { "content-type": `text/plain; charset=${charset}` };
    const fetch = async () => new Response(new Uint8Array(bytes), { headers });
    const read = async ({ load }) => (await (await load(document, { fetch })).call("read")).data;
    assert.equal(await read(whole), `${character}!`);
    assert.match(await read(core), new RegExp(`^[${character}\\ufffd]!$`));
  }
});
