// Questions and answers as plain data, for `postMessage` and HTTP alike.
import type { Location, ToolspanError } from "toolspan";
import type { Api } from "./api";

export interface Question {
  method: keyof Api;
  given: unknown[];
}

export interface Problem {
  message: string;
  kind?: ToolspanError["kind"];
  location?: Location | null;
}

/** A warning is about the browser's storage, and not about what was asked. */
export type Answer = ({ value: unknown } | { problem: Problem }) & { warning?: string };

export function problemOf(error: unknown): Problem {
  const { message = String(error), kind, location } = Object(error);
  return { message, kind, location };
}

export async function answer(api: Api, { method, given }: Question): Promise<Answer> {
  try {
    if (!Object.hasOwn(api, method)) throw new Error(`The Studio has no \`${method}\``);
    return { value: await Reflect.apply(api[method], api, given) };
  } catch (error) {
    return { problem: problemOf(error) };
  }
}
