// Runs the steps in this fresh process, or in a fresh Chromium. Usage: javascript.mjs node|browser JOB
import { execSync } from "node:child_process";
import { createRequire } from "node:module";
import { steps } from "./steps.mjs";

async function inBrowser(job) {
  const { chromium } = createRequire(new URL("../../node/", import.meta.url))("playwright-core");
  const executablePath = process.env.CHROMIUM ?? String(execSync("command -v chromium")).trim();
  const browser = await chromium.launch({ executablePath });
  const page = await browser.newPage();
  await page.goto(job.api);
  const served = (path) => `${job.api}/file${path}`;
  const entry = served(new URL("../../../npm/dist/inline.js", import.meta.url).pathname);
  const inPage = { ...job, entry, spec: served(job.spec), catalog: served(job.catalog) };
  const module = served(new URL("steps.mjs", import.meta.url).pathname);
  return page
    .evaluate(async ([url, job]) => (await import(url)).steps(job), [module, inPage])
    .finally(() => browser.close());
}

const job = JSON.parse(process.argv[3]);
const entry = "../../../npm/dist/node.js";
console.log(JSON.stringify(await (process.argv[2] === "node" ? steps({ ...job, entry }) : inBrowser(job))));
