// Secrets are typed here and nowhere else. They live in this dialog's state, and go when it closes.
import { useSignal } from "@preact/signals";
import { Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Credential, CredentialInfo } from "toolspan";
import { Button } from "../../ui/Button";
import { Select, Text } from "../../ui/fields";
import { Notice } from "../../ui/Notice";
import { change, overview } from "../engine";
import { FormDialog } from "../forms";
import { bound, member } from "../memory";
import { isServed } from "../transport";
import { type CredentialField, KINDS, type KindName, kindOf } from "./credential-kinds";
import { type Header, HeaderRows, headersOf } from "./HeaderRows";

const KEEPING = isServed
  ? "A secret goes to this machine's vault and is never shown again. The catalog holds only a reference. You can also give one, such as `env:API_TOKEN`."
  : "A secret is kept in memory until you reload, and is never shown again. For a catalog that you will download, give a reference such as `env:API_TOKEN`.";

interface Props {
  existing?: CredentialInfo;
  onSaved?(name: string): void;
  onClose(): void;
}

export function CredentialDialog({ existing, onSaved, onClose }: Props) {
  const before = (existing?.credential ?? {}) as Credential;
  const name = useSignal(existing?.name ?? "");
  const kind = useSignal<KindName>(kindOf(before) ?? "bearer");
  const typed = useSignal<Record<string, string | undefined>>({});
  const headers = useSignal<Header[]>([["", ""]]);
  const { fixed, fields }: { fixed: Credential; fields: CredentialField[] } = KINDS[kind.value];
  /** What the form leaves alone stays, unless the kind changes. */
  const kept = kind.value === kindOf(before) ? before : undefined;
  const textOf = ({ key, isSecret }: CredentialField) =>
    typed.value[key] ?? (isSecret ? "" : [kept?.[key] ?? []].flat().join(" "));

  async function save() {
    if (!existing && overview.value.credentials.some((one) => one.name === name.value)) {
      throw new Error(`There is a credential called \`${name.value}\` already`);
    }
    const entries = fields.map((field) => {
      const text = textOf(field);
      if (field.key === "scopes") return [field.key, text.split(/[\s,]+/).filter(Boolean)];
      return [field.key, text || (field.isSecret && kept?.[field.key]) || null];
    });
    const own = kind.value === "custom" ? { headers: headersOf(headers.value) } : Object.fromEntries(entries);
    await change("setCredential", name.value, { ...(kept ?? fixed), ...own });
    onSaved?.(name.value);
  }

  return (
    <FormDialog
      title={existing ? `Update ${existing.name}` : "Add a credential"}
      submit="Save the credential"
      onSubmit={save}
      onClose={onClose}
    >
      <div class="columns">
        {!existing && <Text label="Name" required placeholder="helpdesk" {...bound(name)} />}
        <Select
          label="Kind"
          choices={Object.entries(KINDS).map(([key, { title }]) => [key as KindName, title] as const)}
          {...bound(kind)}
        />
      </div>
      {fields.map((field) => (
        <Text
          key={field.key}
          label={field.label}
          hint={field.hint}
          aside={field.isOptional && <span class="muted small">optional</span>}
          type={field.isSecret ? "password" : undefined}
          required={!field.isOptional && !kept?.[field.key]}
          placeholder={field.isSecret && kept?.[field.key] ? "Unchanged" : undefined}
          {...member(typed, field.key)}
          value={textOf(field)}
        />
      ))}
      {kind.value === "custom" && <HeaderRows isSecret {...bound(headers)} />}
      <Notice>{KEEPING}</Notice>
    </FormDialog>
  );
}

export function CredentialSelect({
  none = "None",
  ...bound
}: {
  none?: string;
  value: string;
  onValue(name: string): void;
}) {
  const [isAdding, setAdding] = useState(false);
  return (
    <div class="row nowrap bottom fill">
      <Select
        label="Credential"
        choices={[["", none], ...overview.value.credentials.map(({ name }) => name)]}
        {...bound}
      />
      <Button icon={Plus} onClick={() => setAdding(true)}>
        New credential
      </Button>
      {isAdding && <CredentialDialog onSaved={bound.onValue} onClose={() => setAdding(false)} />}
    </div>
  );
}
