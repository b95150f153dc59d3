// Requests, results and the log, as the console and a played turn show them.
import { ShieldCheck } from "lucide-preact";
import type { LogEntry } from "toolspan";
import type { Ended, Masked } from "../../engine/calls";
import { Button } from "../../ui/Button";
import { Code } from "../../ui/Code";
import { Endpoint } from "../../ui/Endpoint";
import { indented, number } from "../../ui/format";

const headerLines = (headers: Record<string, string>) =>
  Object.entries(headers).map(([name, value]) => `${name}: ${value}`);

export function requestText({ method, url, headers, body }: Masked): string {
  return [`${method} ${url}`, ...headerLines(headers), ...(body === null ? [] : ["", indented(body)])].join(
    "\n",
  );
}

export function Approval({ request, onAnswer }: { request: Masked; onAnswer(approved: boolean): void }) {
  return (
    <div class="approval stack">
      <p class="row nowrap">
        <ShieldCheck size={16} aria-hidden />
        <span>
          <strong>This call waits for approval.</strong> Nothing has been sent.
        </span>
      </p>
      <Code title="The request to approve" text={requestText(request)} />
      <div class="row">
        <Button kind="primary" onClick={() => onAnswer(true)}>
          Approve and send
        </Button>
        <Button onClick={() => onAnswer(false)}>Deny</Button>
      </div>
    </div>
  );
}

export function Outcome({
  ended: { outcome, status },
  milliseconds,
}: {
  ended: Ended;
  milliseconds?: number;
}) {
  const tone =
    outcome === "ok" ? "good" : outcome === "denied" || outcome === "needs_approval" ? "warning" : "error";
  return (
    <span class="row outcome">
      <span class="tag" data-tone={tone}>
        {status} {outcome}
      </span>
      {milliseconds !== undefined && <span class="muted small">{number(Math.round(milliseconds))} ms</span>}
    </span>
  );
}

export function Log({ entries }: { entries: LogEntry[] }) {
  if (entries.length === 0) return null;
  return (
    <div class="panel log">
      <div class="panel-title">Log</div>
      {entries.map(({ method, url, status, seconds, attempt, headers, preview, error }) => (
        <details class="item">
          <summary>
            <Endpoint method={method} path={url} />
            <span class="muted small">
              {status ?? "no answer"} · {number(Math.round(seconds * 1000))} ms
              {attempt > 1 && ` · attempt ${attempt}`}
            </span>
          </summary>
          <pre class="mono">
            {[headerLines(headers).join("\n"), preview, error].filter(Boolean).join("\n\n")}
          </pre>
        </details>
      ))}
    </div>
  );
}
