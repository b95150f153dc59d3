import { CircleCheck, ListChecks } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Finding } from "toolspan";
import type { Problem } from "../../engine/protocol";
import { Button } from "../../ui/Button";
import { Findings } from "../../ui/Findings";
import { counted } from "../../ui/format";
import { Empty, Failure, Notice } from "../../ui/Notice";
import { overview, tell } from "../engine";
import { FormDialog } from "../forms";
import { go } from "../state";

interface Props {
  text: string;
  findings: Finding[] | undefined;
  failure: Problem | undefined;
  onLine(line: number, column: number): void;
  /** The text was a catalog, and has been opened as one. */
  onCatalog(): void;
}

export function Checked(props: Props) {
  const count = (severity: string) => props.findings?.filter((one) => one.severity === severity).length ?? 0;
  return (
    <section class="panel checked" aria-label="Findings">
      <div class="panel-title">
        <h2>Findings</h2>
        {props.findings && !props.failure && (
          <span class="muted small">
            {counted(count("error"), "error")} · {counted(count("warning"), "warning")} · {count("advice")}{" "}
            advice
          </span>
        )}
      </div>
      <div class="checked-body">
        <Body {...props} />
      </div>
    </section>
  );
}

function Body({ text, findings, failure, onLine, onCatalog }: Props) {
  if (failure?.kind === "catalog_as_spec" && text) return <CatalogOffer text={text} onOpened={onCatalog} />;
  if (failure) {
    const { location } = failure;
    return (
      <div class="stack padded">
        <Failure problem={failure} />
        {location && !location.file && (
          <div>
            <Button onClick={() => onLine(location.line, location.column)}>Go to line {location.line}</Button>
          </div>
        )}
      </div>
    );
  }
  if (findings?.length) return <Findings findings={findings} onLine={onLine} />;
  if (findings) return <Empty icon={CircleCheck} title="Nothing to put right" text="The spec is valid." />;
  const title = text.trim() ? "Checking…" : "No spec yet";
  return (
    <Empty
      icon={ListChecks}
      title={title}
      text="Errors, and advice on what would confuse a model, appear here with their lines."
    />
  );
}

function CatalogOffer({ text, onOpened }: { text: string; onOpened(): void }) {
  const [isAsking, setAsking] = useState(false);
  if (overview.value.file) {
    return (
      <div class="padded">
        <Notice>This is a catalog, not a spec. To edit it, start `toolspan-studio` on its file.</Notice>
      </div>
    );
  }
  const open = () =>
    tell("openCatalog", text)
      .then(onOpened)
      .then(() => go("tools"));
  return (
    <Empty
      icon={ListChecks}
      title="This is a catalog"
      text="It holds tools and agents that were saved before."
    >
      <Button onClick={() => setAsking(true)}>Open the catalog</Button>
      {isAsking && (
        <FormDialog
          title="Open this catalog?"
          submit="Open it"
          onSubmit={open}
          onClose={() => setAsking(false)}
        >
          <p>
            It replaces the catalog that is here. A catalog says which secrets are sent where, so open only
            one that you trust.
          </p>
        </FormDialog>
      )}
    </Empty>
  );
}
