// A call's arguments, as a form made from the schema or as raw JSON.
import type { Detail } from "../../engine/listing";
import { Editor } from "../../ui/Editor";
import { Segments, Select, Text } from "../../ui/fields";
import { indented } from "../../ui/format";
import { descriptionOf, typesOf } from "../../ui/ToolParts";
import { member, remembered } from "../memory";
import { announce } from "../toast";
import { choicesOf, jsonOfText, objectOf, textOfValue } from "./values";

export type Parameter = Pick<Detail["arguments"][number], "name" | "required" | "schema">;

interface Entered {
  mode: "form" | "json";
  fields: Record<string, string>;
  raw: string;
}

const MODES = [
  ["form", "Form"],
  ["json", "JSON"],
] as const;

/** Gives the arguments as JSON text, and the fields that they are entered in. */
export function useArguments(id: string, parameters: Parameter[]) {
  const entered = remembered<Entered>(`arguments:${id}`, { mode: "form", fields: {}, raw: "{}" });
  const { mode, fields, raw } = entered.value;
  const typedIn = (name: string) => (Object.hasOwn(fields, name) && fields[name]) || "";
  const members = parameters.flatMap(({ name, schema }) =>
    typedIn(name) ? [`${JSON.stringify(name)}:${jsonOfText(typedIn(name), schema)}`] : [],
  );
  const json = mode === "json" ? raw : `{${members.join(",")}}`;

  function switchTo(next: Entered["mode"]) {
    const given = objectOf(raw);
    if (next === "json") entered.value = { mode: next, fields, raw: indented(json) };
    else if (given) {
      const texts = Object.entries(given).map(([name, value]) => [name, textOfValue(value)]);
      entered.value = { mode: next, raw, fields: Object.fromEntries(texts) };
    } else {
      entered.value = { ...entered.value };
      announce("The form needs a whole JSON object to start from");
    }
  }

  const form = (
    <>
      <div class="row spread">
        <h3>Arguments</h3>
        <Segments label="Enter the arguments as" value={mode} choices={MODES} onValue={switchTo} />
      </div>
      {mode === "json" && <Editor label="Arguments as JSON" language="json" {...member(entered, "raw")} />}
      {mode === "form" && parameters.length === 0 && <p class="muted">There are none to give.</p>}
      {mode === "form" &&
        parameters.map((parameter) => (
          <ArgumentField
            key={parameter.name}
            {...parameter}
            value={typedIn(parameter.name)}
            onValue={(text) => member(entered, "fields").onValue({ ...fields, [parameter.name]: text })}
          />
        ))}
    </>
  );
  return { json, form };
}

function ArgumentField({
  name,
  required,
  schema,
  ...bound
}: Parameter & { value: string; onValue(value: string): void }) {
  const [types, choices] = [typesOf(schema), choicesOf(schema)];
  const aside = (
    <span class="muted small">
      {[types.join(" or "), required && "required"].filter(Boolean).join(" · ")}
    </span>
  );
  const common = { ...bound, label: name, hint: descriptionOf(schema).slice(0, 200) || undefined, aside };
  if (choices) return <Select {...common} choices={[["", "Not given"], ...choices]} />;
  const shape = types.includes("object") ? "{ }" : types.includes("array") ? "[ ]" : undefined;
  const placeholder = "default" in schema ? textOfValue(schema.default) : shape;
  return <Text {...common} isCode rows={shape ? 3 : undefined} placeholder={placeholder} />;
}
