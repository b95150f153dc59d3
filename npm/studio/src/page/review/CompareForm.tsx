// Asks for the next version of a provider's spec.
import { useSignal } from "@preact/signals";
import type { ProviderInfo } from "toolspan";
import type { SpecSource } from "../../engine/spec-source";
import { Editor } from "../../ui/Editor";
import { Segments, Select, Text } from "../../ui/fields";
import { overview, tell } from "../engine";
import { encoded, textOf } from "../files";
import { DropZone, FileButton, Form } from "../forms";
import { bound, member, remembered } from "../memory";
import { go } from "../state";
import { attempt } from "../toast";
import { FilterFields } from "../tools/FilterFields";
import { filtersOf, textsOf } from "../tools/filters";
import { NameFields } from "../tools/Naming";
import { choices } from "./choices";

const chosen = remembered("review-provider", "");
const text = remembered("review-text", "");

export function reimport(provider: string): void {
  chosen.value = provider;
  go("review");
}

export function CompareForm() {
  const { providers } = overview.value;
  const provider = (providers.find(({ name }) => name === chosen.value) ?? providers[0]) as ProviderInfo;
  return (
    <div class="panel padded stack">
      <div class="row">
        <Select
          label="Provider"
          choices={providers.map(({ name }) => name)}
          {...bound(chosen)}
          value={provider.name}
        />
      </div>
      <Source key={provider.name} {...provider} />
    </div>
  );
}

function Source({ name, settings }: ProviderInfo) {
  const from = useSignal<"last" | "text" | "url">(settings.source && !text.value ? "last" : "text");
  const address = useSignal("");
  const filters = useSignal(textsOf(settings.filters));
  const naming = useSignal({ names: settings.names ?? "", prefix: settings.prefix ?? "" });

  async function compare() {
    const sources = {
      last: undefined,
      text: { bytes: encoded(text.value) },
      url: { address: address.value.trim() },
    };
    const { names, prefix } = naming.value;
    const own = { filters: filtersOf(filters.value), names: names || null, prefix: prefix || null };
    await tell("compare", {
      provider: name,
      source: sources[from.value] as SpecSource | undefined,
      settings: own,
    });
    choices.value = {};
    text.value = "";
  }

  async function take(file: File) {
    text.value = await textOf(file);
    from.value = "text";
  }
  const onFile = (file: File) => attempt(take(file));

  const ways = [
    ...(settings.source ? [["last", "Last source"] as const] : []),
    ["text", "Paste"],
    ["url", "URL"],
  ] as const;
  return (
    <DropZone onFile={onFile}>
      <Form submit="Compare" onSubmit={compare}>
        <div class="row spread">
          <Segments label="Where the new version is" choices={ways} {...bound(from)} />
          <FileButton onFile={onFile} />
        </div>
        {from.value === "last" && <p class="mono">{settings.source}</p>}
        {from.value === "url" && (
          <Text
            label="The spec's URL"
            required
            type="url"
            placeholder="https://example.com/openapi.json"
            {...bound(address)}
          />
        )}
        {from.value === "text" && (
          <Editor
            label="The new spec"
            language="spec"
            placeholder="Paste the new version here, or drop its file"
            {...bound(text)}
          />
        )}
        <details class="disclosure">
          <summary>Filters and names</summary>
          <div class="stack">
            <FilterFields texts={filters} />
            <NameFields field={(key) => member(naming, key)} />
          </div>
        </details>
      </Form>
    </DropZone>
  );
}
