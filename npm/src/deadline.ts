import { until } from "./cancel.js";

/** The time that one exchange has. It starts anew with each `stride` of a file that moves. @internal */
export class Deadline {
  readonly #seconds: number;
  readonly #stride: number;
  #moved = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #expire: (() => void) | undefined;

  constructor(seconds: number, stride: number) {
    this.#seconds = seconds;
    this.#stride = stride;
  }

  /** True if it passes before `work` ends or `signal` aborts. */
  async passesBefore(work: Promise<void>, signal: AbortSignal | undefined): Promise<boolean> {
    const ended = new Promise<boolean>((resolve, reject) => {
      this.#expire = () => resolve(true);
      work.then(() => resolve(false), reject);
    });
    this.#restart();
    try {
      return (await until(signal, ended)) ?? false;
    } finally {
      this.#expire = undefined;
      clearTimeout(this.#timer);
    }
  }

  advance(bytes: number): void {
    this.#moved += bytes;
    if (this.#moved >= this.#stride) this.#restart();
    this.#moved %= this.#stride;
  }

  #restart(): void {
    clearTimeout(this.#timer);
    if (this.#expire) this.#timer = setTimeout(this.#expire, this.#seconds * 1000);
  }
}
