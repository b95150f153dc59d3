import type { Masked } from "../../engine/calls";
import { shellWord } from "../../engine/code-text";

export function curlOf({ method, url, headers, body }: Masked): string {
  const verb =
    method === "HEAD" ? "--head " : method === "GET" && body === null ? "" : `-X ${shellWord(method)} `;
  // curl would read brackets and braces as ranges.
  const start = `curl ${/[[\]{}]/.test(url) ? "--globoff " : ""}${verb}${shellWord(url)}`;
  // With a colon and no value, curl would leave the header out.
  const fields = Object.entries(headers).map(
    ([name, value]) => `-H ${shellWord(value ? `${name}: ${value}` : `${name};`)}`,
  );
  if (body !== null)
    fields.push(/[\0\ufffd]/.test(body) ? "--data-binary @body.bin" : `--data-raw ${shellWord(body)}`);
  return [start, ...fields].join(" \\\n  ");
}
