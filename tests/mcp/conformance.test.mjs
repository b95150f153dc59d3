import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { beside, serveHttp, startApi } from "./support.mjs";

// The others need resources, prompts, completion, logging, progress, sampling, roots or tasks, or
// else a fixture's own content, form, header or schema, word for word.
const inBothEras = [
  "dns-rebinding-protection",
  "tools-list",
  "tools-call-simple-text",
  "tools-call-image",
  "tools-call-audio",
  "tools-call-error",
];
const scenarios = {
  "2025-11-25": [...inBothEras, "server-initialize", "ping"],
  "2026-07-28": [
    ...inBothEras,
    "server-stateless",
    "server-sse-multiple-streams",
    "caching",
    "http-header-validation",
    "input-required-result-request-state",
    "input-required-result-missing-input-response",
    "input-required-result-result-type",
    "input-required-result-unsupported-methods",
    "input-required-result-tampered-state",
    "input-required-result-validate-input",
  ],
};
const checksThatDoNotApply = [
  // These list prompts and resources, though the server declares neither.
  "sep-2549-prompts-list-caching-hints",
  "sep-2549-resources-list-caching-hints",
  "sep-2549-resources-templates-list-caching-hints",
  // These need a tool that uses sampling.
  "sep-2575-server-rejects-undeclared-capability",
  "sep-2575-missing-capability-http-400",
];

const spec = await startApi("api.py");
const url = await serveHttp([spec]);

for (const [version, names] of Object.entries(scenarios)) {
  test(`conformance to ${version}`, async (t) => {
    const folder = mkdtempSync(join(tmpdir(), "conformance-"));
    t.after(() => rmSync(folder, { recursive: true }));
    // One run of everything is quicker than a process for each scenario.
    const words = ["server", "--url", url, "--suite", "all", "--spec-version", version, "-o", folder];
    const suite = [beside("node_modules/.bin/conformance"), ...words];
    await once(spawn(process.execPath, suite, { stdio: ["ignore", "ignore", "inherit"] }), "close");

    for (const name of names) {
      await t.test(name, () => {
        const run = readdirSync(folder).find((entry) => entry.match(`^server-${name}-\\d{4}-`));
        const checks = JSON.parse(readFileSync(join(folder, run, "checks.json"), "utf8"));
        const failed = checks.filter(
          ({ id, status }) => status === "FAILURE" && !checksThatDoNotApply.includes(id),
        );
        assert.deepEqual(failed, []);
        assert.ok(checks.some(({ status }) => status === "SUCCESS"));
      });
    }
  });
}
