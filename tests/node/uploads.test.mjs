// `file:NAME` as an argument. What the core decides is tested from Python; this is what the host does.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { load } from "../../npm/dist/node.js";
import { inRepository } from "./support.mjs";

const LONG = randomBytes(2_500_001);

/** `answer` is given each request before its body is read, and gives a status and perhaps headers. */
async function setUp(t, options = {}, answer = () => [200]) {
  const [files, seen] = [mkdtempSync(join(tmpdir(), "uploads-")), []];
  writeFileSync(join(files, "long.bin"), LONG);
  const server = createServer(async (request, response) => {
    const head = answer(request, files);
    const body = await buffer(request).catch(() => null);
    if (body) seen.push({ path: request.url, headers: request.headers, body });
    response.writeHead(...head).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    server.close().closeAllConnections();
    rmSync(files, { recursive: true });
  });
  const baseUrl = `http://127.0.0.1:${server.address().port}`;
  const spec = inRepository("tests/uploads/spec.json");
  return { files, seen, tools: await load(spec, { baseUrl, files, requireApproval: "none", ...options }) };
}

for (const [sender, options] of [
  ["Node's fetch", {}],
  ["connections of toolspan's own", { verifySsl: false }],
  ["the program's fetch", { fetch: (url, init) => fetch(url, init) }],
]) {
  test(`${sender} streams a file with its length, again after a failure and a redirect`, async (t) => {
    const answers = [[429], [307, { location: "/a" }], [200], [401]];
    const { tools, seen } = await setUp(t, options, () => answers.shift());
    assert.equal((await tools.call("raw", { body: "file:long.bin" })).outcome, "ok");
    assert.deepEqual(
      seen.map(({ path }) => path),
      ["/raw", "/raw", "/a"],
    );
    for (const { headers, body } of seen) {
      assert.equal(headers["content-length"], String(LONG.length));
      assert.ok(body.equals(LONG));
    }
    assert.equal((await tools.call("create", { content: "file:long.bin" })).status, 401);
    assert.ok(JSON.parse(seen[3].body).content === LONG.toString("base64"));
  });

  test(`${sender} breaks off a file that changes while it is sent`, async (t) => {
    const { tools, seen, files } = await setUp(t, options, (_, folder) => {
      appendFileSync(join(folder, "long.bin"), "!");
      return [200];
    });
    truncateSync(join(files, "long.bin"), 256 << 20);
    const result = await tools.call("raw", { body: "file:long.bin" });
    assert.equal(result.outcome, "transport_error");
    assert.match(result.text, /`file:long.bin` was changed or removed/);
    assert.equal(seen.length, 0);
  });
}

test("an approver is shown the file and its size, and `request` builds nothing", async (t) => {
  const asked = [];
  const approver = (request) => void asked.push(request);
  const { tools } = await setUp(t, { requireApproval: "writes", approver });
  assert.equal(await tools.needsApproval("raw", { body: "file:long.bin" }), true);
  assert.equal(asked[0].files[0].size, LONG.length);
  assert.match(String(asked[0]), /file:long.bin \(2500001 bytes\)/);
  assert.equal(asked[0].toJSON().body, "file:long.bin (2500001 bytes)");
  assert.throws(() => tools.request("raw", { body: "file:long.bin" }), { kind: "misuse" });
});
