// Opens a spec, and shows its text beside the findings about it.
import { useSignal } from "@preact/signals";
import { ArrowRight, Link, Sparkles } from "lucide-preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Problem } from "../../engine/protocol";
import type { SpecSource } from "../../engine/spec-source";
import { Button } from "../../ui/Button";
import { Editor, type EditorProps, type Mark } from "../../ui/Editor";
import { Text } from "../../ui/fields";
import { Page } from "../../ui/layout";
import { ask, isServed, overview, tell, useAction, useAsk } from "../engine";
import { textOf } from "../files";
import { DropZone, FileButton, FormDialog } from "../forms";
import { bound, remembered } from "../memory";
import { filterTexts, showTools } from "../state";
import { Checked } from "./Checked";
import sample from "./sample.yaml?raw";

/** What is in the editor, while that is not the spec that is open. */
const typed = remembered<string | null>("spec-text", null);

export function OpenPage() {
  const { spec } = overview.value;
  const opening = useAction();
  const address = useSignal("");
  const [place, setPlace] = useState<EditorProps["place"]>();
  const [replacement, setReplacement] = useState<SpecSource>();
  const openText = useAsk("specText", spec && typed.value === null ? [] : null).data;
  const text = typed.value ?? (spec && openText) ?? "";
  const { findings, problem } = useFindings(typed.value, !!spec && openText !== undefined);
  const failure = opening.problem ?? problem;
  const marks = useMemo(() => (failure ? marksOf(failure) : (findings ?? [])), [failure, findings]);

  async function replace(source: SpecSource) {
    await tell("openSpec", source).catch((error) => {
      if ("text" in source) typed.value = source.text;
      throw error;
    });
    typed.value = null;
    filterTexts("spec").value = {};
    showTools("spec");
  }
  const open = async (source: SpecSource) => (spec?.options.tools ? setReplacement(source) : replace(source));
  const openFile = (file: File) =>
    opening.run(async () => open({ text: await textOf(file), name: file.name }));

  async function showTyped() {
    if (typed.value !== null && !spec?.options.tools) return replace({ text: typed.value });
    if (typed.value !== null) await tell("reviseSpec", typed.value);
    typed.value = null;
    showTools("spec");
  }

  function edited(value: string) {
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
        text={`Paste or drop an OpenAPI or Swagger spec, as JSON or YAML. It stays ${isServed ? "on this machine" : "in this browser"}.`}
        actions={
          <Button
            kind="primary"
            icon={ArrowRight}
            disabled={!text.trim()}
            aria-busy={opening.isBusy}
            onClick={() => opening.run(showTyped)}
          >
            Show tools
          </Button>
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
          <Button
            icon={Sparkles}
            onClick={() => opening.run(() => open({ text: sample, name: "harbor-desk.yaml" }))}
          >
            Try the sample
          </Button>
        </div>
        <div class="spec-panes">
          <Editor
            label="The spec's text"
            language="spec"
            size="full"
            placeholder="Paste a spec here, or drop its file"
            value={text}
            onValue={edited}
            onFirstPaste={(pasted) => opening.run(() => open({ text: pasted }))}
            {...{ marks, place }}
          />
          <Checked {...{ text, findings, failure }} onLine={(line, column) => setPlace({ line, column })} />
        </div>
      </Page>
      {replacement && (
        <FormDialog
          title="Replace the open spec?"
          submit="Replace it"
          kind="danger"
          onSubmit={() => opening.run(() => replace(replacement))}
          onClose={() => setReplacement(undefined)}
        >
          <p>Your pins and edits to its tools are not in the catalog yet, and would be lost.</p>
        </FormDialog>
      )}
    </DropZone>
  );
}

/** Checking a large spec takes seconds, so it waits for a pause in the typing. */
function useFindings(text: string | null, isOpen: boolean) {
  const [state, setState] = useState<{
    findings?: Awaited<ReturnType<typeof ask<"checkText">>>;
    problem?: Problem;
  }>({});
  useEffect(() => {
    if (text === null ? !isOpen : !text.trim()) return setState({});
    let isWanted = true;
    const check = () =>
      (text === null ? ask("checkSpec") : ask("checkText", text)).then(
        (findings) => isWanted && setState({ findings }),
        (problem) => isWanted && setState({ problem }),
      );
    const timer = setTimeout(check, text === null ? 0 : Math.min(300 + text.length / 2000, 3000));
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [text, isOpen]);
  return state;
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
