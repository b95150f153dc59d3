// The spec of a small API, for an echo server to stand behind.
import { saved } from "./support.mjs";

const owner = { name: "owner", in: "query", schema: { type: "string" } };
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
      "/salaries": { get: operation("list_salaries", "Lists salaries", "payroll") },
    },
  });
