import { Pencil, X } from "lucide-preact";
import { useState } from "preact/hooks";
import type { BindingChanges } from "toolspan";
import { fixes, type Pins } from "../../engine/agent-pins";
import type { Detail } from "../../engine/listing";
import type { Scope } from "../../engine/subject";
import { Button } from "../../ui/Button";
import { Segments } from "../../ui/fields";
import { ArgumentRow, descriptionOf } from "../../ui/ToolParts";
import { choicesOf, textOfValue, valueOfText } from "../console/values";
import { tell } from "../engine";
import { SavedText } from "../forms";
import { remembered } from "../memory";
import { attempt } from "../toast";

/** With no pin of its own, an argument is the model's to give, unless the whole agent pins it. */
type Source = "unbound" | "preset" | "context";

const OWN_SOURCES = [
  ["preset", "Preset"],
  ["context", "Context"],
] as const;

/** Each pin's key, with where its value comes from. */
function described({ pins, fromContext }: Pins): [key: string, text: string][] {
  return [
    ...Object.entries(pins ?? {}).map(([key, value]): [string, string] => [
      key,
      `Preset to ${JSON.stringify(value)}`,
    ]),
    ...Object.entries(fromContext ?? {}).map(([key, from]): [string, string] => [
      key,
      `From the context's ${from}`,
    ]),
  ];
}

interface Props {
  scope: Scope;
  detail: Detail;
}

export function ArgumentSource({
  scope,
  detail,
  argument,
}: Props & { argument: Detail["arguments"][number] }) {
  const { name, schema } = argument;
  const { card, binding, info } = detail;
  const [pins, fromContext] = [binding.pins, binding.fromContext].map(
    (all) => new Map(Object.entries(all ?? {})),
  );
  const id = `${scope}:${card.key}:${name}`;
  const actual: Source = pins?.has(name) ? "preset" : fromContext?.has(name) ? "context" : "unbound";
  const [, fromAgent] = described(detail.inherited).find(([key]) => fixes(key, argument)) ?? [];
  const sources = [["unbound", fromAgent ? "Agent" : "Model"], ...OWN_SOURCES] as const;
  // A preset counts only once it has a value.
  const wantsPreset = remembered(`wants-preset:${id}`, false);
  const source = wantsPreset.value ? "preset" : actual;
  const [isDescribing, setDescribing] = useState(false);

  async function bind(changes: BindingChanges) {
    await tell("shape", scope, card.key, {
      binding: { ...changes, unpin: actual === "unbound" ? [] : [name] },
    });
    wantsPreset.value = false;
  }

  function choose(next: Source) {
    wantsPreset.value = next === "preset" && actual !== "preset";
    if (next === actual || next === "preset") return;
    attempt(bind(next === "context" ? { fromContext: { [name]: name } } : {}));
  }

  const describe = (text: string) =>
    tell("shape", scope, card.key, { edits: { arguments: { [name]: text.trim() || null } } }).then(() =>
      setDescribing(false),
    );

  const control = (
    <div class="row nowrap">
      {info && (
        <Button
          icon={Pencil}
          label={`Describe ${name}`}
          aria-expanded={isDescribing}
          onClick={() => setDescribing(!isDescribing)}
        />
      )}
      {scope !== "catalog" && (
        <Segments label={`Who gives ${name}`} value={source} choices={sources} onValue={choose} />
      )}
    </div>
  );
  return (
    <ArgumentRow {...{ argument, control }}>
      {isDescribing && (
        <SavedText
          label={`Description of ${name}`}
          id={`${id}:about`}
          value={descriptionOf(schema)}
          onSave={describe}
        />
      )}
      {source === "unbound" && fromAgent && <p class="muted small">{fromAgent}, for the whole agent.</p>}
      {source === "preset" && (
        <SavedText
          label={`Value of ${name}`}
          id={`${id}:pin`}
          isCode
          hint={actual === "preset" ? undefined : "Not preset until it has a value."}
          suggestions={choicesOf(schema)}
          value={actual === "preset" ? textOfValue(pins?.get(name)) : ""}
          onSave={(text) => bind({ pins: { [name]: valueOfText(text, schema) } })}
        />
      )}
      {source === "context" && (
        <SavedText
          label={`Context key for ${name}`}
          id={`${id}:key`}
          isCode
          value={String(fromContext?.get(name))}
          onSave={(key) => bind({ fromContext: { [name]: key.trim() } })}
        />
      )}
    </ArgumentRow>
  );
}

/** Pins that were set elsewhere on a place inside an argument. */
export function OtherPins({ scope, detail: { card, binding, arguments: all } }: Props) {
  return (
    <>
      {described(binding)
        .filter(([key]) => !all.some(({ name }) => name === key))
        .map(([key, text]) => (
          <div key={key} class="item row">
            <strong class="mono">{key}</strong>
            <span class="muted grow">{text}</span>
            <Button
              icon={X}
              label={`Give ${key} back to the model`}
              onClick={() => attempt(tell("shape", scope, card.key, { binding: { unpin: [key] } }))}
            />
          </div>
        ))}
    </>
  );
}
