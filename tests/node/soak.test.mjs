// A short run of the soak test; `make soak` does the whole.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { inRepository, python } from "./support.mjs";

test("no credential crosses users, and no write runs twice", () => {
  const { stdout, stderr } = spawnSync(python, [
    inRepository("tests/soak/run.py"),
    "--hosts",
    "node",
    "--calls",
    "300",
  ]);
  assert.match(`${stdout}${stderr}`, /node: passed/);
});
