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

const ATTACHED = "\0attached";

/** A question for HTTP: a line of JSON, then the bytes of the one spec that it may hold. */
export function packed(question: Question): Blob {
  const attached: BlobPart[] = [];
  const line = JSON.stringify(question, (_, value) => {
    if (!(value instanceof Uint8Array)) return value;
    attached.push("\n", value as Uint8Array<ArrayBuffer>);
    return ATTACHED;
  });
  return new Blob([line, ...attached]);
}

export function unpacked(body: Uint8Array): Question {
  const end = body.includes(0x0a) ? body.indexOf(0x0a) : body.length;
  const line = new TextDecoder().decode(body.subarray(0, end));
  return JSON.parse(line, (_, value) => (value === ATTACHED ? body.subarray(end + 1) : value));
}
