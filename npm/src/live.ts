// Toolsets that follow what they were made from.

import { core, type Handle } from "./binding.js";
import { driveNow } from "./driver.js";
import { Host } from "./host.js";
import type { Toolset as CoreToolset } from "./operations.js";

/** A toolset at one moment. A call keeps the version that it began with. @internal */
export class Version {
  readonly handle: Handle<CoreToolset>;
  /** One for each part of the toolset, or one for all. */
  readonly hosts: readonly Host[];
  #names: string[] | undefined;

  constructor(handle: Handle<CoreToolset>, hosts: readonly Host[]) {
    this.handle = handle;
    this.hosts = hosts;
  }

  get names(): string[] {
    this.#names ??= JSON.parse(this.handle.use(core.toolNames)) as string[];
    return this.#names;
  }

  get partHosts(): Host[] {
    return Array.from({ length: this.handle.borrow(core.countParts) }, (_, part) => this.host(part));
  }

  host(part: number | null | undefined): Host {
    return (part == null ? undefined : this.hosts[this.hosts.length === 1 ? 0 : part]) ?? new Host();
  }

  /** A call of no part, such as one of an unknown tool, goes to the first audit that there is. */
  auditingHost(part: number | null): Host {
    return (part === null ? this.hosts.find((host) => host.isAudited) : undefined) ?? this.host(part);
  }

  /** The JSON of what each reference that a request needs leads to. Only a catalog has any. */
  secretsOf(name: string, given: string): string | undefined {
    if (!this.hosts.some((host) => host.secrets)) return undefined;
    const host = this.hostOf(name, given);
    if (!host.secrets) return undefined;
    const finding = this.handle.use((tools) => core.findSecrets(tools, name, given));
    return finding ? driveNow(() => finding, host).detail : undefined;
  }

  hostOf(name: string, given: string): Host {
    return this.host(this.handle.use((tools) => core.partOfCall(tools, name, given)));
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
      superseded.handle.release();
    }
    return version;
  };
}
