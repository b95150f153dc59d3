// Per-user APIs beside shared ones: by token exchange, by a caller's own header, and from a catalog or manifests.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { decodeJwt } from "jose";
import { Browser } from "./browser.mjs";
import { startIssuer } from "./issuer.mjs";
import { connect, folder, freePort, post, saved, serve, startEcho, toolspan } from "./support.mjs";
import { CLIENT, startVendor } from "./vendor.mjs";

const port = await freePort();
const base = `http://127.0.0.1:${port}`;
const audience = `${base}/mcp`;
const ourClient = {
  client_id: "tools",
  token_endpoint_auth_method: "none",
  redirect_uris: [`${base}/sign-in/issuer`],
};
const [issuer, echo, vendor] = await Promise.all([
  startIssuer({ clients: [ourClient] }),
  startEcho(),
  startVendor(),
]);

const ENV = {
  SHARED: "the-shared-token",
  SECRET: CLIENT.secret,
  AT_ISSUER: "toolspan-secret",
  XDG_CONFIG_HOME: folder,
};
const TEAM = ["--issuer", issuer.url, "--audience", audience];
const EXCHANGE = [
  "--per-user",
  "--grant",
  "token_exchange",
  "--issuer-client-id",
  "toolspan",
  "--issuer-client-secret",
  "env:AT_ISSUER",
];
const document = {
  openapi: "3.1.0",
  info: { title: "Echo", version: "1" },
  servers: [{ url: `${echo.url}/v1` }],
  paths: { "/me": { get: { operationId: "me" } } },
};
const spec = saved("echo.json", document);

const textOf = async (server, token, name, headers) =>
  (await post(server.url, token, "tools/call", { name }, headers)).result.content[0].text;
const lastSent = () => echo.requests.at(-1).headers.authorization;

test("a caller's token is exchanged at the issuer, once, and is never passed on", async () => {
  const server = await serve([spec, ...TEAM, ...EXCHANGE], ENV);
  const tokens = {
    ann: await issuer.token("ann", { audience }),
    bob: await issuer.token("bob", { audience }),
  };
  for (const user of ["ann", "bob", "ann", "bob"]) {
    assert.equal(JSON.parse(await textOf(server, tokens[user], "me")).headers.authorization, "Bearer ***");
    const { sub, aud } = decodeJwt(lastSent().replace("Bearer ", ""));
    assert.deepEqual([sub, aud], [user, `${echo.url}/v1`]);
  }
  assert.equal(issuer.requests.filter((path) => path === "/token").length, 2);
  for (const token of Object.values(tokens)) assert.ok(!JSON.stringify(echo.requests).includes(token));
});

test("neither a spec nor a flag can have it exchanged elsewhere", async () => {
  const flows = { clientCredentials: { tokenUrl: `${echo.url}/token`, scopes: {} } };
  const luring = saved("luring.json", {
    ...document,
    components: { securitySchemes: { oauth: { type: "oauth2", flows } } },
  });
  const token = await issuer.token("ann", { audience });
  const sent = echo.requests.length;
  await textOf(await serve([luring, ...TEAM, ...EXCHANGE], ENV), token, "me");
  const misled = await serve([spec, ...TEAM, ...EXCHANGE, "--token-url", `${echo.url}/token`], ENV);
  assert.match(await textOf(misled, token, "me"), /exchanged only at their issuer/);
  assert.deepEqual(
    echo.requests.slice(sent).map((request) => request.url),
    ["/v1/me"],
  );
});

test("with no issuer, X-Upstream-Authorization is required", async () => {
  const server = await serve([spec, "--per-user", "--token", "env:SHARED"], ENV);
  const sent = echo.requests.length;
  assert.match(
    await textOf(server, undefined, "me"),
    /needs the user's own credential.*X-Upstream-Authorization/,
  );
  assert.equal(echo.requests.length, sent);
  await textOf(server, undefined, "me", { "x-upstream-authorization": "Bearer anns-own" });
  assert.equal(lastSent(), "Bearer anns-own");
  assert.match(server.log(), /Note: the API is per user and there is no --issuer/);
});

