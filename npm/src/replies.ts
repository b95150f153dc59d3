// What the host answers to a step.

/** The core's `ReplyRecord`, and its bytes. */
export interface Reply {
  json: string;
  content?: Uint8Array;
}

export const CONTINUE: Reply = { json: '"continue"' };
export const MISSING: Reply = { json: '"missing"' };
export const UNHANDLED: Reply = { json: '"unhandled"' };

export function reply(kind: string, detail: unknown): Reply {
  return { json: JSON.stringify({ [kind]: detail }) };
}

export function secret(text: string): Reply {
  return { json: '"secret"', content: new TextEncoder().encode(text) };
}

export function failed(reason: string): Reply {
  // JSON for the core cannot hold half a surrogate pair.
  return reply("failed", reason.replace(/\p{Surrogate}/gu, "?"));
}
