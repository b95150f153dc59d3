// Sees to the audit record and the span of a call, however it ends.

import { core, Handle } from "./binding.js";
import { drive, lost, now } from "./driver.js";
import type { Host } from "./host.js";
import type { Audit, Trail as CoreTrail } from "./operations.js";
import { type Carrier, inSpan, isTraced } from "./tracing.js";
import { warn } from "./warn.js";

/** @internal */
export interface Observation {
  /** Whose audit takes the record. */
  host: Host;
  start(audit: Audit | null, random: Uint8Array, now: number): CoreTrail | null;
  signal?: AbortSignal | undefined;
  /** Names the span's parent, if that is not the active one. */
  parent?: Carrier | undefined;
}

/** @internal */
export class Trail {
  readonly handle: Handle<CoreTrail>;
  /** The call goes on in another request, and is recorded there. */
  isContinuedElsewhere = false;

  constructor(trail: CoreTrail) {
    this.handle = new Handle(lost, trail);
  }
}

/** `work` with what the core takes for a trail. @internal */
export function withTrail<T>(trail: Trail | undefined, work: (trail: CoreTrail | null) => T): T {
  return trail ? trail.handle.use(work) : work(null);
}

/** `work` makes the attempts at one call, and lets the trail follow each. It gets none if nobody looks on. @internal */
export function observed<T>(observation: Observation, work: (trail?: Trail) => Promise<T>): Promise<T> {
  const { host, start } = observation;
  if (!host.isAudited && !isTraced()) return work();
  const begin = (audit: Audit | null) => start(audit, crypto.getRandomValues(new Uint8Array(16)), now());
  const trail = host.isAudited ? host.audit.use(begin) : begin(null);
  return trail ? follow(new Trail(trail), observation, work) : work();
}

async function follow<T>(
  trail: Trail,
  { host, signal, parent }: Observation,
  work: (trail: Trail) => Promise<T>,
): Promise<T> {
  const attempts = async () => {
    try {
      return await work(trail);
    } catch (error) {
      if (!signal?.aborted) trail.handle.use(core.noteException);
      throw error;
    }
  };
  try {
    return await (isTraced() ? inSpan(trail.handle, parent, attempts) : attempts());
  } finally {
    await end(trail, host);
  }
}

async function end({ handle, isContinuedElsewhere }: Trail, host: Host): Promise<void> {
  try {
    const keeping = isContinuedElsewhere ? null : handle.use((trail) => core.endTrail(trail, now()));
    if (keeping) await drive(() => keeping, { host });
  } catch (error) {
    warn("A call's audit record is lost", error);
  } finally {
    handle.free();
  }
}

/** Offers the records that the host's audit has yet to take. @internal */
export async function flushAudit(host: Host): Promise<void> {
  const flushing = host.isAudited ? host.audit.use(core.flushAudit) : null;
  if (flushing) await drive(() => flushing, { host });
}
