// The ways to get a toolset, and JavaScript's side of each.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";
import { fromEnv, load, parse, ToolspanError } from "../../npm/dist/node.js";
import { inRepository } from "./support.mjs";

const get = {
  operationId: "run",
  tags: ["t"],
  parameters: [{ name: "user_id", in: "query", schema: { type: "integer" } }],
};
const spec = { openapi: "3.1.0", servers: [{ url: "https://api.test" }], paths: { "/a": { get } } };
const text = JSON.stringify(spec);
const folder = mkdtempSync(join(tmpdir(), "toolspan-"));
after(() => rmSync(folder, { recursive: true }));

test("every source gives the same tools", async () => {
  const file = join(folder, "my spec#1%é.yaml");
  writeFileSync(file, `\ufeff${text}`, "utf16le");
  writeFileSync(
    join(folder, "root.yaml"),
    "openapi: 3.1.0\npaths: {/a: {$ref: 'my%20spec%231%25é.yaml#/paths/~1a'}}",
  );
  const loaded = [file, pathToFileURL(file), pathToFileURL(file).href, spec, join(folder, "root.yaml")].map(
    (source) => load(source),
  );
  const parsed = [Buffer.from(text), new TextEncoder().encode(text).buffer].map((bytes) => parse(bytes));
  for (const tools of await Promise.all([...loaded, ...parsed])) {
    assert.deepEqual(tools.definitions("mcp"), (await parse(text)).definitions("mcp"));
  }
});

test("an option is laid over the environment, unless it is null or undefined", async () => {
  const file = join(folder, "two.json");
  writeFileSync(file, JSON.stringify({ ...spec, paths: { "/a": { get, post: { operationId: "add" } } } }));
  const variables = { OPENAPI_URL: file, OPENAPI_METHODS: "GET" };
  for (const [methods, name] of [
    [undefined, "run"],
    [null, "run"],
    [["POST"], "add"],
  ]) {
    const tools = await fromEnv(variables, { methods });
    assert.deepEqual(
      Array.from(tools, (tool) => tool.name),
      [name],
    );
  }
});

test("a toolset is a collection of tools", async () => {
  const tools = await load(spec);
  const tool = tools.get("run");
  assert.deepEqual([tools.size, tools.has("run"), tools.get("walk")], [1, true, undefined]);
  assert.deepEqual([tool.method, tool.path, tool.tags, tool.requiresApproval], ["GET", "/a", ["t"], false]);
  assert.deepEqual(tool.arguments, [{ name: "user_id", location: "query", key: "user_id", required: false }]);
});

test("an undefined pin still hides its argument, and NaN is not taken for left out", async () => {
  assert.deepEqual((await load(spec, { pins: { user_id: undefined } })).get("run").arguments, []);
  const tools = await load(spec);
  assert.throws(() => tools.request("run", { user_id: Number.NaN }), /must be integer/);
});

test("printing a request masks it", async () => {
  const request = (
    await load(spec, { auth: [{ token: "tok-12345" }, { type: "api_key_query", value: "key-12345" }] })
  ).request("run");
  assert.deepEqual(
    [request.headers.authorization, request.url],
    ["Bearer tok-12345", "https://api.test/a?key=key-12345"],
  );
  assert.doesNotMatch(`${request} ${inspect({ request })} ${JSON.stringify(request)}`, /12345/);
});

for (const [attempt, kind, message] of [
  [() => load("nowhere.yaml"), "unreadable", /nowhere.yaml: .*no such file/],
  [() => load(text), "unreadable", /use `parse`/],
  [() => parse(spec), "misuse", /use `load`/],
  [() => parse("<html>"), "not_openapi", /HTML/],
  [() => parse("a: 1\nb: ["), "syntax", /line 2, column 4/],
  [() => load(spec, { base_url: "https://a.test" }), "invalid_option", /did you mean `baseUrl`/],
  [() => load(spec, { names: "s/(/x/" }), "invalid_option", /not a valid regex/],
  [async () => (await load({ ...spec, servers: [] })).request("run"), "no_server", /Set `baseUrl`/],
  [
    async () => (await load(spec)).definitions("openai", { strct: true }),
    "invalid_option",
    /did you mean `strict`/,
  ],
  [() => load(spec, { aprover() {} }), "invalid_option", /did you mean `approver`/],
  [() => load(spec, { baseUrl() {} }), "invalid_option", /`baseUrl` cannot be a function/],
  [() => fromEnv({}), "invalid_option", /OPENAPI_URL/],
]) {
  test(`bad input is one clear error: ${message}`, () =>
    assert.rejects(attempt, { name: "ToolspanError", kind, message }));
}

test("import and require share one error class", () => {
  assert.equal(createRequire(import.meta.url)("../../npm/dist/node.cjs").ToolspanError, ToolspanError);
});

test("the slim entry starts from the wasm that it is given", async () => {
  const slim = await import("../../npm/dist/slim.js");
  await assert.rejects(slim.parse(text), /call `init`/);
  await slim.init(readFileSync(inRepository("npm/dist/toolspan.wasm")));
  assert.equal((await slim.parse(text)).size, 1);
});

test("web containers are read or refused, never dropped", async () => {
  const tools = await parse(text, { headers: new Headers({ "x-tenant": "b" }) });
  assert.equal(new Headers(tools.request("run").headers).get("x-tenant"), "b");
  assert.throws(() => tools.request("run", new URLSearchParams("user_id=1")), /URLSearchParams/);
});
