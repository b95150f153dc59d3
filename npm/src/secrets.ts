// A catalog's `resolver`, which is asked first about every reference.
import { platform } from "./platform.js";
import { CONTINUE, failed, type Reply, secret, UNHANDLED } from "./replies.js";
import { describe } from "./warn.js";

export type Resolver = (reference: string) => Answer | Promise<Answer>;
type Answer = string | null | undefined;

/** The secrets of one catalog. */
export class Secrets {
  /** What its `file:` references start from. */
  readonly catalogUrl: string | undefined;
  readonly #resolver: Resolver | undefined;
  /** Stands in for the vault where there is none, as in a browser. */
  readonly #inMemory = new Map<string, string>();

  constructor(resolver?: Resolver, catalogUrl?: string) {
    this.#resolver = resolver;
    this.catalogUrl = catalogUrl;
  }

  async resolve(reference: string): Promise<Reply> {
    try {
      return this.#reply(reference, await this.#resolver?.(reference));
    } catch (error) {
      return failed(describe(error));
    }
  }

  resolveNow(reference: string): Reply {
    try {
      const answer = this.#resolver?.(reference);
      if (!(answer instanceof Promise)) return this.#reply(reference, answer);
      answer.catch(() => undefined);
      return failed("`request` cannot wait for an async `resolver`");
    } catch (error) {
      return failed(describe(error));
    }
  }

  store(reference: string, value: string): Reply {
    if (platform.system) return UNHANDLED;
    this.#inMemory.set(reference, value);
    return CONTINUE;
  }

  #reply(reference: string, answer: unknown): Reply {
    const found = answer ?? this.#inMemory.get(reference);
    if (found === undefined) return UNHANDLED;
    return typeof found === "string" ? secret(found) : failed("the `resolver` must give text or null");
  }
}
