// A spec that is given as a string. The wasm encodes it into room of a guessed size, and the addon in pieces.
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

test("long text arrives whole, wherever the addon cuts it into pieces", async () => {
  const summary = "é日🙂".repeat(8);
  const spec = JSON.stringify({ openapi: "3.1.0", paths: { "/a": { get: { summary } } } });
  for (let length = 32_760; length <= 32_790; length += 1) {
    const [definition] = (await parse(spec.padStart(length))).definitions("anthropic");
    assert.equal(definition.description, summary);
  }
});

test("half a surrogate pair is read as U+FFFD, in short text and in long", async () => {
  const spec = '{"openapi": "3.1.0", "paths": {"/a": {"get": {"summary": "a\ud83d b\ude42"}}}}';
  for (const length of [0, 100_000]) {
    const [definition] = (await parse(spec.padStart(length))).definitions("anthropic");
    assert.equal(definition.description, "a\ufffd b\ufffd");
  }
});
