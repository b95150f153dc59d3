// Test calls. Nothing leaves here but what the library has masked.
import type { Context, LogEntry, Outcome, Request, Result, Toolset } from "toolspan";
import { queue } from "./queue";
import type { Subject } from "./subject";

export interface Call {
  key: string;
  /** JSON text, which keeps every digit. */
  arguments: string;
  context: Context;
  /** Without the binding: no pins, approval or paging. */
  isDirect: boolean;
  approved?: boolean;
}

export type Masked = ReturnType<Request["toJSON"]>;

export interface Ended {
  outcome: Outcome;
  status: number | null;
  text: string;
  request: Masked | null;
}

export interface Play {
  response: string;
  context: Context;
  approvals: Record<string, boolean>;
}

const ended = ({ outcome, status, text, request }: Result): Ended => ({
  outcome,
  status,
  text,
  request: request?.toJSON() ?? null,
});

function target(subject: Subject, { key, isDirect }: Call) {
  const { tool, bare } = subject.find(key);
  return isDirect ? { toolset: subject.bare, name: bare.name } : { toolset: subject.shaped, name: tool.name };
}

export function requestOf(subject: Subject, call: Call): Masked {
  const { toolset, name } = target(subject, call);
  return toolset.request(name, call.arguments, { context: call.context }).toJSON();
}

export async function run(subject: Subject, call: Call): Promise<Ended> {
  const { toolset, name } = target(subject, call);
  const { context, approved } = call;
  return ended(
    call.isDirect
      ? await toolset.execute(name, call.arguments, { context })
      : await toolset.call(name, call.arguments, { context, approved }),
  );
}

export async function play(selection: Toolset, { response, context, approvals }: Play) {
  const turn = await selection.respond(response, { context, approvals });
  return {
    calls: turn.results.map((result, at) => ({ ...ended(result), id: turn.ids[at] as string })),
    pending: Object.entries(turn.pending).map(([id, one]) => ({ id, tool: one.tool, request: one.toJSON() })),
    replies: JSON.stringify(
      turn.replies,
      (_, value) => (value instanceof Uint8Array ? `<${value.length} bytes>` : value),
      2,
    ),
  };
}

/** Takes calls in turn, so that each gets its own part of the log. */
export class Recorder {
  #log: LogEntry[] = [];
  readonly #inTurn = queue();
  readonly onLog = (entry: LogEntry): void => void this.#log.push(entry);

  record<T>(work: () => Promise<T>): Promise<T & { log: LogEntry[]; milliseconds: number }> {
    return this.#inTurn(async () => {
      this.#log = [];
      const start = performance.now();
      return { ...(await work()), log: this.#log, milliseconds: performance.now() - start };
    });
  }
}
