// Work that a program must not end without: machines that are to run later, and steps that must finish.
import { outlasts } from "./cancel.js";
import { platform } from "./platform.js";
import { warn } from "./warn.js";

const CALLBACK_PATIENCE_SECONDS = 5;

/** @internal */
export function warnOfBackgroundFailure(error: unknown): void {
  warn("Work in the background failed", error);
}

/** @internal */
export class Background {
  /** Each one starts its work at once. */
  readonly #scheduled = new Set<() => void>();
  readonly #unfinished = new Set<Promise<unknown>>();
  #runningCallbacks = 0;

  /** Its failure is for whoever began it to report. */
  keepTrack(work: Promise<unknown>): void {
    const tracked = work.catch(() => undefined).finally(() => this.#unfinished.delete(tracked));
    this.#unfinished.add(tracked);
  }

  /** Runs the program's own code as a part of some work. */
  async runCallback(callback: () => unknown): Promise<void> {
    this.#runningCallbacks++;
    try {
      await callback();
    } finally {
      this.#runningCallbacks--;
    }
  }

  /** It keeps no process alive: if that is about to end, the work is done then. */
  runLater(seconds: number, work: () => Promise<unknown>): void {
    // Chained here, it runs in this call's async context, from which a callback may tell whose token it is given.
    let begin: () => void;
    const done = new Promise<void>((resolve) => (begin = resolve)).then(work).catch(warnOfBackgroundFailure);
    const start = () => {
      this.#scheduled.delete(start);
      clearTimeout(timer);
      forget?.();
      begin();
      this.keepTrack(done);
    };
    const timer = setTimeout(start, seconds * 1000);
    timer.unref?.();
    const forget = platform.beforeExit?.(start);
    this.#scheduled.add(start);
  }

  /** Waits for all of the work, and brings forward what is scheduled. */
  async finish(): Promise<void> {
    const ended = Promise.all(this.#unfinished).then(() => undefined);
    // It may be that very callback which is closing the toolset, and then each would wait for the other.
    if (this.#runningCallbacks > 0 && (await outlasts(CALLBACK_PATIENCE_SECONDS, undefined, ended))) return;
    await ended;
    for (const start of [...this.#scheduled]) start();
    await Promise.all(this.#unfinished);
  }
}
