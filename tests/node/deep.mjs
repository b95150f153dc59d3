// The deepest input that the limits allow.
import assert from "node:assert/strict";
import { load } from "../../npm/dist/node.js";

const to = (name) => ({ $ref: `#/s/${name}` });
const numbered = (count, make) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [at, make(at)]));

export function taking(schema, s = {}) {
  const post = { operationId: "run", requestBody: { content: { "application/json": { schema } } } };
  return { openapi: "3.1.0", servers: [{ url: "https://api.test" }], paths: { "/a": { post } }, s };
}

export async function runDeepestInput() {
  const tower = Array.from({ length: 190 }).reduce((items) => ({ items }), {});
  const chain = numbered(3000, (at) => ({ allOf: [to(at + 1)], anyOf: [to(at + 1), { items: to(0) }] }));
  for (const spec of [taking(tower), taking(to(0), chain)]) {
    const tools = await load(spec);
    assert.equal(tools.definitions("openai", { strict: true }).length, 1);
    assert.ok(Array.isArray(tools.diagnostics));
    assert.match(
      (await tools.call("run", `{"body": ${"[".repeat(63)}${"]".repeat(63)}}`)).outcome,
      /needs_approval|invalid_arguments/,
    );
  }
}
