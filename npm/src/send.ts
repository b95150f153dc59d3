// One exchange over `fetch`: sent once, with no redirect or cookie, and read up to a limit and a deadline.

import { core, guard } from "./binding.js";
import { Deadline } from "./deadline.js";
import { ToolspanError } from "./error.js";
import type { Fetch, HttpResponse } from "./host.js";
import { type AddressWatch, platform, type Verification } from "./platform.js";
import type { RequestData } from "./request.js";
import { Spool, SpoolError, type SpoolRecord } from "./spool.js";
import type { Failure } from "./types.js";
import { describe } from "./warn.js";

/** @internal */
export interface Outgoing {
  request: RequestData;
  timeout: number;
  stride: number;
  limit: number;
  spool: SpoolRecord | null;
  public_only: boolean;
  verification: Verification;
  user_agent: string;
}

/** Gives a body that holds files, a chunk at a time, and nothing past its end. */
type ReadChunk = (index: number) => Promise<Uint8Array | null>;

/** The core writes a URL in its normal form, and judges an address in one by itself. */
const HAS_ADDRESS = /^https?:\/\/(\[|[\d.]+[:/])/;
const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$/;
const NO_HANDSHAKE = /^ERR_SSL_.*(VERSION|HANDSHAKE|UNSUPPORTED_PROTOCOL|PACKET_LENGTH)/;
const NO_TUNNEL = /^Proxy response \(\d+\)/;
const BAD_CERTIFICATE = /CERT|UNABLE_TO_VERIFY|INVALID_CA|HOSTNAME_MISMATCH/;

/** @internal */
export async function send(
  fetch: Fetch,
  outgoing: Outgoing,
  body: Uint8Array<ArrayBuffer> | ReadChunk | undefined,
  cancel: AbortSignal | undefined,
): Promise<HttpResponse> {
  const { request, timeout, stride, limit } = outgoing;
  const reply: HttpResponse = { status: null, headers: [], body: new Uint8Array(), failure: null };
  const refusal = whyFetchRefuses(request.method, body);
  if (refusal) return { ...reply, failure: ["refused", refusal] };

  const controller = new AbortController();
  const chunks: Uint8Array[] = [];
  const deadline = new Deadline(timeout, stride);
  const compression = platform.watchCompression?.();
  let watch: AddressWatch | undefined;
  let spool: Spool | undefined;

  async function exchange(): Promise<void> {
    const { signal } = controller;
    if (platform.watch && !HAS_ADDRESS.test(request.url)) {
      watch = await platform.watch(new URL(request.url), outgoing.public_only ? isPrivate : undefined);
      if (watch?.refused) return;
    }
    const response = await fetch(request.url, {
      method: request.method,
      headers: headersOf(outgoing),
      ...(typeof body === "function" ? streamed(body, deadline) : { body: body ?? null }),
      redirect: "manual",
      credentials: "omit",
      signal,
    });
    compression?.begin(response);
    reply.status = response.status;
    reply.headers = [...response.headers];
    spool = Spool.taking(response, outgoing.spool, signal);
    if (response.body) await receive(response.body.getReader(), signal);
  }

  async function receive(
    reader: ReadableStreamDefaultReader<Uint8Array>,
    signal: AbortSignal,
  ): Promise<void> {
    let [room, size] = [limit, 0];
    while (room >= 0 && !spool?.isFull && !signal.aborted) {
      const { done, value } = await reader.read();
      if (done) {
        await compression?.check(size);
        return spool?.size ? spool.write(chunks.splice(0)) : undefined;
      }
      chunks.push(value);
      size += value.length;
      room -= value.length;
      if (!spool) continue;
      deadline.advance(value.length);
      if (room < 0) {
        await spool.write(chunks.splice(0));
        room = stride;
      }
    }
    await reader.cancel();
  }

  try {
    // A caller's own `fetch` may ignore its signal, so nothing here waits on that alone.
    if (await deadline.passesBefore(exchange(), cancel)) reply.failure = ["timeout", ""];
  } catch (error) {
    reply.failure = classify(error);
  }
  watch?.end();
  compression?.end();
  if (watch?.refused && reply.status === null) reply.failure = ["private", watch.refused];
  if (reply.failure || cancel?.aborted) controller.abort();
  await spool?.idle();
  return {
    status: reply.status,
    headers: reply.headers,
    failure: reply.failure,
    body: spool?.size ? new Uint8Array() : joined(chunks),
    spooled: spool?.size,
    peer: watch?.peer,
  };
}

function streamed(read: ReadChunk, deadline: Deadline): { body: ReadableStream; duplex: "half" } {
  let index = 0;
  async function pull(stream: ReadableStreamDefaultController<Uint8Array>): Promise<void> {
    const chunk = await read(index++);
    if (!chunk) return stream.close();
    deadline.advance(chunk.length);
    stream.enqueue(chunk);
  }
  // It reads nothing ahead, so the core knows how far the request has come.
  return { body: new ReadableStream({ pull }, { highWaterMark: 0 }), duplex: "half" };
}

const isPrivate = (address: string): boolean => guard(() => core.isPrivateAddress(address));

let isBrowser: boolean | undefined;

function headersOf({ request, user_agent }: Outgoing): Record<string, string> {
  const headers = Object.fromEntries(request.headers.map(([name, value]) => [name, asBytes(value)]));
  // In a browser, the header would make every request wait for a preflight, which many APIs refuse.
  isBrowser ??= globalThis.navigator?.userAgent?.startsWith("Mozilla/") ?? false;
  if (!isBrowser && !request.headers.some(([name]) => name.toLowerCase() === "user-agent")) {
    headers["user-agent"] = user_agent;
  }
  return headers;
}

function whyFetchRefuses(method: string, body: object | undefined): string | undefined {
  if (body && /^(GET|HEAD)$/.test(method))
    return `fetch cannot send a body with ${method}; leave out the body's arguments`;
  return /^(CONNECT|TRACE|TRACK)$/i.test(method) ? `fetch cannot send ${method}` : undefined;
}

/** `fetch` takes a header's value as one character for each byte. */
function asBytes(value: string): string {
  return /^[ -~]*$/.test(value)
    ? value
    : Array.from(new TextEncoder().encode(value), (byte) => String.fromCharCode(byte)).join("");
}

interface Fault {
  cause?: Fault;
  /** One for each address that was tried. */
  errors?: Fault[];
  code?: unknown;
  syscall?: string;
  message?: string;
}

function classify(error: unknown): [Failure, string] {
  // A CA file could not be read, so nothing was sent.
  if (error instanceof ToolspanError && error.kind === "invalid_option") return ["refused", error.message];
  if (error instanceof SpoolError) return ["refused", error.message];
  let cause = error as Fault | undefined;
  while (cause?.cause && typeof cause.code !== "string") cause = cause.cause;
  cause = cause?.errors?.[0] ?? cause;
  const code = String(cause?.code ?? "");
  const detail = cause?.message || code || describe(error);
  // A code such as EHOSTUNREACH may also come after the request has gone out; the system call tells which.
  const neverConnected = cause?.syscall === "connect" || NEVER_CONNECTED.test(code);
  if (neverConnected || NO_HANDSHAKE.test(code) || NO_TUNNEL.test(detail)) return ["connect", detail];
  if (BAD_CERTIFICATE.test(code)) return ["tls", detail];
  if (detail === "bad port") return ["refused", "fetch does not connect to this port"];
  return [/_TIMEOUT$/.test(code) ? "timeout" : "broken", detail];
}

function joined(chunks: Uint8Array[]): Uint8Array {
  if (chunks.length === 1 && chunks[0]) return chunks[0];
  const whole = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let at = 0;
  for (const chunk of chunks) {
    whole.set(chunk, at);
    at += chunk.length;
  }
  return whole;
}
