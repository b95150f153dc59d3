import { Plus, X } from "lucide-preact";
import type { WrittenParameter } from "toolspan";
import { Button } from "../../ui/Button";
import { Checkbox, Select, Text } from "../../ui/fields";

const TYPES = ["string", "integer", "number", "boolean", "array", "object"] as const;
const LOCATIONS = [["", "automatic"], "path", "query", "header", "cookie", "body"] as const;

export function ParameterRows({
  value: rows,
  onValue,
}: {
  value: WrittenParameter[];
  onValue(rows: WrittenParameter[]): void;
}) {
  return (
    <div class="panel">
      {rows.map((row, at) => {
        const set = (changes: WrittenParameter) => onValue(rows.with(at, { ...row, ...changes }));
        return (
          <fieldset key={at} class="item parameter" aria-label={`Parameter ${at + 1}`}>
            <Text label="Key" isCode required value={row.key ?? ""} onValue={(key) => set({ key })} />
            <Select
              label="Type"
              choices={TYPES}
              value={row.type ?? "string"}
              onValue={(type) => set({ type })}
            />
            <Select
              label="Goes in"
              choices={LOCATIONS}
              value={row.location ?? ""}
              onValue={(location) => set({ location: location || null })}
            />
            <Button
              icon={X}
              label={`Remove parameter ${at + 1}`}
              onClick={() => onValue(rows.toSpliced(at, 1))}
            />
            <Text
              label="What the model is told"
              hideLabel
              placeholder="What the model is told"
              value={row.description ?? ""}
              onValue={(description) => set({ description })}
            />
            <Checkbox label="Required" value={!!row.required} onValue={(required) => set({ required })} />
          </fieldset>
        );
      })}
      <div class="item">
        <Button icon={Plus} onClick={() => onValue([...rows, { key: "", required: true }])}>
          Add a parameter
        </Button>
      </div>
    </div>
  );
}
