// The file that a download goes to, once it is too long to hold. The core's `Spool` has the rules.

import { platform } from "./platform.js";

/** @internal */
export interface SpoolRecord {
  url: string;
  limit: number;
  stream_marks: string[];
}

/** The fault is not the network's, so another attempt would not help. @internal */
export class SpoolError extends Error {}

/** @internal */
export class Spool {
  /** Undefined until it is needed. */
  size: number | undefined;
  readonly #record: SpoolRecord;
  readonly #signal: AbortSignal;
  #writing: Promise<void> | undefined;

  private constructor(record: SpoolRecord, statedLength: number, signal: AbortSignal) {
    this.#record = record;
    this.#signal = signal;
    if (statedLength > record.limit) this.size = record.limit + 1;
  }

  /** Undefined unless it takes this answer. Nothing is written once `signal` has aborted. */
  static taking(
    { ok, headers }: Response,
    record: SpoolRecord | null,
    signal: AbortSignal,
  ): Spool | undefined {
    if (!record || !ok) return undefined;
    const length = headers.get("content-length");
    const label = headers.get("content-type")?.toLowerCase() ?? "";
    const isStream = !length && record.stream_marks.some((mark) => label.includes(mark));
    return isStream ? undefined : new Spool(record, Number(length), signal);
  }

  get isFull(): boolean {
    return (this.size ?? 0) > this.#record.limit;
  }

  async write(chunks: Uint8Array[]): Promise<void> {
    this.#signal.throwIfAborted();
    this.#writing = platform.system?.spool(this.#record.url, chunks, this.size === undefined);
    this.size = chunks.reduce((size, chunk) => size + chunk.length, this.size ?? 0);
    await this.#writing?.catch(({ message }: Error) => {
      // Node adds the path after a comma, and that is not for the model.
      throw new SpoolError(`the download could not be written (${message.split(", ")[0]})`);
    });
  }

  /** Waits for a write that a timeout or a cancellation has overtaken, so that the file can be removed. */
  async idle(): Promise<void> {
    await this.#writing?.catch(() => undefined);
  }
}
