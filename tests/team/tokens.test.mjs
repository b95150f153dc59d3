// Which tokens `serve --issuer` takes, and what it tells a client that has none.
import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer, get } from "node:http";
import { createConnection } from "node:net";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { decodeJwt, importJWK, SignJWT, UnsecuredJWT } from "jose";
import { startIssuer } from "./issuer.mjs";
import { notesSpec } from "./notes.mjs";
import { AUDIENCE, post, serve, startEcho } from "./support.mjs";

const METADATA = "/.well-known/oauth-protected-resource";
const PAGE = "https://chat.example.com";
const api = await startEcho();
const spec = notesSpec(api.url);
const serveFor = (issuer, ...words) =>
  serve([spec, "--issuer", issuer.url, "--audience", AUDIENCE, ...words]);
const issuer = await startIssuer();
const server = await serveFor(issuer, "--mcp-origins", PAGE, "--audience", "api://tools");
const now = () => Date.now() / 1000;
const statusOf = async ({ url }, token) => (await post(url, await token)).status;

/** A token under the issuer's own key, with claims and a header that the issuer would not write. */
async function signed(claims = {}, header = {}, key = issuer.keys[0]) {
  const usual = { iss: issuer.url, aud: AUDIENCE, sub: "ann", exp: Math.floor(now()) + 600 };
  const { alg = "RS256" } = header;
  const jwt = new SignJWT({ ...usual, ...claims }).setProtectedHeader({ alg, kid: key.kid, ...header });
  return jwt.sign(await importJWK(key, alg));
}

const strangersKey = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });

test("a client with no token is told where the metadata is", async () => {
  const { status, headers } = await post(server.url);
  assert.equal(status, 401);
  const challenge = `Bearer resource_metadata="https://tools.example.com${METADATA}/mcp"`;
  assert.equal(headers.get("www-authenticate"), challenge);
  for (const path of [`${METADATA}/mcp`, METADATA]) {
    assert.deepEqual(await (await fetch(new URL(path, server.url))).json(), {
      resource: AUDIENCE,
      authorization_servers: [issuer.url],
      bearer_methods_supported: ["header"],
    });
  }
  assert.equal((await fetch(new URL(`${METADATA}/other`, server.url))).status, 404);
});

test("every method needs a token, and only in the header", async () => {
  for (const method of ["GET", "DELETE"]) assert.equal((await fetch(server.url, { method })).status, 401);
  assert.equal((await post(`${server.url}?access_token=${await issuer.token("ann")}`)).status, 401);
});

test("a page can read the challenge and the metadata", async () => {
  const { headers } = await post(server.url, undefined, "tools/list", {}, { origin: PAGE });
  assert.equal(headers.get("access-control-allow-origin"), PAGE);
  assert.match(headers.get("access-control-expose-headers"), /www-authenticate/);
  for (const [url, method, allowed] of [
    [server.url, "POST", PAGE],
    [new URL(METADATA, server.url), "GET", "*"],
  ]) {
    const asking = {
      "access-control-request-method": method,
      "access-control-request-headers": "authorization",
    };
    const answer = await fetch(url, { method: "OPTIONS", headers: { origin: PAGE, ...asking } });
    assert.equal(answer.status, 200);
    assert.equal(answer.headers.get("access-control-allow-origin"), allowed);
    assert.equal(answer.headers.get("access-control-allow-headers"), "authorization");
  }
  const elsewhere = { origin: "https://other.example.com" };
  assert.equal((await post(server.url, await signed(), "tools/list", {}, elsewhere)).status, 403);
});

const good = {
  "the issuer's own": () => issuer.token("ann"),
  "one of several audiences": () => signed({ aud: ["account", AUDIENCE] }),
  "the second --audience": () => signed({ aud: "api://tools" }),
  "times with fractions": () => signed({ exp: now() + 600.25, nbf: now() - 0.5 }),
  "a clock that is a little ahead": () => signed({ nbf: Math.floor(now()) + 20 }),
  "the type JWT": () => signed({}, { typ: "JWT" }),
  "no key id": () => signed({}, { kid: undefined }),
  PS256: () => signed({}, { alg: "PS256" }),
};
for (const [name, make] of Object.entries(good)) {
  test(`a token is taken: ${name}`, async () => assert.equal(await statusOf(server, make()), 200));
}

