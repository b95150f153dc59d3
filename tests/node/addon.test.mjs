// What only the native addon has to get right. The other suites run on it, and again on the wasm.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { taking } from "./deep.mjs";
import { inRepository } from "./support.mjs";

delete process.env.TOOLSPAN_WASM;

const HEAD = `const { load, parse } = require(${JSON.stringify(inRepository("npm/dist/node.cjs"))});
  const spec = ${JSON.stringify(taking({ type: "array" }))};`;

/** What `program` gives, in a new process. */
function inProcess(program, { flags = [], env = {} } = {}) {
  const script = `${HEAD} (${program})().then((given) => console.log(JSON.stringify(given)))`;
  const options = { env: { ...process.env, ...env }, timeout: 120_000 };
  return JSON.parse(execFileSync(process.execPath, [...flags, "-e", script], options));
}

async function whichCore() {
  const tools = await load(spec);
  const isOpen = process.report.getReport().sharedObjects.some((path) => path.endsWith(".node"));
  return `${tools.size} tool, on the ${isOpen ? "addon" : "wasm"}`;
}

test("it is used unless TOOLSPAN_WASM is set, or Node refuses it", () => {
  assert.equal(inProcess(whichCore), "1 tool, on the addon");
  assert.equal(inProcess(whichCore, { env: { TOOLSPAN_WASM: "0" } }), "1 tool, on the addon");
  assert.equal(inProcess(whichCore, { env: { TOOLSPAN_WASM: "1" } }), "1 tool, on the wasm");
  assert.equal(inProcess(whichCore, { flags: ["--no-addons"] }), "1 tool, on the wasm");
});

test("workers use it side by side, and may be stopped while they hold toolsets", async () => {
  const program = async () => {
    const { parentPort, workerData: prefix } = require("node:worker_threads");
    const tools = await load(spec, { prefix, fetch: async () => new Response(prefix) });
    parentPort.postMessage((await tools.call(`${prefix}_run`, {}, { approved: true })).text);
    for (;;) await load(spec);
  };
  for (let round = 0; round < 3; round += 1) {
    const prefixes = ["a", "b", "c"];
    const workers = prefixes.map(
      (workerData) => new Worker(`${HEAD} (${program})()`, { eval: true, workerData }),
    );
    const answers = await Promise.all(workers.map((worker) => once(worker, "message")));
    await Promise.all(workers.map((worker) => worker.terminate()));
    assert.deepEqual(answers.flat(), prefixes);
  }
});

test("the deepest input that the limits allow fits a worker with a small stack", async () => {
  const script = `import(${JSON.stringify(import.meta.resolve("./deep.mjs"))}).then((deep) => deep.runDeepestInput())`;
  const worker = new Worker(script, { eval: true, resourceLimits: { stackSizeMb: 0.4 } });
  assert.deepEqual(await once(worker, "exit"), [0]);
});

for (const [how, FREE] of Object.entries({ "that frees": "1", "that leaves it to the collector": "" })) {
  test(`a loop of loads ${how} stays flat`, () => {
    const program = async () => {
      const text = Buffer.from(JSON.stringify({ ...spec, padding: "x".repeat(4e6) }));
      const before = process.memoryUsage.rss();
      let most = 0;
      // It never reaches the event loop, where Node runs finalizers.
      for (let round = 0; round < 150; round += 1) {
        const tools = await parse(text);
        if (process.env.FREE) tools.free();
        most = Math.max(most, process.memoryUsage.rss() - before);
      }
      return most / 1e6;
    };
    const megabytes = inProcess(program, { env: { FREE } });
    assert.ok(megabytes < (FREE ? 50 : 300), `600 MB of specs took ${megabytes} MB`);
  });
}
