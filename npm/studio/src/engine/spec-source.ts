// Where a spec comes from.
import { type Fetch, type LoadOptions, load, parse, type Spec, type Toolset } from "toolspan";

/** What was pasted or dropped, or an address: a URL or, from the command line only, a path. */
export type SpecSource = { bytes: Uint8Array; name?: string } | { address: string };

export const isUrl = (address: string): boolean => /^https?:\/\//i.test(address);

/** The page may name a URL, but no file of the machine that the engine runs on. */
export function fromPage(source: SpecSource): SpecSource {
  if (!("address" in source)) return source;
  if (isUrl(source.address)) return { address: source.address };
  throw new Error("Give a URL that starts with https:// or http://. For a file, drop it here");
}

const encodingOf = ([first]: Uint8Array) =>
  first === 0xff ? "utf-16le" : first === 0xfe ? "utf-16be" : "utf-8";

/** For bytes that the library has read, so they are UTF-8, or UTF-16 with its mark. */
export const decoded = (bytes: Uint8Array): string => new TextDecoder(encodingOf(bytes)).decode(bytes);

const HAS_VERSION = /\b(openapi|swagger)["']?\s*:\s*["']?\d/;

async function unpacked(bytes: Uint8Array): Promise<Uint8Array> {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  const stream = new Blob([bytes as BlobPart]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** A review takes only UTF-8. */
export async function asSpec(source: SpecSource): Promise<Spec> {
  if ("address" in source) return source.address;
  const bytes = await unpacked(source.bytes);
  return encodingOf(bytes) === "utf-8" ? bytes : new TextEncoder().encode(decoded(bytes));
}

/** Loads one spec under ever new options, and fetches each of its documents only once. */
export class SpecLoader {
  readonly #documents = new Map<string, { body: ArrayBuffer; init: ResponseInit }>();

  constructor(
    readonly source: SpecSource,
    readonly fetch: Fetch = (url, init) => globalThis.fetch(url, init),
  ) {}

  async load(options: LoadOptions): Promise<Toolset> {
    if ("bytes" in this.source) return parse(this.source.bytes, { ...options, fetch: this.fetch });
    let isLoading = true;
    const fetch: Fetch = (url, init) => (isLoading ? this.#document(url, init) : this.fetch(url, init));
    const toolset = await load(this.source.address, { ...options, fetch });
    isLoading = false;
    return toolset;
  }

  /** Its file's name, its path, or its URL less the login and the query, which may hold a secret. */
  get label(): string | undefined {
    if (!("address" in this.source)) return this.source.name;
    if (!isUrl(this.source.address)) return this.source.address;
    const { origin, pathname } = new URL(this.source.address);
    return origin + pathname;
  }

  /** The text of the main document, unless that is a local file. */
  async text(): Promise<string | undefined> {
    if ("bytes" in this.source) return decoded(await unpacked(this.source.bytes));
    let first: string | undefined;
    // A documentation page and its scripts come before the spec that they name.
    for (const { body } of this.#documents.values()) {
      const text = decoded(await unpacked(new Uint8Array(body)));
      if (first === undefined ? !text.trimStart().startsWith("<") : HAS_VERSION.test(text)) return text;
      first ??= text;
    }
    return first;
  }

  async #document(url: string, request: RequestInit): Promise<Response> {
    const known = this.#documents.get(url);
    if (!known) {
      const response = await this.fetch(url, request);
      if (response.status !== 200) return response;
      // The library reads the other branch, and aborts both if the document is past its limit.
      response
        .clone()
        .arrayBuffer()
        .then((body) => this.#documents.set(url, { body, init: { headers: [...response.headers] } }))
        .catch(() => undefined);
      return response;
    }
    return new Response(known.body, known.init);
  }
}
