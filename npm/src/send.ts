// One exchange over `fetch`: sent once, with no redirect or cookie, and read up to a limit and a deadline.
import type { Fetch, Reply } from "./host.js";
import { platform } from "./platform.js";
import type { RequestData } from "./request.js";
import type { Failure } from "./types.js";

/** @internal */
export interface Outgoing {
  request: RequestData;
  timeout: number;
  limit: number;
}

const NEVER_CONNECTED =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|EADDRNOTAVAIL|UND_ERR_CONNECT_TIMEOUT)$/;
const BAD_CERTIFICATE = /CERT|UNABLE_TO_VERIFY|INVALID_CA|HOSTNAME_MISMATCH/;

/** @internal */
export async function send(
  fetch: Fetch,
  { request, timeout, limit }: Outgoing,
  body: Uint8Array<ArrayBuffer> | undefined,
  cancel: AbortSignal | undefined,
): Promise<Reply> {
  const reply: Reply = { status: null, headers: [], body: new Uint8Array(), failure: null };
  const refusal = whyFetchRefuses(request.method, body);
  if (refusal) return { ...reply, failure: ["refused", refusal] };

  const controller = new AbortController();
  const chunks: Uint8Array[] = [];
  let stop!: () => void;
  // A caller's own `fetch` may ignore the signal, so nothing here waits on it alone.
  const stopped = new Promise<void>((resolve) => {
    stop = () => {
      reply.failure ??= ["timeout", ""];
      controller.abort();
      resolve();
    };
  });
  const timer = setTimeout(stop, timeout * 1000);
  cancel?.addEventListener("abort", stop);

  async function exchange(): Promise<void> {
    const headers = Object.fromEntries(request.headers.map(([name, value]) => [name, asBytes(value)]));
    const { signal } = controller;
    const response = await fetch(request.url, {
      method: request.method,
      headers,
      body: body ?? null,
      redirect: "manual",
      credentials: "omit",
      signal,
    });
    reply.status = response.status;
    reply.headers = [...response.headers];
    const reader = response.body?.getReader();
    for (let room = limit; reader; ) {
      if (room < 0 || signal.aborted) return reader.cancel();
      const { done, value } = await reader.read();
      if (done) return;
      chunks.push(value);
      room -= value.length;
    }
  }

  try {
    await Promise.race([exchange(), stopped]);
  } catch (error) {
    reply.failure ??= classify(error);
  } finally {
    clearTimeout(timer);
    cancel?.removeEventListener("abort", stop);
  }
  return { ...reply, body: joined(chunks) };
}

function whyFetchRefuses(method: string, body: Uint8Array | undefined): string | undefined {
  if (body && /^(GET|HEAD)$/.test(method))
    return `fetch cannot send a body with ${method}; leave out the body's arguments`;
  return /^(CONNECT|TRACE|TRACK)$/i.test(method) ? `fetch cannot send ${method}` : undefined;
}

/** `fetch` takes a header's value as one character for each byte. */
function asBytes(value: string): string {
  return /^[ -~]*$/.test(value)
    ? value
    : Array.from(platform.encode(value), (byte) => String.fromCharCode(byte)).join("");
}

function classify(error: unknown): [Failure, string] {
  let cause = error as { cause?: unknown; code?: unknown; message?: string };
  while (cause?.cause && !cause.code) cause = cause.cause as typeof cause;
  const code = String(cause?.code ?? "");
  const detail = cause?.message || code || String(error);
  if (NEVER_CONNECTED.test(code)) return ["connect", detail];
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
