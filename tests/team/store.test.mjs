// Approvals across replicas, restarts and outages, and what `--store` accepts.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { folder, freePort, post, saved, serve, startEcho } from "./support.mjs";
import { DURABLE, startValkey } from "./valkey.mjs";

const api = await startEcho();
const id = { name: "id", in: "path", required: true, schema: { type: "string" } };
const spec = saved("notes.json", {
  openapi: "3.1.0",
  servers: [{ url: api.url }],
  paths: {
    "/notes/{id}": { parameters: [id], get: { operationId: "read" }, post: { operationId: "write" } },
  },
});
const KEYS = { KEY: "k".repeat(32), OTHER_KEY: "o".repeat(32) };
const KEY = ["--sealing-key", "env:KEY"];
const OTHER_KEY = ["--sealing-key", "env:OTHER_KEY"];

const newFolder = () => mkdtempSync(join(folder, "home-"));
const replica = (words, env) => serve([spec, ...words], { ...KEYS, XDG_CONFIG_HOME: newFolder(), ...env });
const replicas = (count, words, env) => Promise.all(Array.from({ length: count }, () => replica(words, env)));
const call = async (server, params) => (await post(server.url, undefined, "tools/call", params)).result;
const textOf = (result) => result.content[0].text;

async function kill(server) {
  server.child.kill("SIGKILL");
  await once(server.child, "close");
}

/** Gets the question about a new write. Its yes can be sent to any replica, any number of times. */
async function ask(server) {
  const params = { name: "write", arguments: { id: randomUUID() } };
  const question = await call(server, params);
  assert.ok(question.requestState, JSON.stringify(question));
  const inputResponses = { approval: { action: "accept", content: { decision: "allow_once" } } };
  return {
    approveAt: (other) => call(other, { ...params, requestState: question.requestState, inputResponses }),
    runs: () => api.requests.filter(({ url }) => url.endsWith(params.arguments.id)).length,
  };
}

const sharedStores = {
  Valkey: async () => [["--store", (await startValkey()).url, ...KEY]],
  "a file": () => [["--store", join(newFolder(), "store"), ...KEY]],
  "a file's URL, with no key": () => [["--store", pathToFileURL(join(newFolder(), "a b", "store")).href]],
  "the default file": () => [KEY, { XDG_CONFIG_HOME: newFolder() }],
};
for (const [name, make] of Object.entries(sharedStores)) {
  test(`an approval runs once across replicas and restarts, in ${name}`, async () => {
    const [words, env] = await make();
    const servers = await replicas(3, words, env);
    const writes = await Promise.all(Array.from({ length: 12 }, (_, index) => ask(servers[index % 3])));
    const waiting = await ask(servers[0]);
    await Promise.all(writes.flatMap((write) => [...servers, ...servers].map(write.approveAt)));

    await Promise.all(servers.map(kill));
    const restarted = await replica(words, env);
    assert.match(textOf(await writes[0].approveAt(restarted)), /already answered/);
    await waiting.approveAt(restarted);
    for (const write of [...writes, waiting]) assert.equal(write.runs(), 1);
  });
}

test("a store that restarts empty, or from a snapshot, lets no approval run again", async () => {
  const valkey = await startValkey();
  const [first, second] = await replicas(2, ["--store", valkey.url, ...KEY]);
  for (const hasSnapshot of [false, true]) {
    const write = await ask(first);
    if (hasSnapshot) valkey.command("SAVE");
    await write.approveAt(first);
    await valkey.restart();
    assert.equal(valkey.command("KEYS", "*approval*") !== "", hasSnapshot);
    assert.match(textOf(await write.approveAt(second)), /store has restarted.*nothing was sent/);
    assert.equal(write.runs(), 1);
  }
});

test("a file that is deleted lets no approval run again", async () => {
  const path = join(newFolder(), "store");
  const [first, second] = await replicas(2, ["--store", path, ...KEY]);
  const write = await ask(first);
  await write.approveAt(first);
  rmSync(path);
  const later = await ask(second);
  await write.approveAt(second);
  await later.approveAt(first);
  assert.deepEqual([write.runs(), later.runs()], [1, 1]);
});