const withSubject = (token, sub) => {
  const payload = Buffer.from(JSON.stringify({ ...decodeJwt(token), sub })).toString("base64url");
  return token.split(".").with(1, payload).join(".");
};
const sharedSecret = () => ({ kty: "oct", k: issuer.keys[0].n, kid: issuer.keys[0].kid });
const bad = {
  "for another audience": [() => issuer.token("ann", { audience: `${AUDIENCE}2` }), /another audience/],
  "with no audience": [() => signed({ aud: undefined }), /another audience/],
  "from another issuer": [() => signed({ iss: `${issuer.url}/` }), /another issuer/],
  "with no issuer": [() => signed({ iss: undefined }), /another issuer/],
  expired: [() => signed({ exp: now() - 2 }), /expired/],
  "with no end": [() => signed({ exp: undefined }), /lacks sub or exp/],
  "not valid yet": [() => signed({ nbf: now() + 300 }), /not valid yet/],
  "with no subject": [() => signed({ sub: "" }), /lacks sub or exp/],
  "bound to a key": [() => signed({ cnf: { jkt: "a" } }), /bound to a key/],
  "of another kind": [() => signed({}, { typ: "logout+jwt" }), /not an access token/],
  "under another key": [() => signed({}, { kid: issuer.keys[0].kid }, strangersKey), /not signed/],
  changed: [async () => withSubject(await signed(), "bob"), /not signed/],
  unsigned: [async () => new UnsecuredJWT(decodeJwt(await signed())).encode(), /not a JWT signed/],
  "under an HMAC": [() => signed({}, { alg: "HS256" }, sharedSecret()), /not a JWT signed/],
  opaque: [() => "2YotnFZFEjr1zCsicMWpAA", /not a JWT signed/],
  "too large": [() => signed({ groups: "g".repeat(30_000) }), /limit of 32 KiB/],
};
for (const [name, [make, reason]] of Object.entries(bad)) {
  test(`a token is refused: ${name}`, async () => {
    const { status, headers } = await post(server.url, await make(), "tools/call", { name: "list_notes" });
    assert.equal(status, 401);
    assert.match(headers.get("www-authenticate"), /^Bearer error="invalid_token", .*resource_metadata="/);
    assert.match(headers.get("www-authenticate"), reason);
    assert.deepEqual(api.requests, []);
  });
}

test("refused tokens are counted by their reason, and cannot fill the log", async () => {
  const words = [spec, "--issuer", issuer.url, "--audience", AUDIENCE, "--metrics-token", "env:METRICS"];
  const own = await serve(words, { METRICS: "metrics-token" });
  const token = await signed({ aud: "api://other" });
  for (let count = 0; count < 25; count++) await post(own.url, token);
  const reason = "The token is for another audience";
  const headers = { authorization: "Bearer metrics-token" };
  const metrics = await (await fetch(new URL("/metrics", own.url), { headers })).text();
  assert.ok(metrics.includes(`toolspan_invalid_tokens_total{reason="${reason}"} 25\n`), metrics);
  const lines = [1, 10].map((count) => `Refused a token: ${reason} (${count} so far)`);
  assert.deepEqual(own.log().match(/Refused.*/g), lines);
});

test("a token that was taken is refused once it has expired", async () => {
  const token = await issuer.token("ann", { expiresIn: 3 });
  assert.equal(await statusOf(server, token), 200);
  await sleep(decodeJwt(token).exp * 1000 - Date.now() + 50);
  assert.equal(await statusOf(server, token), 401);
});

test("keys of each kind are read, beside those that cannot be used", async () => {
  const kinds = {
    ES256: ["ec", { namedCurve: "P-256" }],
    ES384: ["ec", { namedCurve: "P-384" }],
    EdDSA: ["ed25519"],
  };
  const keyOf = (kid, kind) => ({
    ...generateKeyPairSync(...kind).privateKey.export({ format: "jwk" }),
    kid,
  });
  const own = await startIssuer();
  const keys = Object.entries(kinds).map(([alg, kind]) => keyOf(alg, kind));
  const forEncryption = { ...strangersKey, kid: "enc", use: "enc" };
  own.keys.push(keyOf("P-521", ["ec", { namedCurve: "P-521" }]), forEncryption, ...keys);
  own.rotate();
  const server = await serveFor(own);
  for (const key of keys) {
    assert.equal(await statusOf(server, signed({ iss: own.url }, { alg: key.kid }, key)), 200, key.kid);
  }
  assert.equal(await statusOf(server, signed({ iss: own.url }, { kid: "enc" }, strangersKey)), 401);
});

test("a new key is taken at once, and a withdrawn one takes its tokens with it", async () => {
  const own = await startIssuer();
  const server = await serveFor(own);
  const first = await own.token("ann");
  assert.equal(await statusOf(server, first), 200);
  own.rotate();
  assert.equal(await statusOf(server, own.token("ann")), 200);
  assert.equal(await statusOf(server, first), 200);
  own.rotate({ withdraw: true });
  assert.equal(await statusOf(server, own.token("ann")), 200);
  assert.equal(await statusOf(server, first), 401);
});

test("callers cannot make it ask the issuer often", async () => {
  const own = await startIssuer();
  const server = await serveFor(own);
  const readings = () => own.requests.filter((path) => path === "/jwks").length;
  for (const user of ["ann", "bob"]) assert.equal(await statusOf(server, own.token(user)), 200);
  assert.equal(readings(), 1);
  const started = now();
  for (let number = 0; number < 40; number++) {
    assert.equal(await statusOf(server, signed({ iss: own.url }, { kid: `key-${number}` })), 401);
  }
  assert.ok(readings() <= 4 + (now() - started) / 5, `${readings()} readings`);
});

test("while the issuer is down, known keys serve and an unknown one must wait", async () => {
  const own = await startIssuer();
  const early = await serveFor(own);
  await own.stop();
  const late = await serveFor(own);
  assert.match(late.log(), /Warning: the issuer's keys cannot be read/);
  assert.equal(await statusOf(early, own.token("ann")), 200);
  own.rotate();
  const token = await own.token("ann");
  for (const { url } of [early, late]) {
    const { status, headers } = await post(url, token);
    assert.deepEqual([status, headers.get("retry-after")], [503, "5"]);
  }
  await own.start();
  for (const server of [early, late]) assert.equal(await statusOf(server, token), 200);
});

test("a mistake in the flags is named at the start", async () => {
  const usual = ["--issuer", issuer.url, "--audience", AUDIENCE];
  for (const [words, reason] of [
    [["--issuer", issuer.url], /--audience/],
    [["--audience", AUDIENCE], /--issuer/],
    [["--issuer", `${issuer.url}/`, "--audience", AUDIENCE], /its metadata calls it "http:[^"]*\d"/],
    [["--issuer", "http://login.invalid", "--audience", AUDIENCE], /--issuer takes an https URL/],
    [["--issuer", issuer.url, "--audience", "tools"], /--audience takes an https URL/],
    [[...usual, "--mcp-token", "env:HOME"], /cannot be used with/],
    [[...usual, "--mcp-scopes", "read write"], /put commas between/],
    [[...usual, "--context", "claims.sub=ann"], /comes from each token/],
  ]) {
    await assert.rejects(serve([spec, ...words]), reason);
  }
});

test("a connection outlasts a refusal that came before the body", async () => {
  const { hostname, port } = new URL(server.url);
  const socket = createConnection(port, hostname).setEncoding("latin1");
  const closed = once(socket, "close");
  for (let round = 0; round < 2; round++) {
    const answered = once(socket, "data");
    socket.write(`POST /mcp HTTP/1.1\r\nHost: ${hostname}\r\nContent-Length: 2\r\n\r\n`);
    await sleep(50);
    socket.write("{}");
    assert.match(String(await Promise.race([answered, closed])), /^HTTP\/1.1 401/);
  }
  socket.destroy();
});

test("an issuer with a path is found where OpenID Connect has it, and a proxy may keep the public name", async () => {
  const { keys } = await (await fetch(`${issuer.url}/jwks`)).json();
  const realm = createServer(({ url }, response) => {
    const document = { "/realms/a/.well-known/openid-configuration": metadata, "/certs": { keys } }[url];
    response.writeHead(document ? 200 : 404).end(JSON.stringify(document));
  });
  await once(realm.listen(0, "127.0.0.1").unref(), "listening");
  const origin = `http://127.0.0.1:${realm.address().port}`;
  const metadata = { issuer: `${origin}/realms/a`, jwks_uri: `${origin}/certs` };
  const { url } = await serveFor({ url: metadata.issuer });
  const authorization = `Bearer ${await signed({ iss: metadata.issuer })}`;
  for (const [host, status] of Object.entries({ "tools.example.com": 405, "other.example.com": 421 })) {
    const [response] = await once(get(url, { headers: { host, authorization } }), "response");
    assert.equal(response.resume().statusCode, status);
  }
});
