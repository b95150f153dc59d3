import type { Finding } from "toolspan";
import { Batched } from "./layout";
import { Message, Notice } from "./Notice";

interface Props {
  findings: readonly Finding[];
  /** Where there is a text to point into. */
  onLine?(line: number, column: number): void;
}

export function Findings({ findings, onLine }: Props) {
  return (
    <div class="findings">
      <Batched items={findings}>
        {({ severity, message, fix, code, file, line, column }) => (
          <Notice tone={severity}>
            <p>
              <Message text={message} />
            </p>
            <p class="muted">
              <Message text={fix} />
            </p>
            <p class="row muted small">
              {onLine && file && (
                <span>
                  {file}, line {line}
                </span>
              )}
              {onLine && !file && (
                <button type="button" class="link" onClick={() => onLine(line, column)}>
                  Line {line}
                </button>
              )}
              <span class="mono">{code}</span>
            </p>
          </Notice>
        )}
      </Batched>
    </div>
  );
}
