// Approval, paging and pins belong to an agent. Where none is chosen, the page asks for one.
import { signal, useSignal } from "@preact/signals";
import type { BindingChanges } from "toolspan";
import type { Card, Scope } from "../../engine/subject";
import { Text } from "../../ui/fields";
import { overview, tell } from "../engine";
import { FormDialog } from "../forms";
import { bound, remembered } from "../memory";
import { showTools } from "../state";
import { attempt } from "../toast";

const waiting = signal<{ card: Card; binding: BindingChanges } | null>(null);

export function flip(scope: Scope, card: Card, binding: BindingChanges): void {
  if (scope === "catalog") waiting.value = { card, binding };
  else attempt(tell("shape", scope, card.key, { binding: withPaging(scope, card, binding) }));
}

/** Paging that was set up in detail comes back as it was, when its badge is switched on again. */
function withPaging(scope: Scope, card: Card, binding: BindingChanges): BindingChanges {
  const paging = remembered<Card["loopResponses"]>(`paging:${scope}:${card.key}`, true);
  if (card.loopResponses) paging.value = card.loopResponses;
  return binding.loopResponses ? { loopResponses: paging.value } : binding;
}

export function AgentQuestion() {
  const agents = overview.value.agents.map(({ name }) => name);
  const agent = useSignal(agents[0] ?? "assistant");
  if (!waiting.value) return null;
  const { card, binding } = waiting.value;
  async function bind() {
    await tell("changeAll", [
      ["setAgent", agent.value],
      ["bind", agent.value, card.key, binding],
    ]);
    showTools(`agent:${agent.value}`, card.key);
  }
  return (
    <FormDialog
      title="For which agent?"
      submit="Give it the tool"
      onSubmit={bind}
      onClose={() => bound(waiting).onValue(null)}
    >
      <p>
        Each agent has its own approval, paging and pins for <code>{card.name}</code>.
      </p>
      <Text
        label="Agent"
        required
        hint="Choose one, or type a new name."
        suggestions={agents}
        {...bound(agent)}
      />
    </FormDialog>
  );
}
