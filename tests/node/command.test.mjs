// The package's `toolspan` command, which must undo what Node does to its process.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { inRepository } from "./support.mjs";

const LAUNCHER = inRepository("npm/dist/command.cjs");
const folder = mkdtempSync(join(tmpdir(), "toolspan-"));
after(() => rmSync(folder, { recursive: true }));

// Its definitions are far more than a pipe holds.
const spec = join(folder, "spéc.json");
const paths = Array.from({ length: 2000 }, (_, at) => [`/a${at}`, { get: { summary: "word ".repeat(100) } }]);
const servers = [{ url: "http://127.0.0.1:1" }];
writeFileSync(spec, JSON.stringify({ openapi: "3.1.0", servers, paths: Object.fromEntries(paths) }));

// Node makes a pipe non-blocking as soon as a module touches it.
const toucher = join(folder, "toucher.cjs");
writeFileSync(toucher, "process.stdin; process.stdout; process.stderr;");

const start = (...given) => spawn(process.execPath, ["--require", toucher, LAUNCHER, ...given]);

async function startServer(t) {
  const server = start("serve", spec);
  t.after(() => server.kill("SIGKILL"));
  // It must wait for its input, and not take an empty pipe for an error.
  await setTimeout(500);
  const params = {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  };
  server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`);
  const [line] = await once(createInterface(server.stdout), "line");
  assert.equal(JSON.parse(line).result.serverInfo.name, "toolspan");
  return server;
}

test("it ends with the command's status", () => {
  const statusOf = (...given) => spawnSync(process.execPath, [LAUNCHER, ...given]).status;
  assert.deepEqual(
    [statusOf("--version"), statusOf("list", "missing.json"), statusOf("--inspect")],
    [0, 1, 2],
  );
});

test("an argument that is not UTF-8 is refused, and not mended", () => {
  const script = String.raw`exec "$@" "$(printf 'a\377')"`;
  const { stderr } = spawnSync("sh", ["-c", script, "sh", process.execPath, LAUNCHER, "list"]);
  assert.match(String(stderr), /Argument 2 is not UTF-8/);
});

test("a slow reader gets all of its output", async () => {
  const command = start("export", spec, "--dialect", "mcp");
  await once(command.stdout, "readable");
  await setTimeout(200);
  assert.equal(JSON.parse(await text(command.stdout)).length, paths.length);
});

test("a reader that leaves early is no error", async () => {
  const command = start("export", spec, "--dialect", "mcp");
  const [errors, ended] = [text(command.stderr), once(command, "exit")];
  await once(command.stdout, "readable");
  command.stdout.destroy();
  assert.deepEqual([await ended, await errors], [[0, null], ""]);
});

test("a server ends with its input", async (t) => {
  const server = await startServer(t);
  server.stdin.end();
  assert.deepEqual(await once(server, "exit"), [0, null]);
});

test("SIGUSR1 ends it, and opens no debugger", async (t) => {
  const server = await startServer(t);
  server.kill("SIGUSR1");
  assert.deepEqual(await once(server, "exit"), [null, "SIGUSR1"]);
});

test("with no addon, it says what to do", () => {
  const alone = join(folder, "dist/command.cjs");
  cpSync(LAUNCHER, alone);
  const { status, stdout, stderr } = spawnSync(process.execPath, [alone, "--version"], { encoding: "utf8" });
  assert.deepEqual([status, stdout], [1, ""]);
  assert.match(
    stderr,
    new RegExp(`none that runs on ${process.platform}-${process.arch}.*\\nInstall the tarball`),
  );
});
