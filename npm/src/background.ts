// Work that goes on with no caller: machines that are to run later, and steps that a cancelled call must finish.
import { platform } from "./platform.js";
import { warn } from "./warn.js";

/** @internal */
export class Background {
  /** Each one starts its work at once. */
  readonly #scheduled = new Set<() => void>();
  readonly #unfinished = new Set<Promise<unknown>>();

  keepTrack(work: Promise<unknown>): void {
    const tracked = work
      .catch((error) => warn("Work in the background failed", error))
      .finally(() => this.#unfinished.delete(tracked));
    this.#unfinished.add(tracked);
  }

  /** It keeps no process alive: if that is about to end, the work is done then. */
  runLater(seconds: number, work: () => Promise<unknown>): void {
    const start = () => {
      this.#scheduled.delete(start);
      clearTimeout(timer);
      forget?.();
      this.keepTrack(work());
    };
    const timer = setTimeout(start, seconds * 1000);
    timer.unref?.();
    const forget = platform.beforeExit?.(start);
    this.#scheduled.add(start);
  }

  /** Waits for all of the work, and brings forward what is scheduled. */
  async finish(): Promise<void> {
    await Promise.all(this.#unfinished);
    for (const start of [...this.#scheduled]) start();
    await Promise.all(this.#unfinished);
  }
}
