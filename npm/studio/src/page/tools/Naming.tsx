import { useSignal } from "@preact/signals";
import { Text } from "../../ui/fields";
import { Failure } from "../../ui/Notice";
import { overview, tell, useAction, useLatest } from "../engine";
import { member } from "../memory";

const RULES = ["snake", "camel", "kebab", "pascal", "s/_v\\d+$//,snake"];

export interface Names {
  names: string;
  prefix: string;
}

type Bound = { value: string; onValue(value: string): void };

export function NameFields({ field }: { field(name: keyof Names): Bound }) {
  return (
    <div class="columns wide-first">
      <Text label="Rename rule" isCode placeholder="s/_v2$//,snake" suggestions={RULES} {...field("names")} />
      <Text label="Prefix" isCode placeholder="none" {...field("prefix")} />
    </div>
  );
}

/** Renames the open spec's tools at each keystroke. A rule that is not whole yet leaves the last good one in force. */
export function Naming() {
  const { names = "", prefix = "" } = overview.value.spec?.options ?? {};
  const typed = useSignal<Names>({ names, prefix });
  const { run, problem } = useAction();
  const submit = useLatest((options: Names) => run(() => tell("configureSpec", options)));
  const field = (name: keyof Names): Bound => ({
    value: typed.value[name],
    onValue(value) {
      member(typed, name).onValue(value);
      submit(typed.value);
    },
  });
  return (
    <>
      <NameFields field={field} />
      <Failure problem={problem} />
    </>
  );
}
