import { Plus, X } from "lucide-preact";
import { Button } from "../../ui/Button";
import { Text } from "../../ui/fields";

export type Header = [name: string, value: string];

export const headersOf = (rows: Header[]): Record<string, string> =>
  Object.fromEntries(rows.filter(([name]) => name.trim()).map(([name, value]) => [name.trim(), value]));

/** To the catalog, null removes a header. */
export const headerChanges = (before: object | undefined, rows: Header[]): Record<string, string> => ({
  ...Object.fromEntries(Object.keys(before ?? {}).map((name) => [name, null as never])),
  ...headersOf(rows),
});

/** Any header may hold a secret, so only what plainly is none is kept through a reload. */
export const storableHeaders = (rows: Header[]): Header[] =>
  rows.map(([name, value]) => {
    const isPlain =
      /^(accept|content-type)$/i.test(name) || /^((env|file|keyring|secret):\S+|{{[\w.]+}})$/.test(value);
    return [name, isPlain ? value : ""];
  });

interface Props {
  value: Header[];
  onValue(rows: Header[]): void;
  isSecret?: boolean;
}

export function HeaderRows({ value: rows, onValue, isSecret }: Props) {
  return (
    <fieldset class="stack tight">
      <legend class="field-label">Headers</legend>
      {rows.map(([name, value], at) => (
        <div key={at} class="row nowrap">
          <Text
            label={`Name of header ${at + 1}`}
            hideLabel
            isCode
            placeholder="X-Tenant"
            value={name}
            onValue={(text) => onValue(rows.with(at, [text, value]))}
          />
          <Text
            label={`Value of header ${at + 1}`}
            hideLabel
            isCode
            required={name !== ""}
            type={isSecret ? "password" : undefined}
            placeholder={isSecret ? "A secret, or env:NAME" : "Text, {{key}} or env:NAME"}
            value={value}
            onValue={(text) => onValue(rows.with(at, [name, text]))}
          />
          <Button icon={X} label={`Remove header ${at + 1}`} onClick={() => onValue(rows.toSpliced(at, 1))} />
        </div>
      ))}
      <div>
        <Button icon={Plus} onClick={() => onValue([...rows, ["", ""]])}>
          Add a header
        </Button>
      </div>
    </fieldset>
  );
}
