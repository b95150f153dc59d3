import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { after } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

export { AUDIENCE } from "./issuer.mjs";
export const toolspan = process.env.TOOLSPAN ?? join(dirname(process.env.PYTHON ?? "python3"), "toolspan");
export const folder = mkdtempSync(join(tmpdir(), "toolspan-team-"));
const STATELESS = "2026-07-28";

const cleanUps = [];
after(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
  rmSync(folder, { recursive: true, force: true });
});

/** Writes JSON to the tests' folder, and gives its path. */
export function saved(name, value) {
  const path = join(folder, name);
  writeFileSync(path, JSON.stringify(value));
  return path;
}

/** For a server whose audience must be its real address. */
export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** An API that answers each request with that request, or with a file for a `.zip`, and keeps them all. */
export async function startEcho() {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const seen = { method, url, headers, body: await text(request) };
    requests.push(seen);
    if (url.endsWith(".zip")) response.setHeader("content-type", "application/zip").end("PK\x03\x04\0");
    else response.setHeader("content-type", "application/json").end(JSON.stringify(seen));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

/** Starts `toolspan serve`, on a free port unless `words` name one. It fails with the log if the server ends first. */
export function serve(words, env = {}) {
  const port = words.includes("--port") ? [] : ["--port", "0"];
  const child = spawn(toolspan, ["serve", ...words, ...port], { env: { ...process.env, ...env } });
  cleanUps.push(() => child.kill("SIGKILL"));
  let log = "";
  return new Promise((resolve, reject) => {
    child.stderr.on("data", (more) => {
      log += more;
      const [, url] = log.match(/Listening on (\S+)\n/) ?? [];
      if (url) resolve({ url, child, log: () => log });
    });
    child.on("error", reject).on("close", () => reject(new Error(log)));
  });
}

/** The official client. `token` is a JWT, a function that gives one, or the SDK's own `OAuthClientProvider`. */
export async function connect(url, token, { era = "modern", onElicit, elicitation = {} } = {}) {
  const negotiation = era === "modern" ? { versionNegotiation: { mode: { pin: STATELESS } } } : {};
  const capabilities = onElicit ? { elicitation } : {};
  const client = new Client({ name: "test", version: "1" }, { capabilities, ...negotiation });
  if (onElicit) client.setRequestHandler("elicitation/create", ({ params }) => onElicit(params));
  const current = async () => (typeof token === "function" ? token() : token);
  const authProvider = typeof token === "object" ? token : { token: current };
  cleanUps.push(() => client.close());
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { authProvider }));
  return client;
}

/** One request of the stateless era, for a test that must see the status and the headers. */
export async function post(url, token, method = "tools/list", params = {}, headers = {}) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": STATELESS,
    "io.modelcontextprotocol/clientInfo": { name: "test", version: "1" },
    "io.modelcontextprotocol/clientCapabilities": { elicitation: { form: {}, url: {} } },
  };
  const response = await fetch(url, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      "mcp-protocol-version": STATELESS,
      "mcp-method": method,
      ...(params.name && { "mcp-name": params.name }),
      ...(token && { authorization: `Bearer ${token}` }),
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } }),
  });
  const body = await response.text();
  const message = response.headers.get("content-type") === "application/json" ? JSON.parse(body) : {};
  return { status: response.status, headers: response.headers, text: body, ...message };
}
