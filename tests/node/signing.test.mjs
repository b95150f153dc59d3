// AWS signatures, private keys and client certificates. tests/python has the cases that the core alone decides.
import assert from "node:assert/strict";
import { constants, createPrivateKey, generateKeyPairSync, randomBytes, verify } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Catalog, load } from "../../npm/dist/node.js";
import { api, SPEC } from "./loopback.mjs";
import { importInProject } from "./project.mjs";
import { serving } from "./support.mjs";

const { aws, tls } = await (await fetch(await serving("tests/signing/server.py"))).json();
const file = (name) => join(tls.folder, name);
const AWS_KEY = { accessKeyId: aws.key.access_key_id, secretAccessKey: aws.key.secret_access_key };
const BANK = { baseUrl: tls.url, verifySsl: file("ca.pem"), requireApproval: false };
const RSA = generateKeyPairSync("rsa", { modulusLength: 2048 });

async function loaded(t, spec, options) {
  const tools = await load(spec, options);
  t.after(() => tools.close());
  return tools;
}

for (const service of ["execute-api", "s3"]) {
  test(`botocore agrees on awkward calls and on a long file for ${service}`, async (t) => {
    const auth = {
      type: "aws_sigv4",
      ...AWS_KEY,
      sessionToken: "session+token=",
      region: "eu-west-1",
      service,
    };
    const tools = await loaded(t, aws.spec, {
      baseUrl: aws.url,
      auth,
      requireApproval: false,
      files: tls.folder,
    });
    writeFileSync(file("data.bin"), randomBytes(2_000_000));
    const results = [];
    for (const [name, given] of [...aws.calls, ["file", { key: "k", body: "file:data.bin" }]]) {
      results.push(await tools.call(name, given));
    }
    const sent = results.filter(({ outcome }) => outcome !== "invalid_arguments");
    assert.deepEqual(
      sent.filter(({ ok }) => !ok).map(({ text }) => text),
      [],
    );
    assert.ok(sent.length > 90 && results.at(-1).ok);
  });
}

test("a signature has the right time after the computer has slept", async (t) => {
  const { url, seen } = await api(t, () => [200, {}]);
  const tools = await loaded(t, SPEC, { baseUrl: url, auth: { ...AWS_KEY, region: "auto", service: "s3" } });
  t.mock.method(Date, "now", () => Date.UTC(2040, 1, 3, 4, 5, 6));
  await tools.call("me");
  assert.equal(seen[0].headers["x-amz-date"], "20400203T040506Z");
});

/** The form of the token request that `auth` leads to. */
async function tokenRequest(t, auth) {
  const { url, seen } = await api(t, () => [200, { access_token: "issued" }]);
  const result = await (await loaded(t, SPEC, { baseUrl: url, auth: auth(`${url}/token`) })).call("me");
  assert.ok(result.ok, result.text);
  return new URLSearchParams(seen[0].body);
}

function verified(jwt, key) {
  const [header, claims, signature] = jwt.split(".");
  const [{ alg }, read] = [header, claims].map((part) => JSON.parse(Buffer.from(part, "base64url")));
  const pss = { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: constants.RSA_PSS_SALTLEN_DIGEST };
  const how = { key, dsaEncoding: "ieee-p1363", ...(alg.startsWith("PS") && pss) };
  const hash = alg === "EdDSA" ? null : `sha${alg.slice(2)}`;
  assert.ok(verify(hash, Buffer.from(`${header}.${claims}`), how, Buffer.from(signature, "base64url")));
  return { alg, ...read };
}

const curve = (namedCurve) => generateKeyPairSync("ec", { namedCurve });
for (const [algorithm, { privateKey, publicKey }, type] of [
  ...["RS256", "RS384", "RS512"].map((name) => [name, RSA, "pkcs1"]),
  ...["PS256", "PS384", "PS512"].map((name) => [name, RSA, "pkcs8"]),
  ["ES256", curve("P-256"), "sec1"],
  ["ES384", curve("P-384"), "pkcs8"],
  ["ES512", curve("P-521"), "sec1"],
  ["EdDSA", generateKeyPairSync("ed25519"), "pkcs8"],
]) {
  test(`WebCrypto signs with ${algorithm}, from ${type}`, async (t) => {
    const client = { clientId: "app", privateKey: privateKey.export({ type, format: "pem" }), algorithm };
    const form = await tokenRequest(t, (tokenUrl) => ({ ...client, tokenUrl }));
    const { alg, iss, sub } = verified(form.get("client_assertion"), publicKey);
    assert.deepEqual([alg, iss, sub], [algorithm, "app", "app"]);
  });
}

