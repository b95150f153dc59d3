import { signal } from "@preact/signals";
import { problemOf } from "../engine/protocol";

export const toast = signal<{ text: string; isError?: boolean } | null>(null);

export function announce(text: string): void {
  toast.value = { text };
}

export function complain(text: string): void {
  toast.value = { text, isError: true };
}

/** For an action that has no form to show its failure in. */
export function attempt(work: Promise<unknown>): void {
  work.catch((error) => complain(problemOf(error).message));
}
