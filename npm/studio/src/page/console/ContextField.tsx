import { computed } from "@preact/signals";
import type { Context } from "toolspan";
import { required } from "../../engine/subject";
import { Text } from "../../ui/fields";
import { bound, remembered } from "../memory";
import { objectOf } from "./values";

const text = remembered("context", "");
const MALFORMED = 'The context must be a JSON object, such as {"user": "ada"}';

/** Undefined while it is malformed. */
export const context = computed(() => objectOf(text.value));
export const validContext = (): Context => required(context.value, MALFORMED);

export function ContextField({ keys = [] }: { keys?: string[] }) {
  const example = JSON.stringify(
    Object.fromEntries((keys.length > 0 ? keys : ["user"]).map((key) => [key, "…"])),
  );
  const hint = context.value
    ? "What your program knows about the caller. The model never sees it."
    : MALFORMED;
  return <Text label="Context" rows={2} isCode placeholder={example} hint={hint} {...bound(text)} />;
}