test("a service account's file serves in its own spelling, beside ours", async (t) => {
  const account = {
    type: "service_account",
    project_id: "shop",
    private_key: RSA.privateKey.export({ type: "pkcs8", format: "pem" }),
    client_email: "agent@example.com",
  };
  const form = await tokenRequest(t, (token_uri) => ({
    ...account,
    token_uri,
    scopes: ["a", "b"],
    keyId: "k",
  }));
  const { iss, scope } = verified(form.get("assertion"), RSA.publicKey);
  assert.deepEqual([iss, scope], ["agent@example.com", "a b"]);
});

test("toolspan/core says which entry signs", async () => {
  const core = await importInProject("toolspan/core");
  const privateKey = RSA.privateKey.export({ type: "pkcs8", format: "pem" });
  const refusal = { message: /cannot sign.*`toolspan` and toolspan\.wasm/ };
  for (const auth of [AWS_KEY, { clientId: "app", privateKey }]) {
    await assert.rejects(core.load(SPEC, { auth }), refusal);
    await assert.rejects((await core.load(SPEC, { baseUrl: aws.url })).call("me", {}, { auth }), refusal);
  }
});

test("a client certificate is offered to the API, and not where that redirects to", async (t) => {
  writeFileSync(
    file("saved.pem"),
    `\ufeff${readFileSync(file("both.pem"), "utf8").replaceAll("\n", "\r\n")}`,
  );
  for (const clientCert of [
    file("both.pem"),
    file("saved.pem"),
    [file("cert.pem"), pathToFileURL(file("key.pem"))],
  ]) {
    const tools = await loaded(t, tls.url, { ...BANK, clientCert, allowedOrigins: [tls.other] });
    assert.ok((await tools.call("me")).ok);
    assert.deepEqual((await tools.call("add")).data, { offered: false });
  }
});

test("a server's refusal is explained", async (t) => {
  const tools = await loaded(t, SPEC, { ...BANK, clientCert: file("stranger.pem") });
  assert.match((await tools.call("add")).text, /the server (may have )?refused the client certificate/);
});

test("a mistake in its files shows at load", async () => {
  const lock = { type: "pkcs8", format: "pem", cipher: "aes-256-cbc", passphrase: "password" };
  writeFileSync(file("locked.pem"), createPrivateKey(readFileSync(file("key.pem"))).export(lock));
  for (const [clientCert, message] of [
    [file("nowhere.pem"), /nowhere.pem for the client certificate: ENOENT/],
    [file("cert.pem"), /no private key in PEM/],
    [[file("cert.pem"), file("stranger.pem")], /the key is not the certificate's/],
    [[file("cert.pem"), file("locked.pem")], /the key is encrypted/],
    [readFileSync(file("both.pem"), "utf8"), /`clientCert` must be the path of a PEM file/],
  ]) {
    await assert.rejects(load(SPEC, { clientCert }), { kind: "invalid_option", message });
  }
  await assert.rejects(load(SPEC, { clientCert: file("both.pem"), fetch }), /`clientCert` needs Node/);
});

test("a provider keeps its own client certificate", async (t) => {
  const catalog = await Catalog.open(file("toolspan.json"));
  t.after(() => catalog.close());
  const settings = { baseUrl: tls.url, verifySsl: file("ca.pem") };
  await catalog.addProvider("bank", tls.url, {
    ...settings,
    clientCert: [file("cert.pem"), file("key.pem")],
  });
  await catalog.addProvider("other", SPEC, { ...settings, prefix: "other" });
  const { providers } = JSON.parse(readFileSync(file("toolspan.json")));
  assert.deepEqual(providers.bank.settings.client_cert, ["cert.pem", "key.pem"]);
  assert.deepEqual([(await catalog.execute("me")).ok, (await catalog.execute("other_me")).ok], [true, false]);
});
