// What Node has and a browser lacks: files, the environment, and control over TLS and proxies.
import { createReadStream, readFileSync, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Dispatcher } from "undici";
import { ToolspanError } from "./error.js";
import type { Fetch } from "./host.js";
import { watchAddress } from "./node-addresses.js";
import { beforeExit } from "./node-exit.js";
import { lookNow, perform, stamp } from "./node-file-steps.js";
import { keychain, readKeychainNow } from "./node-keychain.js";
import type { Connection, Platform } from "./platform.js";
import { failed, type Reply, reply } from "./replies.js";

const PROXY_VARIABLES = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"];
const hasProxy = (): boolean => PROXY_VARIABLES.some((name) => process.env[name]);

async function list(folder: string): Promise<Reply> {
  const found = (await readdir(folder, { withFileTypes: true })).filter((entry) => !entry.isDirectory());
  const urls = found.map((file) => pathToFileURL(join(folder, file.name)).href);
  return reply("folder", urls);
}

async function read(url: string, limit: number): Promise<Reply> {
  try {
    if (statSync(new URL(url)).isDirectory()) return await list(fileURLToPath(url));
    const chunks = await createReadStream(new URL(url), { end: limit, highWaterMark: 1 << 20 }).toArray();
    return { json: '"content"', content: Buffer.concat(chunks) };
  } catch (error) {
    return failed((error as Error).message);
  }
}

function tlsSettings(verifySsl: boolean | string): { ca?: string; rejectUnauthorized?: boolean } {
  if (typeof verifySsl !== "string") return verifySsl === false ? { rejectUnauthorized: false } : {};
  try {
    const ca = readFileSync(verifySsl, "utf8");
    if (!ca.includes("CERTIFICATE-----")) throw new Error("it holds no PEM certificate");
    return { ca };
  } catch (error) {
    throw new ToolspanError(
      `\`verifySsl\` names ${verifySsl}, which is no CA file: ${(error as Error).message}`,
      "invalid_option",
    );
  }
}

function connect(verifySsl: boolean | string): Connection | undefined {
  if (verifySsl === true && !hasProxy()) return undefined;
  const tls = tlsSettings(verifySsl);
  // Bun swaps undici for a stub. Its own `fetch` takes these settings, and reads the proxy variables.
  if (process.versions.bun)
    return { fetch: (url, init) => fetch(url, { ...init, tls } as RequestInit), async close() {} };
  let dispatcher: Dispatcher | undefined;
  return {
    async fetch(url, init) {
      const { default: undici } = await import("undici");
      dispatcher ??= new undici.EnvHttpProxyAgent({ connect: tls, requestTls: tls, proxyTunnel: false });
      return (undici.fetch as unknown as Fetch)(url, { ...init, dispatcher } as RequestInit);
    },
    async close() {
      const closing = dispatcher;
      dispatcher = undefined;
      await closing?.close();
    },
  };
}

export const node: Partial<Platform> = {
  base64: (bytes) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("base64"),
  environment: () => process.env,
  urlOf: (path) => pathToFileURL(path).href,
  read,
  system: { file: perform, fileNow: lookNow, stamp, keychain, readKeychainNow },
  beforeExit,
  connect,
  watch: (url, refuses) => watchAddress(url, refuses, hasProxy),
  warn: (message) => process.emitWarning(message, "ToolspanWarning"),
};
