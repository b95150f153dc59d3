// Whether a compressed answer was whole. Node's `fetch` takes one that ends early for a shorter answer.
//
// It shows only what it has decompressed, but undici announces the raw bytes, under whatever `fetch` or dispatcher the
// program has set. They are decompressed here once more, strictly, and only counted.
import { subscribe } from "node:diagnostics_channel";
import { type Transform, Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import zlib from "node:zlib";
import type { CompressionWatch } from "./platform.js";

interface Announcement {
  request: { onData?: (chunk: Uint8Array) => unknown };
  /** Names and values in turn, or by name. */
  response: { headers: Uint8Array[] | Record<string, unknown> };
  chunk: Uint8Array;
}

/** Node 20 lacks it. */
const { createZstdDecompress } = zlib as { createZstdDecompress?: (options: object) => Transform };

const COMPRESSED = /\b(gzip|deflate|br|zstd|compress)\b/;
/** Longer than those of `fetch`, so that the second pass is never the one that falls behind. */
const CHUNKS = { chunkSize: 1 << 16 };

/** The body of a compressed answer, as it was sent. */
class RawBody {
  size = 0;
  hasEnded = false;
  watchers = 0;
  /** Undefined if it cannot be decompressed to its end. */
  decodedSize: Promise<number | undefined> = Promise.resolve(0);
  readonly #codings: string[];
  #input: Transform | undefined;

  constructor(encoding: string) {
    this.#codings = encoding.split(",").map((coding) => coding.trim());
  }

  write(chunk: Uint8Array): void {
    if (this.watchers === 0 || chunk.length === 0) return;
    if (this.size === 0) this.decodedSize = this.#decode(chunk).catch(() => undefined);
    this.size += chunk.length;
    this.#input?.write(chunk);
  }

  end(): void {
    this.hasEnded = true;
    this.#input?.end();
  }

  release(): void {
    if (--this.watchers === 0) this.#input?.destroy();
  }

  async #decode(start: Uint8Array): Promise<number> {
    const decoders = this.#codings.reverse().map((coding, at) => decoderOf(coding, at ? undefined : start));
    this.#input = decoders[0];
    let size = 0;
    const counter = new Writable({
      write(chunk, _encoding, done) {
        size += chunk.length;
        done();
      },
    });
    await pipeline([...decoders, counter]);
    return size;
  }
}

function decoderOf(coding: string, start: Uint8Array | undefined): Transform {
  if (coding === "gzip" || coding === "x-gzip") return zlib.createGunzip(CHUNKS);
  if (coding === "br") return zlib.createBrotliDecompress(CHUNKS);
  if (coding === "zstd" && createZstdDecompress) return createZstdDecompress(CHUNKS);
  if (coding !== "deflate") throw new Error(`${coding} is not supported`);
  // Servers disagree on whether it has a header.
  const hasHeader = ((start?.[0] ?? 8) & 0x0f) === 8;
  return hasHeader ? zlib.createInflate(CHUNKS) : zlib.createInflateRaw(CHUNKS);
}

let isListening = false;
/** For each exchange that waits for its answer, the compressed ones that have begun since. */
const waiting = new Set<RawBody[]>();
const bodies = new WeakMap<object, RawBody>();

function encodingIn(headers: Announcement["response"]["headers"]): string {
  const flat: unknown[] = Array.isArray(headers) ? headers : Object.entries(headers).flat();
  const isEncoding = (_: unknown, at: number) =>
    at % 2 === 1 && String(flat[at - 1]).toLowerCase() === "content-encoding";
  return flat.filter(isEncoding).join().toLowerCase();
}

function onHeaders(message: unknown): void {
  const { request, response } = message as Announcement;
  const encoding = waiting.size > 0 ? encodingIn(response.headers) : "";
  if (!COMPRESSED.test(encoding)) return;
  const body = new RawBody(encoding);
  body.watchers = waiting.size;
  for (const candidates of waiting) candidates.push(body);
  bodies.set(request, body);
  // The undici of Node 20 and 22 announces no chunks. Since version 8 it has no such method.
  const { onData } = request;
  if (!onData) return;
  request.onData = (chunk) => {
    body.write(chunk);
    return onData.call(request, chunk);
  };
}

function onChunk(message: unknown): void {
  const { request, chunk } = message as Announcement;
  if (!request.onData) bodies.get(request)?.write(chunk);
}

function startListening(): void {
  isListening = true;
  subscribe("undici:request:headers", onHeaders);
  subscribe("undici:request:bodyChunkReceived", onChunk);
  subscribe("undici:request:trailers", (message) => bodies.get((message as Announcement).request)?.end());
}

/** Nothing ties an announcement to a `fetch`, so an answer is known among those of its time by its size. */
async function check(candidates: RawBody[], encoding: string, size: number): Promise<void> {
  const ended = candidates.filter((body) => body.hasEnded);
  const sizes = await Promise.all(ended.map((body) => body.decodedSize));
  if (sizes.includes(size)) return;
  if (ended.some((body) => body.size === size))
    throw new Error(`the answer is compressed with ${encoding}, which is not supported`);
  if (sizes.includes(undefined)) throw new Error(`the answer's ${encoding} data is incomplete`);
}

export function watchCompression(): CompressionWatch {
  if (!isListening) startListening();
  const candidates: RawBody[] = [];
  let encoding = "";
  waiting.add(candidates);
  return {
    begin({ headers }) {
      waiting.delete(candidates);
      encoding = headers.get("content-encoding")?.toLowerCase() ?? "";
    },
    check: (size) => (COMPRESSED.test(encoding) ? check(candidates, encoding, size) : undefined),
    end() {
      waiting.delete(candidates);
      for (const body of candidates.splice(0)) body.release();
    },
  };
}
