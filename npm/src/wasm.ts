import instantiate, { __wbg_reset_state, hasOptionalParts, initSync } from "../wasm/toolspan.js";
import { ToolspanError } from "./error.js";
import { platform } from "./platform.js";

let started: Promise<unknown> | undefined;
let generation = 0;
let depth = 0;
/** The generation of an object that is in no instance. */
const RELEASED = -1;

/** Starts the wasm once. Two starts at a time would make two instances. */
export function ready(): Promise<unknown> {
  started ??= start().catch((error) => {
    started = undefined;
    throw error;
  });
  return started;
}

async function start(): Promise<unknown> {
  if (platform.wasmNow) return initSync({ module: platform.wasmNow() });
  if (!platform.wasm)
    throw new ToolspanError("With toolspan/slim, call `init` with the wasm first", "misuse");
  return instantiate({ module_or_path: await platform.wasm() });
}

/** For what core.wasm leaves out. */
export function requireOptionalParts(name: string): void {
  if (hasOptionalParts()) return;
  const message = `\`${name}\` needs \`toolspan\` and toolspan.wasm; \`toolspan/core\` and core.wasm leave it out`;
  throw new ToolspanError(message, "misuse");
}

/** Every use of the wasm goes through here. A trap leaves the instance damaged, so it is replaced. */
export function guard<T>(work: () => T): T {
  depth += 1;
  try {
    return work();
  } catch (thrown) {
    if (depth > 1) throw thrown;
    if (typeof thrown === "string") {
      const { kind, message, location } = JSON.parse(thrown);
      throw new ToolspanError(message, kind, location);
    }
    if (!(thrown instanceof WebAssembly.RuntimeError || thrown instanceof RangeError)) throw thrown;
    generation += 1;
    __wbg_reset_state();
    const message =
      "toolspan's core stopped, most likely for lack of memory. It has restarted, and toolsets still work";
    throw new ToolspanError(message, "internal", null, { cause: thrown });
  } finally {
    depth -= 1;
  }
}

/** An object in the wasm's memory, which `remake` makes again if a trap has replaced the instance. */
export class Handle<T extends { free(): void }> {
  #value: T | undefined;
  #generation = generation;
  readonly remake: () => T;

  constructor(remake: () => T, value: T = guard(remake)) {
    this.#value = value;
    this.remake = remake;
  }

  use<R>(work: (value: T) => R): R {
    return guard(() => {
      if (!this.#value) throw new ToolspanError("This toolset has been freed", "misuse");
      if (this.#generation !== generation) {
        this.#value = this.remake();
        this.#generation = generation;
      }
      return work(this.#value);
    });
  }

  /** Like `use`, but it works after `free` too, on a copy that is made for the purpose. */
  borrow<R>(work: (value: T) => R): R {
    if (this.#value) return this.use(work);
    const copy = new Handle(this.remake);
    try {
      return copy.use(work);
    } finally {
      copy.free();
    }
  }

  /** Gives its memory back without waiting for the collector, which cannot see it. Any later use makes it again. */
  release(): void {
    if (this.#generation === generation) guard(() => this.#value?.free());
    this.#generation = RELEASED;
  }

  free(): void {
    const value = this.#value;
    this.#value = undefined;
    if (this.#generation === generation) guard(() => value?.free());
  }
}
