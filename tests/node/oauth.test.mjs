// The three grants, against Authlib.
import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "../../npm/dist/node.js";
import { serving } from "./support.mjs";

const CLIENT = {
  type: "oauth2",
  clientId: "client_secret_basic",
  clientSecret: "client+secret/%41:é",
  scopes: ["read"],
};
const server = await serving("tests/faults/authorization.py");
const spec = `${server}/openapi.json`;
const get = async (url) => (await fetch(url)).json();

for (const clientId of ["client_secret_basic", "client_secret_post"]) {
  test(`client credentials by ${clientId}: a hundred calls make one token request`, async () => {
    const tools = await load(spec, { auth: { ...CLIENT, clientId, params: { audience: "shop" } } });
    const { issued } = await get(`${server}/expire`);
    for (const { data } of await Promise.all(Array.from({ length: 100 }, () => tools.call("me")))) {
      assert.deepEqual(data, { serial: issued, user: null, scope: "read", audience: "shop" });
    }
    assert.equal((await get(`${server}/expire`)).issued, issued + 1);
  });
}

test("a password for each user", async () => {
  const tools = await load(spec);
  const as = (username, password) => tools.call("me", {}, { auth: { ...CLIENT, username, password } });
  assert.equal((await as("ann", "ann's secret&more")).data.user, "ann");
  assert.equal((await as("bob", "bob's secret")).data.user, "bob");
  assert.equal((await as("ann", "bob's secret")).outcome, "http_error");
});

test("refresh tokens rotate, and outlive the process", async () => {
  const stored = [(await get(`${server}/sign-in`)).refresh_token];
  const onRefreshToken = async (token) => stored.push(token);
  const restart = (refreshToken) => load(spec, { auth: { ...CLIENT, refreshToken }, onRefreshToken });
  for (let life = 0; life < 2; life++) {
    const tools = await restart(stored.at(-1));
    for (let call = 0; call < 2; call++) {
      assert.equal((await tools.call("me")).data.user, "ann");
      await get(`${server}/expire`);
    }
  }
  assert.equal(new Set(stored).size, 5);
  assert.match((await (await restart(stored[0])).call("me")).text, /invalid_grant/);
});

test("a cancelled call hands the token request on", { timeout: 10_000 }, async () => {
  const tools = await load(spec, { auth: CLIENT });
  const controller = new AbortController();
  const [first, second] = [tools.call("me", {}, { signal: controller.signal }), tools.call("me")];
  controller.abort();
  await assert.rejects(first, { name: "AbortError" });
  assert.equal((await second).outcome, "ok");
});
