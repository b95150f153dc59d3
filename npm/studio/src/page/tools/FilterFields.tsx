import type { Signal } from "@preact/signals";
import { Text } from "../../ui/fields";
import { member } from "../memory";
import type { FilterTexts } from "./filters";

const FIELDS = [
  ["tags", "Tags", "issues, pulls"],
  ["methods", "Methods", "GET, POST"],
  ["paths", "Paths", "/repos"],
  ["operations", "Operations", "listPets, GET /me"],
] as const;

const twinOf = <T extends string>(name: T) =>
  `exclude${name[0]?.toUpperCase()}${name.slice(1)}` as `exclude${Capitalize<T>}`;

export function FilterFields({ texts, tags }: { texts: Signal<FilterTexts>; tags?: string[] }) {
  const field = (name: keyof FilterTexts) => ({
    ...member(texts, name),
    value: texts.value[name] ?? "",
    hideLabel: true,
  });
  return (
    <div class="filter-grid">
      <span />
      <span class="field-label">Keep only</span>
      <span class="field-label">Leave out</span>
      {FIELDS.map(([name, title, example]) => {
        const suggestions = name === "tags" ? tags : undefined;
        return (
          <>
            <span class="field-label">{title}</span>
            <Text
              label={`Keep only these ${name}`}
              placeholder={example}
              suggestions={suggestions}
              {...field(name)}
            />
            <Text label={`Leave out these ${name}`} suggestions={suggestions} {...field(twinOf(name))} />
          </>
        );
      })}
    </div>
  );
}
