// Opens a spec, and shows its text beside the findings about it.
import { useSignal } from "@preact/signals";
import { ArrowRight, ClipboardPaste, Link, Sparkles, X } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import type { Problem } from "../../engine/protocol";
import type { SpecSource } from "../../engine/spec-source";
import { Button } from "../../ui/Button";
import { Editor, type EditorProps, type Mark } from "../../ui/Editor";
import { Text } from "../../ui/fields";
import { Page } from "../../ui/layout";
import { Empty } from "../../ui/Notice";
import { overview, tell, useAction, useAsk } from "../engine";
import { bytesOf, encoded, textOf } from "../files";
import { DropZone, FileButton, FormDialog } from "../forms";
import { bound, remembered } from "../memory";
import { filterTexts, showTools } from "../state";
import { isServed } from "../transport";
import { Checked } from "./Checked";
import sample from "./sample.yaml?raw";
import { useFindings } from "./use-findings";

/** What is in the editor, while that is not the spec that is open. */
const typed = remembered<string | null>("spec-text", null);

export function OpenPage() {
  const { spec } = overview.value;
  const opening = useAction();
  const address = useSignal("");
  const [place, setPlace] = useState<EditorProps["place"]>();
  const [replacement, setReplacement] = useState<SpecSource | null>();
  const openText = useAsk("specText", spec && typed.value === null ? [] : null).data;
  const text = typed.value ?? (spec && openText) ?? "";
  const { findings, problem } = useFindings(typed.value, !!spec && openText !== undefined);
  const isBlank = text === "" && (!spec || typed.value !== null);
  const failure = opening.problem ?? problem;
  const marks = useMemo(
    () => (failure ? marksOf(failure) : (findings ?? []).filter(({ file }) => !file)),
    [failure, findings],
  );

  async function replace(source: SpecSource | null) {
    if (!source) return tell("closeSpec").then(() => edited(null));
    await tell("openSpec", source).catch(async (error) => {
      // It goes into the editor, where the error can point to its line.
      if ("bytes" in source)
        typed.value = await textOf(new File([source.bytes as BlobPart], source.name ?? "The spec"));
      throw error;
    });
    typed.value = null;
    filterTexts("spec").value = {};
    showTools("spec");
  }
  const open = async (source: SpecSource) => (spec?.options.tools ? setReplacement(source) : replace(source));
  const openFile = (file: File) =>
    opening.run(async () => open({ bytes: await bytesOf(file), name: file.name }));

  async function showTyped() {
    if (typed.value !== null && !spec) return replace({ bytes: encoded(typed.value) });
    if (typed.value !== null) await tell("reviseSpec", encoded(typed.value));
    typed.value = null;
    showTools("spec");
  }

  function edited(value: string | null) {
    typed.value = value;
    if (opening.problem) opening.run(async () => undefined);
  }

  function fetchAddress(event: Event) {
    event.preventDefault();
    opening.run(() => open({ address: address.value.trim() }).catch(withCorsHint));
  }

  return (
    <DropZone onFile={openFile}>
      <Page
        title="See your API as an agent will"
        text={`Open an OpenAPI spec, as JSON or YAML. It stays ${isServed ? "on this machine" : "in this browser"}.`}
        actions={
          !isBlank && (
            <Button
              kind="primary"
              icon={ArrowRight}
              aria-busy={opening.isBusy}
              onClick={() => opening.run(showTyped)}
            >
              Show tools
            </Button>
          )
        }
      >
        <div class="row">
          <form class="row grow nowrap" onSubmit={fetchAddress}>
            <Text
              label="The spec's URL"
              hideLabel
              required
              type="url"
              placeholder="https://example.com/openapi.json"
              {...bound(address)}
            />
            <Button type="submit" icon={Link}>
              Fetch
            </Button>
          </form>
          <FileButton onFile={openFile} />
          {spec && (
            <Button
              icon={X}
              onClick={() => (spec.options.tools ? setReplacement(null) : opening.run(() => replace(null)))}
            >
              Close the spec
            </Button>
          )}
        </div>
        <div class="spec-panes">
          <div class="spec-editor">
            <Editor
              label="The spec's text"
              language="spec"
              size="full"
              value={text}
              onValue={edited}
              onPasteOver={(pasted) => opening.run(() => open({ bytes: encoded(pasted) }))}
              {...{ marks, place }}
            />
            {isBlank && (
              <Empty
                icon={ClipboardPaste}
                title="Paste a spec, or drop its file"
                text="Swagger 2.0 and OpenAPI 3.0 to 3.2. Each operation becomes a tool."
              >
                <Button
                  kind="primary"
                  icon={Sparkles}
                  onClick={() =>
                    opening.run(() => open({ bytes: encoded(sample), name: "harbor-desk.yaml" }))
                  }
                >
                  Try the sample
                </Button>
              </Empty>
            )}
          </div>
          <Checked
            onCatalog={() => edited(null)}
            {...{ text, findings, failure }}
            onLine={(line, column) => setPlace({ line, column })}
          />
        </div>
      </Page>
      {replacement !== undefined && (
        <FormDialog
          title="Discard your edits?"
          submit="Discard them"
          kind="danger"
          onSubmit={() => opening.run(() => replace(replacement))}
          onClose={() => setReplacement(undefined)}
        >
          <p>Your pins and edits to the open spec's tools are not in the catalog yet, and would be lost.</p>
        </FormDialog>
      )}
    </DropZone>
  );
}

const marksOf = ({ location, message }: Problem): Mark[] =>
  location && !location.file ? [{ ...location, message, severity: "error" }] : [];

function withCorsHint(error: Error & Problem): never {
  if (!isServed && error.kind === "unreadable") {
    error.message +=
      ". If its server does not allow other sites to read it, download the file, or run `toolspan-studio` locally";
  }
  throw error;
}
