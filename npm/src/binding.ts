// The core, by way of the addon or the wasm. Both offer the same operations.
import { ToolspanError } from "./error.js";
import type { Operations } from "./operations.js";
import { type Binding, platform } from "./platform.js";
import { startWasm } from "./wasm.js";

/** Filled in once it is `ready`. Use it within `guard`. */
export const core = {} as Operations & Pick<Binding, "free">;

let started: Promise<void> | undefined;
let restart: Binding["restart"];
let generation = 0;
let depth = 0;
/** The generation of an object that is in no instance. */
const RELEASED = -1;

/** Starts the core once. Two starts at a time would make two instances. */
export function ready(): Promise<void> {
  started ??= start().catch((error) => {
    started = undefined;
    throw error;
  });
  return started;
}

async function start(): Promise<void> {
  const binding = platform.addon?.() ?? (await startWasm());
  const { invoke, free } = binding;
  const names: string[] = JSON.parse(binding.operationNames());
  const operations = names.map((name, index) => [name, (...given: unknown[]) => invoke(index, given)]);
  Object.assign(core, Object.fromEntries(operations), { free });
  restart = binding.restart;
}

/** For what `toolspan/core` leaves out. */
export function requireOptionalParts(name: string): void {
  if ("emptyCatalog" in core) return;
  const message = `\`${name}\` needs \`toolspan\` and toolspan.wasm; \`toolspan/core\` and core.wasm leave it out`;
  throw new ToolspanError(message, "misuse");
}

/** Every use of the core goes through here. A trap leaves the wasm's instance damaged, so it is replaced. */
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
    if (!restart || !(thrown instanceof WebAssembly.RuntimeError || thrown instanceof RangeError))
      throw thrown;
    generation += 1;
    restart();
    const message =
      "toolspan's core stopped, most likely for lack of memory. It has restarted, and toolsets still work";
    throw new ToolspanError(message, "internal", null, { cause: thrown });
  } finally {
    depth -= 1;
  }
}

/** An object in the core's memory, which `remake` makes again if a trap has replaced the instance. */
export class Handle<T extends object> {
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

  /** Gives its memory back without waiting for the collector. Any later use makes it again. */
  release(): void {
    const value = this.#value;
    if (value && this.#generation === generation) guard(() => core.free(value));
    this.#generation = RELEASED;
  }

  free(): void {
    this.release();
    this.#value = undefined;
  }
}
