// What a page downloads for each entry, and how long it takes to start. Prints JSON.
import { execSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import { build } from "esbuild";

const root = fileURLToPath(new URL("../..", import.meta.url));
const { chromium } = createRequire(new URL("../node/", import.meta.url))("playwright-core");
const STARTS = 7;

/** At the levels that a server can afford for each response. */
const sizesOf = (bytes) => ({
  plain: bytes.length,
  gzip: gzipSync(bytes).length,
  brotli: brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 5 } }).length,
});

async function bundleOf(entry) {
  const stdin = { contents: `export { load } from "${entry}";`, resolveDir: root };
  const { outputFiles } = await build({ stdin, bundle: true, minify: true, format: "esm", write: false });
  return outputFiles[0].contents;
}

/** From the import to a first toolset, in a new browser each time, so that nothing is cached. */
async function startTime(bundle) {
  const server = createServer((request, response) => {
    if (request.url === "/") response.writeHead(200, { "content-type": "text/html" }).end();
    else response.writeHead(200, { "content-type": "text/javascript" }).end(bundle);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const executablePath = process.env.CHROMIUM ?? String(execSync("command -v chromium")).trim();
  const times = [];
  for (let round = 0; round < STARTS; round += 1) {
    const browser = await chromium.launch({ executablePath });
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    const time = await page.evaluate(async () => {
      const started = performance.now();
      await (await import("/bundle.js")).load({ openapi: "3.1.0", paths: {} });
      return performance.now() - started;
    });
    times.push(time);
    await browser.close();
  }
  server.close();
  return times.sort((a, b) => a - b)[STARTS >> 1];
}

const rows = {};
for (const [entry, wasm] of Object.entries({ "toolspan/core": "core.wasm", toolspan: "toolspan.wasm" })) {
  const bundle = await bundleOf(entry);
  rows[wasm] = sizesOf(readFileSync(`${root}/npm/dist/${wasm}`));
  rows[`A bundle of ${entry}`] = { ...sizesOf(bundle), start: await startTime(bundle) };
}
console.log(JSON.stringify(rows));
