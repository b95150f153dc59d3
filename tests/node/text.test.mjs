// A spec that is given as a string, which is encoded into room of a guessed size.
import assert from "node:assert/strict";
import { test } from "node:test";
import { parse } from "../../npm/dist/node.js";

test("text arrives whole, whether or not it outgrows the guess", async () => {
  for (let count = 1; count <= 40; count += 1) {
    const summary = "é日🙂".repeat(count);
    const spec = JSON.stringify({ openapi: "3.1.0", paths: { "/a": { get: { summary } } } });
    const [definition] = (await parse(spec.padStart(4000))).definitions("anthropic");
    assert.equal(definition.description, summary);
  }
});
