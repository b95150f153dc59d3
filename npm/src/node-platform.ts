// What Node has and a browser lacks: files, the environment, and control over TLS and proxies.
import { hasSubscribers } from "node:diagnostics_channel";
import { createReadStream, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Dispatcher } from "undici";
import type { Fetch } from "./host.js";
import { watchAddress } from "./node-addresses.js";
import { watchCompression } from "./node-compression.js";
import { beforeExit } from "./node-exit.js";
import { locate, lookNow, perform, spool, stamper } from "./node-file-steps.js";
import { keychain, readKeychainNow } from "./node-keychain.js";
import { TlsFiles } from "./node-tls.js";
import { withBodyInDispatcher } from "./node-upload.js";
import type { CertificateFiles, Connections, Platform } from "./platform.js";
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

function connect(caFile?: string, clientCert?: CertificateFiles): Connections {
  const isProxied = hasProxy();
  const files = new TlsFiles(caFile, clientCert);
  // A connection that was made in one way must not serve a request that asks for another.
  const dispatchers = new Map<string, Dispatcher>();
  return {
    fetchFor({ verification, client_cert }, isStreamed) {
      const isPlain = verification.trust === "system" && !client_cert && !isProxied;
      if (isPlain && !isStreamed) return undefined;
      // Bun swaps undici for a stub. Its own `fetch` takes these settings, and reads the proxy variables.
      if (process.versions.bun)
        return (url, init) =>
          fetch(url, { ...init, tls: files.settings(verification, client_cert) } as RequestInit);
      return async (url, init) => {
        const { default: undici } = await import("undici");
        const key = JSON.stringify([verification, client_cert]);
        let dispatcher = isPlain ? undici.getGlobalDispatcher() : dispatchers.get(key);
        if (!dispatcher) {
          const tls = files.settings(verification, client_cert);
          dispatcher = new undici.EnvHttpProxyAgent({ connect: tls, requestTls: tls, proxyTunnel: false });
          dispatchers.set(key, dispatcher);
        }
        const routed = isStreamed ? withBodyInDispatcher(init, dispatcher) : { ...init, dispatcher };
        return (undici.fetch as unknown as Fetch)(url, routed as RequestInit);
      };
    },
    async close() {
      const closing = [...dispatchers.values()];
      dispatchers.clear();
      await Promise.all(closing.map((dispatcher) => dispatcher.close()));
    },
  };
}

export const node: Partial<Platform> = {
  base64: (bytes) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("base64"),
  environment: () => process.env,
  urlOf: (path) => pathToFileURL(path).href,
  read,
  system: { file: perform, fileNow: lookNow, stamper, spool, locate, keychain, readKeychainNow },
  beforeExit,
  connect,
  watch: (url, refuses) => watchAddress(url, refuses, hasProxy),
  tracesFetch: () => hasSubscribers("undici:request:create"),
  watchCompression,
  warn: (message) => process.emitWarning(message, "ToolspanWarning"),
};
