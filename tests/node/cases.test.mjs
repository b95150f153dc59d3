// Runs tests/cases, as the Rust and Python suites do.
import assert from "node:assert/strict";
import { test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import * as core from "../../npm/dist/core-node.js";
import * as whole from "../../npm/dist/node.js";
import { cases } from "./support.mjs";

const ajv = new Ajv({ strict: false, validateFormats: false });
const camel = (key) => key.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const byName = (pairs) => [...pairs].sort(([a], [b]) => a.localeCompare(b));
const text = (request) => new TextDecoder().decode(request.body ?? undefined);

function toArguments(tool, input) {
  const named = Object.entries(input).flatMap(([location, given]) => {
    const here = tool.arguments.filter((argument) => argument.location === location);
    if (here[0]?.key === null || location === "querystring") return [[here[0].name, given]];
    return Object.entries(given).map(([key, value]) => [
      here.find((argument) => argument.key === key)?.name ?? key,
      value,
    ]);
  });
  return Object.fromEntries(named);
}

function splitUrl(url) {
  const [start, query = ""] = url.split(/\?(.*)/);
  return [start, byName(query.split("&").map((pair) => pair.split(/=(.*)/, 2).map(decodeURIComponent)))];
}

const checks = {
  method: (request, method) => assert.equal(request.method, method),
  url: (request, url) => assert.deepEqual(splitUrl(request.url), splitUrl(url)),
  raw_query: (request, parts) =>
    assert.ok(
      parts.every((part) => request.url.includes(part)),
      request.url,
    ),
  no_headers: (request, names) => assert.ok(!names.some((name) => new Headers(request.headers).has(name))),
  json: (request, value) => assert.deepEqual(JSON.parse(text(request)), value),
  text: (request, expected) => assert.equal(text(request), expected),
  form: (request, pairs) => assert.deepEqual(byName(new URLSearchParams(text(request))), byName(pairs)),
  headers(request, expected) {
    for (const [name, value] of Object.entries(expected)) {
      const sent = new Headers(request.headers).get(name);
      assert.equal(name === "content-type" ? sent.split(";")[0] : sent, value);
    }
  },
  async multipart(request, expected) {
    const parts = [...(await new Response(request.body, { headers: request.headers }).formData())];
    assert.deepEqual(
      parts.map(([name]) => name),
      expected.map(({ name }) => name),
    );
    for (const [at, want] of expected.entries()) {
      const isFile = parts[at][1] instanceof Blob;
      const content = isFile ? await parts[at][1].text() : parts[at][1];
      assert.deepEqual("json" in want ? JSON.parse(content) : content, want.json ?? want.text);
      assert.equal(isFile, want.has_filename ?? isFile);
      assert.ok(
        !want.content_type || text(request).includes(`Content-Type: ${want.content_type}\r\n\r\n${content}`),
      );
    }
  },
};

async function run({ load, parse }, each) {
  const options = Object.fromEntries(
    Object.entries(each.options ?? {}).map(([key, value]) => [camel(key), value]),
  );
  const tools = await (typeof each.spec === "string" ? parse : load)(each.spec, options);
  const tool = [...tools].find(({ method, path }) => `${method} ${path}` === each.operation);
  assert.equal(tools.size, each.tool_count ?? tools.size);
  assert.ok(!tool.arguments.some(({ key }) => each.hidden?.includes(key)));
  const isValid = ajv.compile(tool.inputSchema);
  for (const input of each.accepts ?? []) assert.ok(isValid(toArguments(tool, input)));
  for (const input of each.rejects ?? []) assert.ok(!isValid(toArguments(tool, input)));
  const build = () => tools.request(tool.name, toArguments(tool, each.input));
  if (each.error) assert.throws(build, ({ message }) => each.error.every((part) => message.includes(part)));
  for (const [key, expected] of Object.entries(each.expect ?? {})) await checks[key](build(), expected);
}

for (const each of cases) {
  test(each.id, () => run(whole, each));
  test(`${each.id}, in toolspan/core`, () => run(core, each));
}
