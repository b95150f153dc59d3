// The spec of a small API, for an echo server to stand behind.
import { saved } from "./support.mjs";

const owner = { name: "owner", in: "query", schema: { type: "string" } };
const binary = { "application/octet-stream": { schema: { type: "string", format: "binary" } } };
const operation = (operationId, summary, tag) => ({
  operationId,
  summary,
  tags: [tag],
  parameters: [owner],
  responses: { 200: { description: "Done" } },
});

export const notesSpec = (url) =>
  saved("notes.json", {
    openapi: "3.1.0",
    info: { title: "Notes", version: "1" },
    servers: [{ url }],
    paths: {
      "/notes": {
        get: operation("list_notes", "Lists notes", "notes"),
        post: operation("add_note", "Adds a note", "notes"),
      },
      "/backup.zip": {
        get: operation("get_backup", "Downloads a backup", "backups"),
        put: { ...operation("put_backup", "Uploads a backup", "backups"), requestBody: { content: binary } },
      },
      "/salaries": { get: operation("list_salaries", "Lists salaries", "payroll") },
    },
  });
