// The newest version of a catalog, in its file or in memory.
import { Catalog as Core } from "../wasm/toolspan.js";
import { ToolspanError } from "./error.js";
import { platform } from "./platform.js";
import { guard, Handle } from "./wasm.js";

const UNKNOWN = "unknown";

/** One version, with its text, from which it can be made again. @internal */
export interface Saved {
  core: Handle<Core>;
  text: Uint8Array;
}

/** @internal */
export class CatalogFile {
  readonly url: string | undefined;
  #known: Saved;
  #stamp: string | undefined = UNKNOWN;
  #refused: string | undefined;
  #changing: Promise<unknown> = Promise.resolve();

  constructor(url?: string, text?: Uint8Array) {
    this.url = url;
    this.#known = this.#empty();
    if (text) this.#adopt(this.#opened(text));
    this.current();
  }

  current(): Saved {
    const { url } = this;
    if (!url || !platform.files) return this.#known;
    const { stamp, read } = platform.files;
    // It is stamped before it is read, so that a write in between is not missed.
    const now = this.#unreadable("read", () => stamp(url));
    if (now !== this.#stamp) {
      this.#adopt(this.#opened(now === undefined ? undefined : this.#unreadable("read", () => read(url))));
      this.#stamp = now;
    }
    return this.#known;
  }

  /** For the toolsets in use, which outlast a file that is damaged or gone, as during a merge. */
  lastGood(): Saved {
    let now: string | undefined;
    try {
      now = this.url && platform.files?.stamp(this.url);
      return [undefined, this.#stamp, this.#refused].includes(now) ? this.#known : this.current();
    } catch {
      this.#refused = now;
      return this.#known;
    }
  }

  /** One at a time, in the order that they were asked for. */
  change(change: (catalog: Saved) => Promise<Core>): Promise<void> {
    const run = async () => {
      let changed = this.#known;
      const rewrite = async (from: Saved) => {
        changed = this.#saved(await change(from));
        return changed.text;
      };
      if (this.url && platform.files) {
        const saving = platform.files.update(this.url, (content) => rewrite(this.#opened(content)));
        await saving.catch((error) => this.#unreadable("save", () => rethrow(error)));
      } else await rewrite(this.#known);
      this.#adopt(changed);
      // Another writer may have followed already, so the next use looks at the file.
      this.#stamp = UNKNOWN;
    };
    const done = this.#changing.then(run);
    this.#changing = done.catch(() => undefined);
    return done;
  }

  free(): void {
    this.#known.core.free();
  }

  #adopt(saved: Saved): void {
    if (saved !== this.#known) this.free();
    this.#known = saved;
  }

  #empty(): Saved {
    return this.#saved(guard(() => Core.empty(this.url)));
  }

  #opened(content: Uint8Array | undefined): Saved {
    if (!content) return this.#empty();
    const { core, text } = this.#known;
    const isKnown = text.length === content.length && text.every((byte, at) => byte === content[at]);
    return isKnown
      ? this.#known
      : this.#saved(
          core.borrow((known) => known.reopen(content)),
          content,
        );
  }

  #saved(core: Core, text: Uint8Array = guard(() => core.text())): Saved {
    const remake = () => {
      const empty = Core.empty(this.url);
      try {
        return empty.reopen(text);
      } finally {
        empty.free();
      }
    };
    return { core: new Handle(remake, core), text };
  }

  #unreadable<T>(verb: string, work: () => T): T {
    try {
      return work();
    } catch (cause) {
      if (cause instanceof ToolspanError) throw cause;
      throw new ToolspanError(
        `Could not ${verb} the catalog: ${(cause as Error).message}`,
        "unreadable",
        null,
        { cause },
      );
    }
  }
}

function rethrow(error: unknown): never {
  throw error;
}
