// Names that resolve to private addresses. A proxy on loopback plays the public side.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import dns from "node:dns";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { test } from "node:test";
import undici from "undici";
import { load } from "../../npm/dist/node.js";
import { api, SPEC } from "./loopback.mjs";
import { python } from "./support.mjs";

const PUBLIC = "http://public.example.com";
const NO_PROXY = "inner.example.com,other.example.com";

for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) delete process.env[name];
const { lookup } = dns;
dns.lookup = (_name, ...rest) => lookup("127.0.0.1", ...rest);

/** Each sets up one way of sending, and gives the options for it. */
const ways = {
  "the environment's proxy"(t, httpProxy) {
    Object.assign(process.env, { HTTP_PROXY: httpProxy, NO_PROXY });
    t.after(() => delete process.env.HTTP_PROXY);
    return {};
  },
  "a global dispatcher that tunnels"(t, httpProxy) {
    const before = undici.getGlobalDispatcher();
    undici.setGlobalDispatcher(new undici.EnvHttpProxyAgent({ httpProxy, noProxy: NO_PROXY }));
    t.after(() => undici.setGlobalDispatcher(before));
    return {};
  },
  "a replaced global fetch"(t, httpProxy) {
    const [real, dispatcher] = [fetch, new undici.ProxyAgent(httpProxy)];
    const isDirect = (url) => NO_PROXY.includes(new URL(url).hostname);
    t.mock.method(globalThis, "fetch", (url, init) =>
      real(url, isDirect(url) ? init : { ...init, dispatcher }),
    );
    return {};
  },
  "the program's own fetch"(_, httpProxy) {
    const dispatcher = new undici.EnvHttpProxyAgent({ httpProxy, noProxy: NO_PROXY });
    return { fetch: (url, init) => undici.fetch(url, { ...init, dispatcher }) };
  },
};

function tunnel(socket, port) {
  socket.write("HTTP/1.1 200 OK\r\n\r\n");
  pipeline(socket, connect(port, "127.0.0.1"), socket, () => {});
}

async function network(t, way) {
  const naming = (url) => [200, { ...SPEC, servers: [{ url }] }];
  const inner = await api(t, ({ path, headers }) => {
    if (path === "/openapi.json") return naming(`http://other.example.com:${inner.port}`);
    return [200, { agent: headers["user-agent"] }, { ETag: '"7"', "Set-Cookie": "a=b" }];
  });
  inner.url = `http://inner.example.com:${inner.port}`;
  const proxy = await api(t, ({ path, headers }) => {
    if (!headers.host.startsWith("public.")) return [200, "through the proxy"];
    if (path.endsWith("/openapi.json")) return naming(proxy.named ?? inner.url);
    return [307, "", { location: `${inner.url}/me` }];
  });
  // Every tunnel leads back to the proxy itself.
  proxy.server.on("connect", (_, socket) => tunnel(socket, proxy.port));
  const options = way(t, `http://proxy.example.com:${proxy.port}`);
  return { inner, proxy, open: (source, more) => load(source, { ...options, ...more }) };
}

function assertStopped({ outcome, text }) {
  assert.equal(outcome, "transport_error");
  assert.match(text, /private address \(127\.0\.0\.1\)/);
  assert.doesNotMatch(text, /unknown/);
}

for (const [name, way] of Object.entries(ways)) {
  test(`${name}: a public spec or API cannot lead to one`, async (t) => {
    const { inner, open } = await network(t, way);
    assertStopped(await (await open(`${PUBLIC}/openapi.json`)).call("add", {}, { approved: true }));
    assertStopped(await (await open(SPEC, { baseUrl: PUBLIC })).call("me"));
    assert.equal(inner.sockets.length, 0);
  });

  test(`${name}: the program may name one`, async (t) => {
    const { inner, open } = await network(t, way);
    assert.ok((await (await open(`${PUBLIC}/openapi.json`, { allowedOrigins: [inner.url] })).call("me")).ok);
    const { headers, data } = await (await open(SPEC, { baseUrl: inner.url })).call("me");
    assert.deepEqual([headers.etag, headers["set-cookie"]], ['"7"', undefined]);
    assert.match(data.agent, /^toolspan\//);
    const own = await open(SPEC, { baseUrl: inner.url, headers: { "User-Agent": "shop/1" } });
    assert.equal((await own.call("me")).data.agent, "shop/1");
  });

  test(`${name}: an intranet's spec may name another`, async (t) => {
    const { inner, open } = await network(t, way);
    assert.ok((await (await open(`${inner.url}/openapi.json`)).call("me")).ok);
  });

  test(`${name}: the proxy itself may be private, even on the server's port`, async (t) => {
    const { proxy, open } = await network(t, way);
    proxy.named = `http://api.example.com:${proxy.port}`;
    assert.equal((await (await open(`${PUBLIC}/openapi.json`)).call("me")).data, "through the proxy");
  });
}

test("a connection that is already open is not used", async (t) => {
  const { inner, open } = await network(t, ways["a replaced global fetch"]);
  const tools = await open(`${PUBLIC}/openapi.json`);
  await (await fetch(`${inner.url}/first`)).text();
  await new Promise(setImmediate);
  assertStopped(await tools.call("me"));
  assert.deepEqual([inner.seen.map(({ path }) => path), inner.sockets.length], [["/first"], 1]);
});

test("over TLS, one is refused, and a proxy's tunnel is not", async (t) => {
  const program =
    "import trustme; print(trustme.CA().issue_cert('a').private_key_and_cert_chain_pem.bytes().decode())";
  const pem = execFileSync(python, ["-c", program]);
  const secure = await api(t, () => [200, "reached"], { key: pem, cert: pem });
  const { proxy, open } = await network(t, ways["the environment's proxy"]);
  proxy.server.removeAllListeners("connect").on("connect", (_, socket) => tunnel(socket, secure.port));
  const call = async (name) => {
    proxy.named = `https://${name}`;
    return (await open(`${PUBLIC}/openapi.json`, { verifySsl: false })).call("me");
  };
  assertStopped(await call(`inner.example.com:${secure.port}`));
  assert.deepEqual(secure.seen, []);
  assert.equal((await call(`api.example.com:${proxy.port}`)).data, "reached");
});

test("an intranet's spec is still that when it comes from a cache", async (t) => {
  const { inner } = await network(t, () => ({}));
  const cache = new Map();
  async function cachingFetch(url, init) {
    if (!cache.has(url)) cache.set(url, await (await fetch(url, init)).text());
    return new Response(cache.get(url));
  }
  await load(`${inner.url}/openapi.json`, { fetch: cachingFetch });
  assert.ok((await (await load(`${inner.url}/openapi.json`, { fetch: cachingFetch })).call("me")).ok);
});
