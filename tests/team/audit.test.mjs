// The audit record of a server whose users bring their own tokens.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startIssuer } from "./issuer.mjs";
import { notesSpec } from "./notes.mjs";
import { AUDIENCE, folder, post, serve, startEcho } from "./support.mjs";

test("each record names the token's subject, also where the call is forbidden", async () => {
  const [api, issuer, audit] = [await startEcho(), await startIssuer(), join(folder, "audit.jsonl")];
  const { url } = await serve([
    ...[notesSpec(api.url), "--issuer", issuer.url, "--audience", AUDIENCE, "--audit", audit, "--on-demand"],
    ...["--tags", "notes", "--from-context", "owner=claims.sub", "--tool-scopes", "list_notes=read"],
  ]);
  const tokens = [await issuer.token("ann", { scope: "read" }), await issuer.token("bob")];
  const call = { name: "call_tool", arguments: { name: "list_notes" } };
  const statuses = [];
  for (const token of [...tokens, "forged"])
    statuses.push((await post(url, token, "tools/call", call)).status);
  assert.deepEqual(statuses, [200, 403, 401]);
  const text = readFileSync(audit, "utf8");
  const records = text.trimEnd().split("\n").map(JSON.parse);
  assert.deepEqual(
    records.map(({ caller, tool, outcome, sent }) => [caller, tool, outcome, sent]),
    [
      ["ann", "list_notes", "ok", true],
      ["bob", "list_notes", "forbidden", false],
    ],
  );
  assert.ok(tokens.every((token) => !text.includes(token)));
});
