import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "../../npm/dist/node.js";

test("a tool has the schema of its answer, in the spec's own spelling, or null", async () => {
  const schema = { type: "array", items: { type: "object", properties: { pet_id: { type: "integer" } } } };
  const responses = { 200: { content: { "application/json": { schema } } } };
  const item = { get: { operationId: "list", responses }, delete: { operationId: "clear" } };
  const tools = await load({ openapi: "3.1.0", paths: { "/pets": item } });
  assert.deepEqual(tools.get("list").outputSchema, schema);
  assert.equal(tools.get("clear").outputSchema, null);
});
