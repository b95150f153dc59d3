// Keeps a static page's work in IndexedDB. A catalog's text has references only, so no secret gets there.
import { createStore, get, getMany, setMany } from "idb-keyval";
import type { DraftOptions } from "./draft";
import type { Session } from "./session";
import type { SpecSource } from "./spec-source";

const store = createStore("toolspan-studio-1", "work");

export class BrowserStore {
  /** Changes with each save, so that a tab sees when another has been at work. */
  #stamp: number | undefined;
  /** What each part was when it was last saved. Most are large, and seldom change. */
  #saved: Record<string, unknown> = {};

  constructor(readonly session: Session) {
    this.#saved = this.#parts();
  }

  async restore(): Promise<void> {
    // A browser may refuse storage. The Studio works without it, and `save` says so.
    const stamp = await get<number>("stamp", store).catch(() => undefined);
    if (stamp === this.#stamp) return;
    const { session } = this;
    const [catalog, source, options, pending] = (await getMany(
      ["catalog", "source", "options", "pending"],
      store,
    )) as [string?, SpecSource?, DraftOptions?, Session["pending"]?];
    try {
      if (catalog && catalog !== session.catalog.export())
        await session.openCatalog(new TextEncoder().encode(catalog));
      session.pending = pending;
      if (source) await session.openSpec(source, options);
      else session.closeSpec();
    } finally {
      // A spec's URL may be out of reach today. What is stored then stays, for the next visit.
      [this.#stamp, this.#saved] = [stamp, this.#parts()];
    }
  }

  async save(): Promise<void> {
    const parts = this.#parts();
    const changed = Object.entries(parts).filter(([name, part]) => part !== this.#saved[name]);
    if (changed.length === 0) return;
    const stamp = Math.random();
    const entries = changed.map(([name, part]): [string, unknown] => [
      name,
      name === "catalog" ? this.session.catalog.export() : part,
    ]);
    this.#saved = parts;
    await setMany([...entries, ["stamp", stamp]], store);
    this.#stamp = stamp;
  }

  #parts() {
    const { revision, draft, pending } = this.session;
    return { catalog: revision, source: draft?.loader.source, options: draft?.options, pending };
  }
}
