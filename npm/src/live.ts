// Toolsets that follow what they were made from.
import type { Toolset as Core } from "../wasm/toolspan.js";
import { driveNow } from "./driver.js";
import { Host } from "./host.js";
import type { Handle } from "./wasm.js";

/** A toolset at one moment. A call keeps the version that it began with. @internal */
export class Version {
  readonly core: Handle<Core>;
  /** One for each part of the toolset, or one for all. */
  readonly hosts: readonly Host[];
  #names: string[] | undefined;

  constructor(core: Handle<Core>, hosts: readonly Host[]) {
    this.core = core;
    this.hosts = hosts;
  }

  get names(): string[] {
    this.#names ??= JSON.parse(this.core.use((core) => core.names())) as string[];
    return this.#names;
  }

  get partHosts(): Host[] {
    return Array.from({ length: this.core.borrow((core) => core.parts()) }, (_, part) => this.host(part));
  }

  host(part: number | null | undefined): Host {
    return (part == null ? undefined : this.hosts[this.hosts.length === 1 ? 0 : part]) ?? new Host();
  }

  /** The JSON of what each reference that a request needs leads to. Only a catalog has any. */
  secretsOf(name: string, given: string): string | undefined {
    if (!this.hosts.some((host) => host.secrets)) return undefined;
    const host = this.hostOf(name, given);
    if (!host.secrets) return undefined;
    return driveNow(() => this.core.use((core) => core.findSecrets(name, given)), host).detail;
  }

  hostOf(name: string, given: string): Host {
    return this.host(this.core.use((core) => core.partOfCall(name, given)));
  }
}

/** Gives the same object for as long as nothing has changed. @internal */
export type Now = () => Version;

/** `make` of what the sources give, made again whenever one of them gives another object. @internal */
export function following<T>(sources: readonly (() => T)[], make: (...inputs: T[]) => Version): Now {
  let inputs = sources.map((source) => source());
  let version = make(...inputs);
  return () => {
    const now = sources.map((source) => source());
    if (now.some((input, at) => input !== inputs[at])) {
      const superseded = version;
      version = make(...now);
      inputs = now;
      superseded.core.release();
    }
    return version;
  };
}
