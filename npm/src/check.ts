// Findings about a spec and its tools.

import { core, requireOptionalParts } from "./binding.js";
import { drive } from "./driver.js";
import { describeSource, type LoadOptions, type Source, splitWhenReady } from "./load.js";
import type { Finding } from "./types.js";

/**
 * Findings about a spec and the tools that `load` would make of it, the gravest first.
 *
 * A document that does not load is a finding. A source that cannot be read, or a bad option, rejects.
 */
export async function check(source: Source, options: LoadOptions = {}): Promise<Finding[]> {
  const described = describeSource(source);
  const { host, settings } = await splitWhenReady(options);
  requireOptionalParts("check");
  const start = () => core.checkSource(described, settings, !!host.callbacks.onLog);
  const { detail: findings } = await drive(start, { host });
  return findings as Finding[];
}
