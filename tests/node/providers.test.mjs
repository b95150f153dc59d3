// Definitions, judged by the providers' own SDKs. The core's tests check the rules that these miss.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { transformJSONSchema } from "@anthropic-ai/sdk/lib/transform-json-schema";
import { ListToolsResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { toStrictJsonSchema } from "openai/lib/transform";
import { load } from "../../npm/dist/node.js";
import { cases, inRepository, readJson } from "./support.mjs";

const INDEX = "../shared/specs/index.json";
const real = existsSync(inRepository(INDEX))
  ? readJson(INDEX).map(({ path }) => inRepository(`../shared/specs/${path}`))
  : [];
const own = cases.map(({ spec }) => spec).filter((spec) => typeof spec === "object");
const toolsets = await Promise.all([...own, ...real].map((source) => load(source)));
const definitions = (dialect, strict) => toolsets.flatMap((tools) => tools.definitions(dialect, { strict }));

test("OpenAI's strict transform has nothing to refuse or change", () => {
  const strict = definitions("openai-responses", true).filter((entry) => entry.strict);
  assert.ok(strict.length > own.length * 0.8);
  for (const { parameters } of strict)
    assert.deepEqual(toStrictJsonSchema(structuredClone(parameters)), parameters);
});

test("Anthropic's transform takes each strict schema", () => {
  for (const { input_schema } of definitions("anthropic", true).filter((entry) => entry.strict)) {
    assert.deepEqual(
      Object.keys(transformJSONSchema(input_schema).properties),
      Object.keys(input_schema.properties),
    );
  }
});

test("an MCP client accepts the list, and every pattern in it", () => {
  const tools = definitions("mcp", false);
  assert.equal(ListToolsResultSchema.parse({ tools }).tools.length, tools.length);
  JSON.stringify(tools, (key, value) =>
    key === "pattern" && typeof value === "string" ? new RegExp(value, "u") : value,
  );
});
