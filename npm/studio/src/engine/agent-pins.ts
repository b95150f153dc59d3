// The pins of a whole agent, as they bear on one of its tools.
import type { AgentInfo, Argument, Binding, Tool } from "toolspan";

export type Pins = Pick<Binding, "pins" | "fromContext">;

export const pinnedKeys = ({ pins, fromContext }: Pins): string[] => Object.keys({ ...pins, ...fromContext });

/** The agent's pins, with each that a review has moved under its new key too. */
export function inheritedPins(agent: AgentInfo | undefined, { fromAgent }: Binding): Pins {
  function withMoved<T>(own: Record<string, T> = {}): Record<string, T> {
    const moved = Object.entries(fromAgent ?? {}).filter(([, key]) => Object.hasOwn(own, key));
    return { ...own, ...Object.fromEntries(moved.map(([argument, key]) => [argument, own[key] as T])) };
  }
  return { pins: withMoved(agent?.pins), fromContext: withMoved(agent?.fromContext) };
}

/** Whether a pin of this key fixes all of the argument. */
export function fixes(key: string, argument: Argument): boolean {
  if (key === argument.name || key === argument.key) return true;
  if (argument.location === "header") return key.toLowerCase() === argument.key?.toLowerCase();
  return argument.location === "body" && key === `/${argument.key}`;
}

/** The keys of the binding's pins, and of the agent's that fix a whole argument of the tool. */
export function fixedKeys(bare: Tool, binding: Binding, inherited: Pins): Set<string> {
  const held = pinnedKeys(inherited).filter((key) => bare.arguments.some((own) => fixes(key, own)));
  return new Set([...pinnedKeys(binding), ...held]);
}
