// A refresh token that works only once is never lost: against Authlib, and beside the command's processes.
import assert from "node:assert/strict";
import { AsyncLocalStorage } from "node:async_hooks";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, promises, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { Catalog, load } from "../../npm/dist/node.js";
import { inRepository, serving, toolspanCommand } from "./support.mjs";

const CLIENT = { clientId: "client_secret_basic", clientSecret: "client+secret/%41:é" };
const home = mkdtempSync(join(tmpdir(), "toolspan-"));
after(() => rmSync(home, { recursive: true, force: true }));
// No test may reach the keychain or the vault of whoever runs it.
Object.assign(process.env, {
  XDG_CONFIG_HOME: home,
  DBUS_SESSION_BUS_ADDRESS: `unix:path=${home}/none`,
  PYTHON_KEYRING_BACKEND: "keyring.backends.fail.Keyring",
  CLIENT_SECRET: CLIENT.clientSecret,
});
const onLinux = { skip: process.platform !== "linux" && "it would use your own keychain" };

const url = await serving("tests/faults/authorization.py");
const spec = `${url}/openapi.json`;
const server = async (path) => (await fetch(`${url}/${path}`)).json();
const signIn = async () => (await server("sign-in")).refresh_token;

/** A catalog whose refresh token is in a file or in the vault. */
async function project(kind) {
  const folder = mkdtempSync(join(home, "project-"));
  const path = join(folder, "toolspan.json");
  let refreshToken = await signIn();
  if (kind === "file") {
    writeFileSync(join(folder, "rt"), refreshToken);
    refreshToken = "file:rt";
  }
  const catalog = await Catalog.open(path);
  await catalog.addProvider("shop", spec, {
    credential: { ...CLIENT, clientSecret: "env:CLIENT_SECRET", refreshToken },
  });
  return { folder, path, catalog };
}

const inNode = (program, ...words) =>
  spawn(
    process.execPath,
    [
      "-e",
      `const toolspan = require(process.argv[1]); (async () => { ${program} })()`,
      inRepository("npm/dist/node.cjs"),
      ...words,
    ],
    { stdio: ["ignore", "pipe", "ignore"] },
  );

/** A process that makes one call, and ends with 0 if that works. */
const callers = {
  Node: (path) =>
    inNode(
      `process.exitCode = (await (await toolspan.Catalog.open(process.argv[2])).execute("me")).ok ? 0 : 1`,
      path,
    ),
  command: (path) => spawn(toolspanCommand, ["call", path, "me"], { stdio: "ignore" }),
};
const status = async (child) => (await once(child, "exit"))[0];

test("an aborted call rejects at once and sends nothing more, and closing waits for its refresh", async () => {
  const [taken, paths, controller] = [[], [], new AbortController()];
  const tools = await load(spec, {
    auth: { ...CLIENT, refreshToken: await signIn() },
    onRefreshToken: async (token) => taken.push(await setTimeout(10, token)),
    onLog: (entry) => paths.push(new URL(entry.url).pathname),
  });
  await server("hold");
  const call = tools.call("me", {}, { signal: controller.signal });
  await server("held");
  controller.abort();
  await assert.rejects(call, { name: "AbortError" });
  await Promise.all([tools.close(), server("release")]);
  assert.deepEqual([taken.length, paths], [1, ["/openapi.json", "/token"]]);
  const restarted = await load(spec, { auth: { ...CLIENT, refreshToken: taken[0] }, onRefreshToken() {} });
  assert.ok((await restarted.call("me")).ok);
});

test("closing waits for the refresh of a call that goes on", async () => {
  const taken = [];
  const auth = { ...CLIENT, refreshToken: await signIn() };
  const tools = await load(spec, { auth, onRefreshToken: (token) => taken.push(token) });
  await server("hold");
  const call = tools.call("me");
  await server("held");
  const released = setTimeout(200).then(() => server("release"));
  await tools.close();
  assert.equal(taken.length, 1);
  await Promise.all([call, released]);
});

test("a callback may close its toolset", async (t) => {
  const warned = t.mock.method(process, "emitWarning", () => {});
  const auth = { ...CLIENT, refreshToken: await signIn() };
  const tools = await load(spec, { auth, onRefreshToken: () => tools.close() });
  assert.ok((await tools.call("me")).ok);
  assert.equal(warned.mock.callCount(), 0);
});

