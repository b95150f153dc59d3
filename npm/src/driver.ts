// Does what the core's machine asks for.
import type { Machine } from "../wasm/toolspan.js";
import { outlasts, until } from "./cancel.js";
import { ToolspanError } from "./error.js";
import type { Context, Host, Reply } from "./host.js";
import { platform } from "./platform.js";
import { Proposal } from "./request.js";
import type { Found } from "./secrets.js";
import { send } from "./send.js";
import { guard, Handle } from "./wasm.js";

type Body = Uint8Array<ArrayBuffer> | undefined;

/** What a machine ends with: the detail of its last step, that step's body, and its data or toolset. @internal */
export type End = [detail: unknown, body: Body, content: unknown];

/** One way of resuming a machine. It gives the next step as JSON, its body and its content. @internal */
export type Move = (machine: Machine) => unknown[];

/** @internal */
export interface Drive {
  host: Host;
  context?: Context | undefined;
  signal?: AbortSignal | undefined;
  /** Receives each move, so that the run can be played again without any I/O. */
  moves?: Move[];
}

const NO_FILES: Reply = {
  status: null,
  headers: [],
  body: new Uint8Array(),
  failure: ["refused", "there are no files here"],
};

const now = (): number => (performance.timeOrigin + performance.now()) / 1000;
const proceed: Move = (machine) => machine.proceed(now());

function respond({ status, headers, body, failure }: Reply): Move {
  return (machine) => machine.respond(JSON.stringify([status, headers, failure]), body, now());
}

/** @internal */
export function lost(): never {
  throw new ToolspanError(
    "The core restarted during this call. It is not repeated, since it may have been sent",
    "internal",
  );
}

/** @internal */
export async function drive(
  start: () => Machine,
  { host, context = {}, signal, moves }: Drive,
): Promise<End> {
  const machine = new Handle(lost, guard(start));
  const { approver, onLog, onRefreshToken } = host.callbacks;
  try {
    for (let move = proceed; ; ) {
      signal?.throwIfAborted();
      moves?.push(move);
      const [text, body, content] = machine.use(move) as [string, Body, unknown];
      const { step, with: detail } = JSON.parse(text);
      move = proceed;
      if (step === "done") return [detail, body, content];
      if (step === "send") move = respond(await send(host.fetch, detail, body, signal));
      else if (step === "read") move = respond((await platform.read?.(detail[0], detail[1])) ?? NO_FILES);
      else if (step === "approve")
        move = approval(await until(signal, approver?.(new Proposal(detail, body), context)));
      else if (step === "secret") move = secret(await until(signal, host.secrets?.find(detail)));
      else if (step === "store") await host.secrets?.store(detail[0], detail[1]);
      else if (step === "sleep") await outlasts(detail, signal);
      else if (step === "log") onLog?.(detail);
      else await onRefreshToken?.(detail, context);
    }
  } finally {
    machine.free();
  }
}

function secret([text, why]: Found = [null, "there is no catalog"]): Move {
  const body = new TextEncoder().encode(text ?? "");
  return respond({ status: null, headers: [], body, failure: why === null ? null : ["refused", why] });
}

function approval(answer: unknown): Move {
  if (answer != null && typeof answer !== "boolean") {
    throw new ToolspanError("The approver must answer true, false or null", "misuse");
  }
  return (machine) => machine.approve(answer, now());
}
