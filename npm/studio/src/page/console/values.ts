// Between what is typed in a field and JSON. The library repairs and validates; this only keeps what was meant.
import type { Context } from "toolspan";
import type { Schema } from "../../engine/listing";
import { branchesOf, typesOf } from "../../ui/ToolParts";

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Text for a string argument; for any other, JSON as it was typed, so that no digit is lost. */
export const jsonOfText = (text: string, schema: Schema): string =>
  !typesOf(schema).includes("string") && isJson(text) ? text : JSON.stringify(text);

/** An integer that a number would round stays as its digits, which the library takes too. */
export function parseExactly(json: string): unknown {
  const exact = (_: string, value: unknown, { source }: { source?: string } = {}) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) ? (source ?? value) : value;
  return JSON.parse(json, exact);
}

export const valueOfText = (text: string, schema: Schema): unknown => parseExactly(jsonOfText(text, schema));

export const textOfValue = (value: unknown): string =>
  typeof value === "string" ? value : JSON.stringify(value);

export function choicesOf(schema: Schema): string[] | undefined {
  if (typesOf(schema).join() === "boolean") return ["true", "false"];
  const lists = branchesOf(schema).map((branch) => branch?.enum);
  return lists.length > 0 && lists.every(Array.isArray)
    ? lists
        .flat()
        .filter((value) => value !== null)
        .map(textOfValue)
    : undefined;
}

/** Undefined unless the text is a JSON object, or blank. */
export function objectOf(json: string): Context | undefined {
  const value = isJson(json) ? parseExactly(json) : json.trim() ? undefined : {};
  return typeof value === "object" && value !== null && !Array.isArray(value)
    ? (value as Context)
    : undefined;
}