const outages = {
  killed: [(valkey) => valkey.kill(), (valkey) => valkey.start()],
  frozen: [(valkey) => valkey.signal("SIGSTOP"), (valkey) => valkey.signal("SIGCONT")],
};
for (const [name, [begin, end]] of Object.entries(outages)) {
  test(`while the store is ${name}, reads go on, writes fail clearly, and no approval is lost`, async () => {
    const valkey = await startValkey(DURABLE);
    const server = await replica(["--store", valkey.url, ...KEY]);
    const write = await ask(server);
    await begin(valkey);

    const fresh = call(server, { name: "write", arguments: { id: "fresh" } });
    for (const result of await Promise.all([write.approveAt(server), fresh])) {
      assert.equal(result.isError, true);
      assert.match(textOf(result), /^The store cannot be reached: .* nothing was sent/);
    }
    assert.equal(write.runs(), 0);
    assert.match(textOf(await call(server, { name: "read", arguments: { id: "7" } })), /notes\/7/);

    await end(valkey);
    await write.approveAt(server);
    assert.equal(write.runs(), 1);
    assert.equal(server.log().match(/store cannot be reached/g).length, 1);
    assert.match(server.log(), /store can be reached again/);
  });
}

test("a server starts while its store is down", async () => {
  const valkey = await startValkey();
  await valkey.kill();
  const server = await replica(["--store", valkey.url, ...KEY]);
  assert.match(server.log(), /store cannot be reached/);
  await valkey.start();
  const write = await ask(server);
  await write.approveAt(server);
  assert.equal(write.runs(), 1);
});

test("a wrong key is told also if the store was down at the start", async () => {
  const valkey = await startValkey(DURABLE);
  await replica(["--store", valkey.url, ...KEY]);
  await valkey.kill();
  const server = await replica(["--store", valkey.url, ...OTHER_KEY]);
  await valkey.start();
  assert.match(textOf(await call(server, { name: "write", arguments: { id: "7" } })), /another key/);
  while (!server.log().includes("another key")) await once(server.child.stderr, "data");
  assert.match(await (await fetch(new URL("/metrics", server.url))).text(), /^toolspan_store_up 0$/m);
});

test("replicas that share only a key answer for each other, also where no file can be written", async () => {
  const [first, second] = await replicas(2, KEY);
  const unwritable = await replica(KEY, { XDG_CONFIG_HOME: spec });
  const withStore = await replica(["--store", (await startValkey()).url, ...KEY]);
  for (const other of [second, unwritable, withStore]) {
    const write = await ask(first);
    await write.approveAt(other);
    assert.match(textOf(await write.approveAt(other)), /already answered/);
    assert.equal(write.runs(), 1);
  }
  assert.equal(unwritable.log().match(/only this process knows/g).length, 1);
});

test("servers with different keys spend approvals in one default file, and one with none makes no file", async () => {
  const env = { XDG_CONFIG_HOME: newFolder() };
  for (const words of [[], KEY, OTHER_KEY]) {
    const server = await replica(words, env);
    const write = await ask(server);
    await write.approveAt(server);
    await write.approveAt(server);
    assert.equal(write.runs(), 1);
    assert.deepEqual(readdirSync(env.XDG_CONFIG_HOME), words.length ? ["toolspan"] : []);
  }
});

test("only their owner can read the files", async () => {
  const made = join(newFolder(), "made");
  await replica(["--store", join(made, "store")]);
  const modes = readdirSync(made).map((name) => [name, statSync(join(made, name)).mode & 0o777]);
  assert.deepEqual(Object.fromEntries(modes), { store: 0o600, "store.key": 0o600, "store.lock": 0o600 });
  assert.equal(statSync(made).mode & 0o777, 0o700);
});

