// Finds the secret that a reference stands for, and keeps new ones.
import { platform } from "./platform.js";
import { describe } from "./warn.js";

/** The secret, or why there is none. */
export type Found = [secret: string, why: null] | [secret: null, why: string];
export type Resolver = (reference: string) => Answer | Promise<Answer>;
type Answer = string | null | undefined;

/** The secrets of one catalog. */
export class Secrets {
  readonly #resolver: Resolver | undefined;
  /** What its `file:` references start from. */
  readonly #url: string | undefined;
  /** Stands in for the vault where there is none, as in a browser. */
  readonly #inMemory = new Map<string, string>();

  constructor(resolver?: Resolver, url?: string) {
    this.#resolver = resolver;
    this.#url = url;
  }

  async find(reference: string): Promise<Found> {
    try {
      return this.#answered(await this.#resolver?.(reference)) ?? (await this.#look(reference, "find"));
    } catch (error) {
      return [null, describe(error)];
    }
  }

  findNow(reference: string): Found {
    try {
      const answer = this.#resolver?.(reference);
      if (!(answer instanceof Promise))
        return this.#answered(answer) ?? (this.#look(reference, "findNow") as Found);
      answer.catch(() => undefined);
      return [null, "`request` cannot wait for an async `resolver`"];
    } catch (error) {
      return [null, describe(error)];
    }
  }

  async store(reference: string, secret: string): Promise<void> {
    if (platform.secrets) await platform.secrets.store(reference, secret);
    else this.#inMemory.set(reference, secret);
  }

  #answered(answer: unknown): Found | undefined {
    if (answer == null) return undefined;
    return typeof answer === "string" ? [answer, null] : [null, "the `resolver` must give text or null"];
  }

  #look(reference: string, how: "find" | "findNow"): Found | Promise<Found> {
    const secret = this.#inMemory.get(reference);
    if (secret !== undefined) return [secret, null];
    return platform.secrets?.[how](reference, this.#url) ?? [null, "no `resolver` has given it"];
  }
}