function catalog() {
  const path = join(folder, "catalog.json");
  const add = (name, source, ...flags) =>
    execFileSync(
      toolspan,
      ["import", source, "--catalog", path, "--provider", name, "--prefix", name, "--accept-all", ...flags],
      {
        env: { ...process.env, ...ENV },
        stdio: "pipe",
      },
    );
  add("wiki", spec, "--token", "env:SHARED");
  add(
    "mail",
    spec,
    "--per-user",
    "--grant",
    "token_exchange",
    "--client-id",
    "toolspan",
    "--client-secret",
    "env:AT_ISSUER",
  );
  add(
    "git",
    saved("vendor.json", vendor.spec()),
    "--per-user",
    "--client-id",
    CLIENT.id,
    "--client-secret",
    "env:SECRET",
  );
  return [path];
}

const resource = (name, value, perUser) => ({
  apiVersion: "agent.flokoa.ai/v1alpha1",
  kind: "AgentTool",
  metadata: { name },
  spec: {
    type: "openapi",
    description: name,
    openApi: { url: value.servers[0].url, openApiSchema: { value } },
    toolspan: { prefix: name, perUser },
  },
});

test("a caller's header for one API reaches no other after a reload has taken that one away", async () => {
  const [wiki, mail] = [resource("wiki", document, false), resource("mail", document, true)];
  const save = (...items) => saved("changing.json", { apiVersion: "v1", kind: "List", items });
  const server = await serve([save(wiki, mail)], ENV);
  const reload = async (...items) => {
    const logged = server.log().length;
    save(...items);
    while (!server.log().includes("Reloaded", logged)) await once(server.child.stderr, "data");
  };
  const call = (name) => textOf(server, undefined, name, { "x-upstream-authorization": "Bearer for-mail" });

  await reload(wiki);
  const sent = echo.requests.length;
  assert.match(await call("wiki_me"), /is for mail, which is no longer a per-user API/);
  assert.equal(echo.requests.length, sent);
  await reload(wiki, mail);
  await call("mail_me");
  assert.equal(lastSent(), "Bearer for-mail");
});

test("--auth can name the target of an exchange", async () => {
  const fields = ["grant=token_exchange", "client-id=toolspan", "client-secret=env:AT_ISSUER"];
  const auth = [...fields, `params.resource=${echo.url}/mail`].flatMap((field) => [
    "--auth",
    `mail:${field}`,
  ]);
  const server = await serve([saved("mail.json", resource("mail", document, true)), ...TEAM, ...auth], ENV);
  await textOf(server, await issuer.token("ann", { audience }), "mail_me");
  assert.equal(decodeJwt(lastSent().replace("Bearer ", "")).aud, `${echo.url}/mail`);
});

function manifests() {
  const items = [
    resource("wiki", document, false),
    resource("mail", document, true),
    resource("git", vendor.spec(), true),
  ];
  const credentials = [
    ["wiki=env:SHARED", `git:client_id=${CLIENT.id}`, "git:client_secret=env:SECRET"],
    ["mail:grant=token_exchange", "mail:client_id=toolspan", "mail:client_secret=env:AT_ISSUER"],
  ];
  return [
    saved("manifests.json", { apiVersion: "v1", kind: "List", items }),
    ...credentials.flat().flatMap((pair) => ["--auth", pair]),
  ];
}

for (const [source, user] of [
  [catalog, "cyd"],
  [manifests, "dee"],
]) {
  test(`each API of one agent has its own way, in ${source.name}, behind on-demand tools`, async () => {
    const server = await serve(
      [...source(), ...TEAM, "--issuer-client-id", "tools", "--port", `${port}`, "--on-demand"],
      ENV,
    );
    const client = await connect(server.url, await issuer.token(user, { audience }));
    const call = async (name) =>
      (await client.callTool({ name: "call_tool", arguments: { name, arguments: {} } })).content[0].text;

    await call("wiki_me");
    assert.equal(lastSent(), `Bearer ${ENV.SHARED}`);
    await call("mail_me");
    assert.equal(decodeJwt(lastSent().replace("Bearer ", "")).sub, user);
    const { url, text } = await new Browser(user).visit(
      (await call("git_me")).match(/http\S+\/sign-in\/\S+/)[0],
    );
    assert.ok(
      url.startsWith(`${base}/sign-in/api/git?`) && text.includes(`as you at git (${vendor.url})`),
      text,
    );
    const answer = JSON.parse(await call("git_me"));
    assert.deepEqual([answer.user, answer.tokens], [user, ["***", "***"]]);

    await client.close();
    server.child.kill("SIGKILL");
    await new Promise((resolve) => server.child.on("close", resolve));
  });
}
