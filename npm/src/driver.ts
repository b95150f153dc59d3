// Does what the core's machine asks for.
import type { Machine } from "../wasm/toolspan.js";
import { outlasts, until } from "./cancel.js";
import { ToolspanError } from "./error.js";
import type { Context, Host, Reply } from "./host.js";
import { platform } from "./platform.js";
import { Proposal } from "./request.js";
import type { Found } from "./secrets.js";
import { send } from "./send.js";
import type { LogEntry } from "./types.js";
import { warn } from "./warn.js";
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
  /** A vault that fails is an error. Without this, the call goes on, and offers its token again later. */
  mustStore?: boolean;
}

const NOTHING: Reply = { status: null, headers: [], body: new Uint8Array(), failure: null };
const NO_FILES: Reply = { ...NOTHING, failure: ["refused", "there are no files here"] };
const NOT_SAVED: Reply = { ...NOTHING, failure: ["refused", "it was not saved"] };

const now = (): number => (performance.timeOrigin + performance.now()) / 1000;
const proceed: Move = (machine) => machine.proceed(now());

function respond({ status, headers, body, failure, peer }: Reply): Move {
  return (machine) => machine.respond(JSON.stringify([status, headers, failure, peer]), body, now());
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
  { host, context = {}, signal, moves, mustStore }: Drive,
): Promise<End> {
  const machine = new Handle(lost, guard(start));
  const { approver } = host.callbacks;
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
      else if (step === "store") move = await store(host, detail, mustStore);
      else if (step === "rotated") move = await handOver(host, detail, context);
      else if (step === "random")
        move = respond({ ...NOTHING, body: crypto.getRandomValues(new Uint8Array(16)) });
      else if (step === "sleep") await outlasts(detail, signal);
      else void log(host, detail);
    }
  } finally {
    machine.free();
  }
}

/** The call does not wait for an async `onLog`. */
async function log({ callbacks: { onLog } }: Host, entry: LogEntry): Promise<void> {
  try {
    await onLog?.(entry);
  } catch (error) {
    warn("`onLog` failed, and the call went on", error);
  }
}

async function store(host: Host, [reference, secret]: [string, string], mustStore = false): Promise<Move> {
  try {
    await host.secrets?.store(reference, secret);
    return proceed;
  } catch (error) {
    if (mustStore) throw error;
    warn(`A new refresh token could not be stored as ${reference}. The next call tries again`, error, secret);
    return respond(NOT_SAVED);
  }
}

async function handOver(
  { callbacks: { onRefreshToken } }: Host,
  token: string,
  context: Context,
): Promise<Move> {
  try {
    await onRefreshToken?.(token, context);
    return proceed;
  } catch (error) {
    warn("`onRefreshToken` failed. The next call offers the token again", error, token);
    return respond(NOT_SAVED);
  }
}

function secret([text, why]: Found = [null, "there is no catalog"]): Move {
  const body = new TextEncoder().encode(text ?? "");
  return respond({ ...NOTHING, body, failure: why === null ? null : ["refused", why] });
}

function approval(answer: unknown): Move {
  if (answer != null && typeof answer !== "boolean") {
    throw new ToolspanError("The approver must answer true, false or null", "misuse");
  }
  return (machine) => machine.approve(answer, now());
}
