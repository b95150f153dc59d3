// Spans, on the program's own OpenTelemetry.
//
// Every copy of `@opentelemetry/api` finds the program's tracer under one global symbol, and so does this file. With no
// import, there is nothing to install, and nothing for a bundler to resolve.

import { core, type Handle } from "./binding.js";
import type { Trail } from "./operations.js";
import { platform } from "./platform.js";
import { warn } from "./warn.js";

/** Such as an MCP request's `_meta`. @internal */
export type Carrier = Readonly<Record<string, unknown>>;

type Attributes = Record<string, string | number>;

interface Span {
  spanContext(): {
    traceId: string;
    spanId: string;
    traceFlags: number;
    traceState?: { serialize(): string };
  };
  setAttributes(attributes: Attributes): unknown;
  setStatus(status: { code: number }): unknown;
  end(): void;
}

interface Tracer {
  startActiveSpan<T>(name: string, options: object, work: (span: Span) => T): T;
}

interface Api {
  trace?: { getTracer(name: string): Tracer };
  context?: { active(): object; with<T>(context: object, work: () => T): T };
  propagation?: { extract(context: object, carrier: Carrier, getter: typeof GETTER): object };
}

const API = Symbol.for("opentelemetry.js.api.1");
const STATUS_ERROR = 2;
const FAILED = "The tracer failed, and the call went on";
const GETTER = {
  keys: (carrier: Carrier) => Object.keys(carrier),
  get: (carrier: Carrier, key: string) => (typeof carrier[key] === "string" ? carrier[key] : undefined),
};

const api = (): Api | undefined => (globalThis as { [API]?: Api })[API];

/** Whether the program has registered a tracer provider. `toolspan/core` makes no spans. @internal */
export function isTraced(): boolean {
  return api()?.trace !== undefined && "spanStart" in core;
}

/** @internal */
export function inSpan<T>(
  trail: Handle<Trail>,
  parent: Carrier | undefined,
  work: () => Promise<T>,
): Promise<T> {
  const { trace, context, propagation } = api() ?? {};
  const { name, attributes } = JSON.parse(trail.use(core.spanStart));
  const options = { attributes: Object.fromEntries(attributes) };
  const start = () =>
    trace?.getTracer("toolspan").startActiveSpan(name, options, (span) => within(span, trail, work));
  try {
    const remote = parent && context && propagation?.extract(context.active(), parent, GETTER);
    return (remote ? context.with(remote, start) : start()) ?? work();
  } catch (error) {
    // `within` is async, so what is caught here was thrown before the work began.
    warn(FAILED, error);
    return work();
  }
}

async function within<T>(span: Span, trail: Handle<Trail>, work: () => Promise<T>): Promise<T> {
  try {
    const { traceId, spanId, traceFlags, traceState } = span.spanContext();
    const ids = {
      trace_id: traceId,
      span_id: spanId,
      flags: traceFlags,
      state: traceState?.serialize() ?? "",
    };
    trail.use((held) => core.joinTrace(held, JSON.stringify(ids), propagators()));
    return await work();
  } finally {
    end(span, trail);
  }
}

/**
 * A browser refuses a request with a header that the API's CORS rules do not list. An instrumentation of `fetch` adds
 * its own `traceparent`, and two would spoil each other.
 */
function propagators(): string {
  return globalThis.location || platform.tracesFetch?.()
    ? "none"
    : (platform.environment().OTEL_PROPAGATORS ?? "");
}

function end(span: Span, trail: Handle<Trail>): void {
  try {
    const { attributes, failed } = JSON.parse(trail.use(core.spanEnd));
    span.setAttributes(Object.fromEntries(attributes));
    if (failed) span.setStatus({ code: STATUS_ERROR });
    span.end();
  } catch (error) {
    warn(FAILED, error);
  }
}
