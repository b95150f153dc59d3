// Limits and memory inside the wasm, and what happens when it runs out.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { parse } from "../../npm/dist/node.js";
import { runDeepestInput, taking } from "./deep.mjs";
import { inRepository } from "./support.mjs";

/** What `program` prints in a process whose wasm may have 64 MiB. */
function underCap(program) {
  const head = `const { combine, load, parse } = require(${JSON.stringify(inRepository("npm/dist/node.cjs"))});
    const spec = ${JSON.stringify(taking({ type: "array" }))};`;
  const script = `${head} (async () => console.log(JSON.stringify(await (${program})())))()`;
  const options = { env: { ...process.env, TOOLSPAN_WASM: "1" }, timeout: 60_000 };
  return JSON.parse(execFileSync(process.execPath, ["--wasm-max-mem-pages=1024", "-e", script], options));
}

test("input past a limit is refused under a cap on memory", () => {
  const kinds = underCap(async () => {
    const laughs = Array.from({ length: 60 }, (_, at) => `l${at + 1}: &l${at + 1} [*l${at}, *l${at}]`);
    const texts = [
      `{"a": ${"[".repeat(1e6)}`,
      `a: ${"[".repeat(1e6)}`,
      `${"- ".repeat(1e6)}1`,
      ["l0: &l0 [1]", ...laughs].join("\n"),
    ];
    return Promise.all(texts.map((text) => parse(text).catch((error) => error.kind)));
  });
  assert.deepEqual(kinds, Array(4).fill("limit_exceeded"));
});

test("the deepest input that the limits allow fits the stack", runDeepestInput);

test("after a trap, toolsets work again, and a call in flight fails without being repeated", () => {
  const seen = underCap(async () => {
    const answers = [];
    const fetch = () => new Promise((resolve) => answers.push(resolve));
    const [loaded, parsed] = [await load(spec, { prefix: "a", fetch }), await parse(JSON.stringify(spec))];
    const view = combine(loaded, parsed).select({ methods: ["post"] });
    const inFlight = view.call("a_run", {}, { approved: true }).catch((error) => error.kind);
    const trap = await parse(`{"openapi": "3.1.0", "paths": [${"0,".repeat(1e7)}0]}`).catch(
      (error) => error.kind,
    );
    answers[0](new Response("{}"));
    return [
      trap,
      await inFlight,
      answers.length,
      view.definitions("mcp").length,
      loaded.request("a_run").url,
    ];
  });
  assert.deepEqual(seen, ["internal", "internal", 1, 2, "https://api.test/a"]);
});

test("loading and freeing over and over levels off", () => {
  const outcomes = underCap(async () => {
    const text = JSON.stringify({ ...spec, padding: "x".repeat(4e6) });
    const seen = new Set();
    for (let round = 0; round < 100; round += 1) {
      const tools = await parse(text);
      seen.add((await tools.call("run", { body: [] })).outcome);
      tools.free();
    }
    return [...seen];
  });
  assert.deepEqual(outcomes, ["needs_approval"]);
});

test("a freed toolset says so, and its views go on working", async () => {
  const tools = await parse(JSON.stringify(taking({})));
  const view = tools.select({});
  tools.free();
  tools.free();
  assert.throws(() => tools.definitions("mcp"), { kind: "misuse", message: /freed/ });
  assert.equal(view.definitions("mcp").length, 1);
});

for (const [entry, wasm] of [
  ["inline.js", "toolspan.wasm"],
  ["core-inline.js", "core.wasm"],
]) {
  test(`the text in ${entry} is ${wasm}, byte for byte`, async (t) => {
    const instantiate = t.mock.method(WebAssembly, "instantiate");
    await (await import(`../../npm/dist/${entry}`)).load(taking({}));
    const given = instantiate.mock.calls.map((call) => call.arguments[0]).filter(ArrayBuffer.isView);
    const file = readFileSync(inRepository(`npm/dist/${wasm}`));
    assert.ok(given.some((bytes) => file.equals(bytes)));
  });
}
