// Reports an exception that must not be thrown, because a result or a token would be lost with it.
import { platform } from "./platform.js";

/** Anything can be thrown, even what cannot be made a string. @internal */
export function describe(error: unknown): string {
  try {
    return String(error);
  } catch {
    return "an object";
  }
}

/** @internal */
export function warn(what: string, ...causes: unknown[]): void {
  try {
    platform.warn(`toolspan: ${what}${causes.map((cause) => ` (${describe(cause)})`).join("")}`);
  } catch {
    // The console may be the very log that has failed, and there is nowhere else to say so.
  }
}
