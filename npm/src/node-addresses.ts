// The address behind a name: which one has answered, and whether a request may go there.
//
// undici, which is Node's `fetch`, announces each connection and each request on diagnostics channels. Listening
// there sees the very socket, new or kept alive, under whatever `fetch` or dispatcher the program has set.
import { subscribe } from "node:diagnostics_channel";
import type { Socket } from "node:net";
import type { AddressWatch, Refuses } from "./platform.js";

interface Watch extends AddressWatch {
  url: URL;
  refuses: Refuses | undefined;
}

const REMEMBERED_URLS = 256;

const recentPeers = new Map<string, string>();
let isListening = false;
/** By origin. */
const watches = new Map<string, Set<Watch>>();
/** The origin for which undici is opening a socket at this very moment. */
let connecting: string | undefined;

function onBeforeConnect(message: unknown): void {
  const { protocol, host } = (message as { connectParams: URL }).connectParams;
  connecting = `${protocol}//${host}`;
  queueMicrotask(() => {
    connecting = undefined;
  });
}

/** Stops a socket between its lookup and its connection. Node 20 announces only those without TLS. */
function onSocket(message: unknown): void {
  const [{ socket }, waiting] = [message as { socket: Socket }, watches.get(connecting ?? "")];
  connecting = undefined;
  if (!waiting) return;
  socket.on("lookup", (error, address, _family, name) => {
    if (error) return;
    const concerned = [...waiting].filter(({ url }) => url.hostname === name);
    // One that may go there could be the owner of this socket. The others are stopped before they send.
    if (concerned.length > 0 && concerned.every(({ refuses }) => refuses?.(address))) {
      refuse(socket, address, concerned);
    }
  });
}

/** Comes just before the first byte of a request is written. */
function onSendHeaders(message: unknown): void {
  const { request, socket } = message as {
    request: { origin: string | URL; path: string };
    socket: Socket & { _host?: string | null };
  };
  const address = socket.remoteAddress;
  for (const watch of watches.get(String(request.origin).replace(/\/$/, "")) ?? []) {
    const { hostname, port, protocol, pathname, search } = watch.url;
    // The socket of a tunnel leads to the proxy, which may be anywhere.
    const isDirect =
      socket._host === hostname && socket.remotePort === Number(port || (protocol === "https:" ? 443 : 80));
    if (!address || !isDirect) continue;
    // A `fetch` of the program's may have changed the path, so the refusal holds for the whole origin.
    if (watch.refuses?.(address)) refuse(socket, address, [watch]);
    else if (request.path === pathname + search) watch.peer ??= address;
  }
}

function refuse(socket: Socket, address: string, concerned: Watch[]): void {
  for (const watch of concerned) watch.refused = address;
  socket.destroy(new Error(`${address} is a private address`));
}

function startListening(): void {
  isListening = true;
  subscribe("undici:client:beforeConnect", onBeforeConnect);
  subscribe("net.client.socket", onSocket);
  subscribe("undici:client:sendHeaders", onSendHeaders);
}

/** An answer from the cache of a program's `fetch` has no socket. It came from where it first did. */
function remembered(url: string, peer = recentPeers.get(url)): string | undefined {
  recentPeers.delete(url);
  if (peer) recentPeers.set(url, peer);
  if (recentPeers.size > REMEMBERED_URLS) recentPeers.delete(recentPeers.keys().next().value as string);
  return peer;
}

function listen(url: URL, refuses: Refuses | undefined): AddressWatch {
  if (!isListening) startListening();
  const ofOrigin = watches.get(url.origin) ?? new Set();
  const watch: Watch = {
    url,
    refuses,
    end() {
      watch.peer = remembered(url.href, watch.peer);
      if (ofOrigin.delete(watch) && ofOrigin.size === 0) watches.delete(url.origin);
    },
  };
  watches.set(url.origin, ofOrigin.add(watch));
  return watch;
}

/** The `fetch` of Bun and of Deno shows no socket, so the name is looked up before it. */
async function lookUp(url: URL, refuses: Refuses | undefined): Promise<AddressWatch> {
  const { default: dns } = await import("node:dns/promises");
  const found = await dns.lookup(url.hostname, { all: true }).catch(() => []);
  const addresses = found.map(({ address }) => address);
  return { peer: addresses[0], refused: refuses && addresses.find(refuses), end() {} };
}

/** `mayBeProxied` says that something else may resolve the name. */
export function watchAddress(
  url: URL,
  refuses: Refuses | undefined,
  mayBeProxied: () => boolean,
): AddressWatch | Promise<AddressWatch> | undefined {
  if (!process.versions.bun && !process.versions.deno) return listen(url, refuses);
  return mayBeProxied() ? undefined : lookUp(url, refuses);
}
