// A hand-written tool as its form holds it.
import type { ToolInfo, WrittenParameter, WrittenTool } from "toolspan";
import { commaList } from "../../ui/format";
import { type Header, headersOf } from "./HeaderRows";

type Texts =
  "provider" | "title" | "name" | "icon" | "description" | "tags" | "method" | "url" | "credential" | "body";

export interface WrittenFields extends Record<Texts, string> {
  /** Null for a new tool. */
  id: string | null;
  headers: Header[];
  parameters: WrittenParameter[];
}

export function fieldsOf(info?: ToolInfo): WrittenFields {
  const tool = info?.written ?? {};
  return {
    id: info?.id ?? null,
    provider: info?.provider ?? "",
    title: info?.title ?? "",
    name: info?.name ?? "",
    icon: info?.icon ?? "",
    description: tool.description ?? "",
    tags: info?.tags.join(", ") ?? "",
    method: info?.method ?? "GET",
    url: tool.url ?? "",
    credential: String(tool.credential ?? ""),
    body: tool.body ?? "",
    headers: Object.entries(tool.headers ?? {}),
    parameters: [...(tool.parameters ?? [])],
  };
}

export const toolOf = (fields: WrittenFields): WrittenTool => ({
  name: fields.name.trim() || undefined,
  title: fields.title.trim() || null,
  icon: fields.icon.trim() || null,
  description: fields.description.trim() || null,
  tags: commaList(fields.tags),
  method: fields.method,
  url: fields.url.trim(),
  credential: fields.credential || null,
  headers: headersOf(fields.headers),
  parameters: fields.parameters.filter(({ key }) => key),
  body: fields.body.trim() ? fields.body : null,
});