test("a token is offered again in the async context of its call", async (t) => {
  t.mock.method(process, "emitWarning", () => {});
  const [user, users] = [new AsyncLocalStorage(), []];
  const onRefreshToken = () => assert.ok(users.push(user.getStore()) > 1);
  const tools = await load(spec, { auth: { ...CLIENT, refreshToken: await signIn() }, onRefreshToken });
  await user.run("ann", () => tools.call("me"));
  await user.run("bob", () => tools.close());
  assert.deepEqual(users, ["ann", "ann"]);
});

test("a call that is aborted while it waits for its turn spends nothing", async () => {
  const { path, catalog } = await project("file");
  const [other, controller] = [await Catalog.open(path), new AbortController()];
  await server("hold");
  const first = catalog.execute("me");
  await server("held");
  const second = other.execute("me", {}, { signal: controller.signal });
  await setTimeout(100);
  controller.abort();
  await assert.rejects(second, { name: "AbortError" });
  await server("release");
  assert.ok((await first).ok);
  await other.close();
  assert.deepEqual(await server("counts"), { refreshes: 1, reuses: 0 });
});

test("a token that has nowhere to go is warned of once", async (t) => {
  const warnings = [];
  t.mock.method(process, "emitWarning", (message) => warnings.push(message));
  const tools = await load(spec, { auth: { ...CLIENT, refreshToken: await signIn() } });
  for (let call = 0; call < 2; call++) {
    assert.ok((await tools.call("me")).ok);
    await server("expire");
  }
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /lost when this process ends.*`onRefreshToken`/);
});

test("a token is offered once more as the process ends, but a failing callback does not keep that alive", async () => {
  const program = `
    const onRefreshToken = () => { console.log("offered"); throw new Error("it is down"); };
    await (await toolspan.load(process.argv[2], { auth: JSON.parse(process.argv[3]), onRefreshToken })).call("me");`;
  const child = inNode(program, spec, JSON.stringify({ ...CLIENT, refreshToken: await signIn() }));
  assert.match(await text(child.stdout), /^(offered\n){2,}$/);
});

test("a token is stored before its request is logged", async () => {
  const { folder, path } = await project("file");
  const stored = () => readFileSync(join(folder, "rt"), "utf8");
  const seen = [stored()];
  const catalog = await Catalog.open(path, { onLog: () => seen.push(stored()) });
  assert.ok((await catalog.execute("me")).ok);
  assert.deepEqual(seen.slice(1), [stored(), stored()]);
  assert.notEqual(seen[0], stored());
});

test("a token that could not be stored fails no call, and is stored on closing", onLinux, async (t) => {
  const { path, catalog } = await project("vault");
  const warnings = [];
  t.mock.method(process, "emitWarning", (message) => warnings.push(message));
  const full = t.mock.method(promises, "rename", () => Promise.reject(new Error("no space left")));
  for (let call = 0; call < 2; call++) assert.ok((await catalog.execute("me")).ok);
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /could not be stored as keyring:.*no space left/);
  full.mock.restore();
  await catalog.close();
  assert.equal(await status(callers.command(path)), 0);
});

for (const kind of ["file", "vault"]) {
  test(`processes of both hosts take turns at a token in a ${kind}`, onLinux, async () => {
    const { folder, path } = await project(kind);
    const all = [...Object.values(callers), ...Object.values(callers)];
    assert.deepEqual(await Promise.all(all.map((start) => status(start(path)))), [0, 0, 0, 0]);
    assert.deepEqual(await server("counts"), { refreshes: 4, reuses: 0 });
    assert.deepEqual(
      [folder, join(home, "toolspan")]
        .flatMap((each) => readdirSync(each))
        .filter((name) => name.endsWith(".claim")),
      [],
    );
  });
}

for (const [host, start] of Object.entries(callers)) {
  test(`${host} keeps its turn for as long as a slow refresh takes`, async () => {
    const { path, catalog } = await project("file");
    await server("hold");
    const slow = status(start(path));
    await server("held");
    const waiting = catalog.execute("me");
    // Longer than the turn of a dead process lasts.
    await setTimeout(9000);
    await server("release");
    assert.deepEqual([await slow, (await waiting).ok], [0, true]);
    assert.deepEqual(await server("counts"), { refreshes: 2, reuses: 0 });
  });
}

test("a process that dies in its turn blocks nobody for long", async () => {
  const { folder, path, catalog } = await project("file");
  await server("hold");
  const dying = callers.command(path);
  await server("held");
  dying.kill("SIGKILL");
  await server("release");
  // Its token died with it.
  writeFileSync(join(folder, "rt"), await signIn());
  assert.ok((await catalog.execute("me")).ok);
  assert.deepEqual(readdirSync(folder).sort(), ["rt", "toolspan.json"]);
});
