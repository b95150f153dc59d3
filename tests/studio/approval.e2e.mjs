// The MCP server's approval page.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { browserIn } from "../mcp/browser.mjs";
import { closeAll, newFolder, startApi, toolspanCommand, visit } from "./support.mjs";

after(closeAll);

/** A server on stdio, with a client that has no elicitation. */
async function serve(t) {
  const [api, folder] = [await startApi(), newFolder()];
  const schema = { type: "object", properties: { note: { type: "string" }, amount: { type: "integer" } } };
  const post = { operationId: "create_refund", requestBody: { content: { "application/json": { schema } } } };
  const spec = join(folder, "spec.json");
  writeFileSync(spec, JSON.stringify({ openapi: "3.1.0", paths: { "/refunds": { post } } }));
  const browser = browserIn(folder);
  const server = spawn(toolspanCommand, ["serve", spec, "--base-url", api.url, "--token", "env:KEY"], {
    env: { ...process.env, ...browser.env, KEY: "server-secret" },
  });
  t.after(() => server.kill());

  const results = new EventEmitter();
  createInterface(server.stdout).on("line", (line) => {
    const { id, result } = JSON.parse(line);
    results.emit(`${id}`, result);
  });
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const request = (id, method, params) => {
    send({ id, method, params });
    return once(results, `${id}`);
  };
  const clientInfo = { name: "test", version: "1" };
  await request(0, "initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
  send({ method: "notifications/initialized" });
  return {
    browser,
    server,
    sent: () => api.seen.map(({ body }) => JSON.parse(body).amount),
    cancel: (requestId) => send({ method: "notifications/cancelled", params: { requestId } }),
    async refund(amount, note) {
      const [result] = await request(amount, "tools/call", {
        name: "create_refund",
        arguments: { note, amount },
      });
      return result.content[0].text;
    },
  };
}

const button = (page, name) => page.getByRole("button", { name });
const shows = (page, text) => page.getByText(text).first().waitFor();

for (const colorScheme of ["light", "dark"]) {
  test(`a request is shown as text, and allowed (${colorScheme})`, async (t) => {
    const { browser, refund, sent } = await serve(t);
    const markup = "</pre><img src=x><script>document.title=1</script>";
    const told = refund(99999, `${markup} ${"A long note. ".repeat(100)}`);
    const { page, faults, isAccessible } = await visit(await browser.next(), { colorScheme });
    await shows(page, '"amount": 99999');
    const text = await page.locator("main").innerText();
    assert.ok(text.includes(markup) && text.includes("Bearer ***") && text.includes("characters not shown"));
    await button(page, "Allow once").click({ trial: true });
    await page.evaluate(() => Promise.all(document.getAnimations().map(({ finished }) => finished)));
    await isAccessible();
    await page.getByText("Show long values in full").click();
    await shows(page, "A long note. ".repeat(100));

    await button(page, "Allow once").click();
    await shows(page, "You can close this tab");
    assert.match(await told, /99999/);
    assert.deepEqual([sent(), faults.filter((fault) => !fault.includes("404"))], [[99999], []]);
  });
}

test("stray keys and a double click allow nothing", async (t) => {
  const { browser, refund, sent } = await serve(t);
  const first = refund(1);
  const { page } = await visit("about:blank");
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await page.goto(await browser.next());
  await shows(page, '"amount":1');
  const second = refund(2);
  await shows(page, "1 more waiting");
  for (const key of ["Enter", " ", "y", "Enter"]) {
    await page.keyboard.press(key);
    await page.clock.runFor(500);
    assert.ok(await button(page, "Allow once").isDisabled());
  }
  await page.clock.runFor(500);
  await page.keyboard.press("Enter");
  await button(page, "Allow once").dispatchEvent("click", { detail: 2 });
  assert.deepEqual(sent(), []);

  await button(page, "Allow once").click();
  await first;
  await shows(page, '"amount":2');
  assert.ok(await button(page, "Allow once").isDisabled());
  await button(page, "Deny").click();
  assert.match(await second, /was denied/);
  assert.deepEqual([sent(), browser.opened().length], [[1], 1]);
});

test("the page says when the call is cancelled, and when the server has gone", async (t) => {
  const { browser, refund, cancel, server, sent } = await serve(t);
  refund(1);
  const { page } = await visit(await browser.next());
  await shows(page, '"amount":1');
  refund(2);
  await shows(page, "1 more waiting");
  cancel(1);
  await shows(page, "Cancelled.");
  await shows(page, '"amount":2');
  server.kill("SIGKILL");
  await shows(page, "The server has stopped");
  assert.deepEqual([sent(), await page.getByRole("button").count()], [[], 0]);
});

test("the page stays when the server stops, and says so", async (t) => {
  const { browser, refund, server } = await serve(t);
  refund(1);
  const { page } = await visit(await browser.next());
  await button(page, "Allow once").click({ trial: true });
  server.kill("SIGTERM");
  await shows(page, "The server has stopped");
});

test("closing the tab is no answer, and the next question gets a new one", async (t) => {
  const { browser, refund, sent } = await serve(t);
  const told = refund(1);
  const { page } = await visit(await browser.next());
  await button(page, "Allow once").click({ trial: true });
  await page.close();
  await setTimeout(2000);
  const later = refund(2);
  await button((await visit(await browser.next())).page, "Allow once").click();
  assert.match(await told, /did not answer/);
  await later;
  assert.deepEqual(sent(), [2]);
});
