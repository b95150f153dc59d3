// `toolspan login` and the libraries' two steps, against an OpenID provider that replaces each refresh token.
import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { decodeJwt } from "jose";
import { load } from "../../npm/dist/node.js";
import { Browser } from "./browser.mjs";
import { startIssuer } from "./issuer.mjs";
import { connect, freePort, saved, serve, startEcho } from "./support.mjs";
import { Terminal } from "./terminal.mjs";

const BACK = "https://app.example.com/back";
const fixed = `http://localhost:${await freePort()}/done`;
const renewing = { grant_types: ["authorization_code", "refresh_token"] };
const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
const inEitherFlow = {
  application_type: "native",
  redirect_uris: ["http://127.0.0.1/callback"],
  grant_types: [...renewing.grant_types, "urn:ietf:params:oauth:grant-type:device_code"],
};
const issuer = await startIssuer({
  clients: [
    { client_id: "web", client_secret: "web-secret", redirect_uris: [BACK], ...renewing },
    { client_id: "fixed", client_secret: "fixed-secret", redirect_uris: [fixed] },
    { client_id: "secret", client_secret: "its-secret", ...inEitherFlow },
    {
      client_id: "key",
      token_endpoint_auth_method: "private_key_jwt",
      jwks: { keys: [publicKey.export({ format: "jwk" })] },
      ...inEitherFlow,
    },
  ],
});

// The provider's own page of the user is the API.
const spec = saved("me.json", {
  openapi: "3.1.0",
  servers: [{ url: issuer.url }],
  security: [{ openid: [] }],
  paths: { "/me": { get: { operationId: "me" } } },
  components: {
    securitySchemes: {
      openid: { type: "openIdConnect", openIdConnectUrl: "/.well-known/openid-configuration" },
    },
  },
});

async function imported(env) {
  const terminal = new Terminal(env);
  await terminal.succeed("import", spec, "--provider", "id", "--accept-all");
  const me = async () => JSON.parse(await terminal.succeed("call", terminal.catalog, "me")).sub;
  const signIn = async (user, ...flags) => {
    const login = terminal.start("login", "id", ...flags);
    const page = await new Browser(user).visit(await login.address());
    return { page, ...(await login.ended) };
  };
  return { terminal, me, signIn };
}

test("after a login the command, a server and a library take turns at one refresh token", async () => {
  const { terminal, me, signIn } = await imported();
  assert.match((await terminal.run("call", terminal.catalog, "me")).printed, /`toolspan login id`/);
  const { page, status, printed } = await signIn("ann", "--client-id", "cli", "--no-browser");
  assert.deepEqual([status, page.status], [0, 200], printed);
  assert.match(page.text, /You are signed in/);

  const server = await serve([terminal.catalog, "--http"], terminal.env);
  const client = await connect(server.url);
  const served = async () => JSON.parse((await client.callTool({ name: "me" })).content[0].text).sub;
  const program =
    "import toolspan; print(toolspan.Catalog('toolspan.json').toolset().call('me').data['sub'])";
  assert.deepEqual([await me(), await served(), await me()], ["ann", "ann", "ann"]);
  assert.equal(await terminal.python(program), "ann\n");

  const before = readFileSync(terminal.catalog, "utf8");
  assert.equal((await signIn("bob", "--no-browser")).status, 0);
  assert.deepEqual([await served(), await me()], ["bob", "bob"]);
  assert.equal(readFileSync(terminal.catalog, "utf8"), before);
});

test("with no browser it is the device flow", async () => {
  const { me, signIn } = await imported();
  const { status, printed } = await signIn("cyd", "--client-id", "cli");
  assert.equal(status, 0, printed);
  assert.match(printed, /Your code is [A-Z]{4}-[A-Z]{4}/);
  assert.equal(await me(), "cyd");
});

test("a client with a secret or a private key signs in by either flow, and refreshes", async () => {
  const KEY = privateKey.export({ format: "pem", type: "pkcs8" });
  const { me, signIn } = await imported({ KEY, SECRET: "its-secret" });
  for (const [user, ...flags] of [
    ["hal", "--device", "--client-id", "key", "--private-key", "env:KEY"],
    ["ida", "--no-browser"],
    ["jon", "--device", "--client-id", "secret", "--client-secret", "env:SECRET"],
  ]) {
    const { status, printed } = await signIn(user, ...flags);
    assert.equal(status, 0, printed);
    assert.equal(await me(), user);
  }
});

test("a client with a fixed port and no refresh token", async () => {
  const { me, signIn } = await imported({ SECRET: "fixed-secret" });
  const flags = ["--client-id", "fixed", "--client-secret", "env:SECRET", "--redirect-uri", fixed];
  const { status, printed } = await signIn("dee", ...flags, "--scopes", "openid", "--no-browser");
  assert.equal(status, 0, printed);
  assert.match(printed, /gave no refresh token/);
  assert.equal(await me(), "dee");
});

test("a web application takes the two steps in different processes and languages", async () => {
  const auth = { clientId: "web", clientSecret: "web-secret" };
  const client = (await load(spec)).oauthClient({ auth });
  const inPython = `
import json, sys, toolspan
tools = toolspan.load(sys.argv[1])
client = tools.oauth_client({"client_id": "web", "client_secret": "web-secret"})
print(tools.call("me", auth=client.finish(*sys.argv[2:])).data["sub"])`;
  const comeBack = async (user) => {
    const { url, pending } = await client.begin(BACK);
    return [pending, (await new Browser(user).visit(url, BACK)).url];
  };
  assert.equal(await new Terminal().python(inPython, spec, ...(await comeBack("eve"))), "eve\n");

  const [pending, callback] = await comeBack("fay");
  const refused = { kind: "sign_in_refused" };
  await assert.rejects(client.finish(pending, callback.replace(/&iss=[^&]*/, "")), refused);
  await assert.rejects(client.finish((await client.begin(BACK)).pending, callback), refused);
  const stored = JSON.stringify(await client.finish(pending, callback));
  const { data } = await (await load(spec)).call("me", {}, { auth: JSON.parse(stored) });
  assert.equal(data.sub, "fay");
  await assert.rejects(client.finish(pending, callback), refused);
});

test("the device flow in a library can be stopped", async () => {
  const client = (await load(spec)).oauthClient({ auth: { clientId: "cli" } });
  const { url, userCode, completeUrl, pending } = await client.beginDevice();
  assert.equal(completeUrl, `${url}?user_code=${userCode}`);
  await assert.rejects(client.finishDevice(pending, { signal: AbortSignal.timeout(20) }), {
    name: "TimeoutError",
  });
});

test("a token exchange finds its endpoint at the issuer", async () => {
  const api = await startEcho();
  const auth = {
    clientId: "toolspan",
    clientSecret: "toolspan-secret",
    issuer: issuer.url,
    params: { audience: "https://api" },
  };
  const tools = await load(spec, { baseUrl: api.url });
  await tools.call("me", {}, { auth: { ...auth, subjectToken: await issuer.token("gus") } });
  const { sub, aud } = decodeJwt(api.requests[0].headers.authorization.replace("Bearer ", ""));
  assert.deepEqual([sub, aud], ["gus", "https://api"]);
});