test("a wrong key stops the server and changes nothing, and the old key can go after a rotation", async () => {
  const valkey = await startValkey();
  const store = ["--store", valkey.url];
  const write = await ask(await replica([...store, ...KEY]));
  const header = valkey.command("GET", "toolspan:header");
  await assert.rejects(replica([...store, ...OTHER_KEY]), /encrypted with another key/);
  assert.equal(valkey.command("GET", "toolspan:header"), header);

  const both = await replica([...store, ...OTHER_KEY, ...KEY]);
  while (!both.log().includes("now encrypted with the first")) await once(both.child.stderr, "data");
  assert.ok(Number(valkey.command("TTL", valkey.command("KEYS", "*approval*"))) > 0);
  await write.approveAt(both);
  const later = await ask(both);
  await later.approveAt(await replica([...store, ...OTHER_KEY]));
  assert.deepEqual([write.runs(), later.runs()], [1, 1]);
  await assert.rejects(replica([...store, ...KEY]), /encrypted with another key/);
});

test("a URL with a password may be a reference, and is never shown", async () => {
  const { port } = await startValkey(["--requirepass", "hunter/2"]);
  const url = (login) => `redis://${login}127.0.0.1:${port}/3`;
  const file = join(newFolder(), "url");
  writeFileSync(file, `\ufeff${url(":hunter%2F2@")}\r\n`);
  for (const reference of ["env:STORE", `file:${file}`]) {
    const server = await replica(["--store", reference, ...KEY], { STORE: url("default:hunter%2F2@") });
    await ask(server);
    assert.doesNotMatch(server.log(), /hunter/);
  }
  const mistakes = [
    [url(":hunter3@"), /refuses the user or the password/],
    [url(""), /wants a password/],
    [url(":hunter/2@"), /write \/ as %2F/],
    [url(`127.0.0.1:${port}#hunter@`), /# as %23/],
    [`:hunter@127.0.0.1:${port}`, /starts with redis:\/\//],
    [`postgres://me:hunter@127.0.0.1:${port}`, /starts with redis:\/\//],
  ];
  for (const [written, message] of mistakes) {
    await assert.rejects(replica(["--store", written, ...KEY]), (error) => {
      assert.match(error.message, message);
      return !error.message.includes("hunter");
    });
  }
});

test("rediss:// checks the server's certificate", async () => {
  const [key, certificate] = [join(folder, "key.pem"), join(folder, "certificate.pem")];
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=store
    -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE`.split(/\s+/);
  execFileSync("openssl", [...request, "-keyout", key, "-out", certificate], { stdio: "ignore" });
  const port = String(await freePort());
  const files = ["--tls-cert-file", certificate, "--tls-key-file", key];
  await startValkey(["--tls-port", port, ...files, "--tls-auth-clients", "no"]);
  const words = ["--store", `rediss://127.0.0.1:${port}`, ...KEY];
  await ask(await replica(words, { SSL_CERT_FILE: certificate }));
  assert.match((await replica(words)).log(), /store cannot be reached: .*certificate/);
});

test("a user who may run only what the manual lists is enough", async () => {
  const valkey = await startValkey();
  valkey.command(..."ACL SETUSER app on >pw ~toolspan:* +get +set +del +eval +scan +info".split(" "));
  const server = await replica(["--store", valkey.url.replace("//", "//app:pw@"), ...KEY]);
  const write = await ask(server);
  await write.approveAt(server);
  assert.equal(write.runs(), 1);
  valkey.command("ACL", "SETUSER", "app", "-eval");
  await assert.rejects(replica(["--store", valkey.url.replace("//", "//app:pw@"), ...KEY]), /may not run/);
});

test("what is not a store is refused, and left as it is", async () => {
  const newer = saved("newer.jsonl", { toolspan_store: 2 });
  const before = [readFileSync(spec), readFileSync(newer)];
  const mistakes = [
    [spec, /another kind of file/],
    [newer, /has format 2, and this toolspan reads format 1/],
    [folder, /is not a file/],
    [`file:${join(folder, "absent")}`, /give its path without `file:`/],
    ["127.0.0.1:6379", /starts with redis:\/\//],
    ["", /takes a file's path/],
  ];
  for (const [written, message] of mistakes) await assert.rejects(replica(["--store", written]), message);
  assert.deepEqual([readFileSync(spec), readFileSync(newer)], before);
  await assert.rejects(replica(["--store", (await startValkey()).url]), /needs a --sealing-key/);
});
