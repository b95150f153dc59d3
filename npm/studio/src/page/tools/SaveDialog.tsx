import { signal, useSignal } from "@preact/signals";
import { Text } from "../../ui/fields";
import { counted } from "../../ui/format";
import { CredentialSelect } from "../catalog/CredentialDialog";
import { overview, tell, useAsk } from "../engine";
import { FormDialog } from "../forms";
import { bound, member } from "../memory";
import { filters, showTools } from "../state";
import { announce } from "../toast";

export const isSaving = signal(false);

export function SaveDialog() {
  const { agents, file } = overview.value;
  const form = useSignal({ provider: "", agent: agents.length > 0 ? "" : "assistant", credential: "" });
  const selected = useAsk("list", ["spec", filters.value, ""]).data?.selected;
  async function save() {
    const { provider, agent, credential } = form.value;
    await tell("saveSpec", { provider, agent, credential: credential || undefined, filters: filters.value });
    showTools(`agent:${agent}`);
    announce(file ? `Saved to ${file}` : "Added to the catalog. Download it under Export");
  }
  return (
    <FormDialog
      title="Save to the catalog"
      submit={selected === undefined ? "Save" : `Save ${counted(selected, "tool")}`}
      onSubmit={save}
      onClose={() => bound(isSaving).onValue(false)}
    >
      <p class="muted">
        The catalog keeps this selection with your edits and pins, and follows the spec as it changes.
      </p>
      <Text
        label="Provider"
        required
        placeholder="helpdesk"
        hint="A short name for this API."
        {...member(form, "provider")}
      />
      <Text
        label="Agent"
        required
        hint="It gets these tools. Choose one, or type a new name."
        suggestions={agents.map(({ name }) => name)}
        {...member(form, "agent")}
      />
      <CredentialSelect {...member(form, "credential")} />
    </FormDialog>
  );
}
