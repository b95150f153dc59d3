// What belongs to one user of a shared server.
import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startIssuer } from "./issuer.mjs";
import { notesSpec } from "./notes.mjs";
import { AUDIENCE, connect, folder, post, serve, startEcho } from "./support.mjs";

const TEAM = "https://example.com/team";
const api = await startEcho();
const spec = notesSpec(api.url);
const issuer = await startIssuer({ claims: { ann: { [TEAM]: "red" }, bob: { [TEAM]: "blue" } } });
const env = { KEY: "k".repeat(32), NOTES: "the-servers-own-token", XDG_CONFIG_HOME: folder };
const serveFor = ({ url }, ...words) =>
  serve([spec, "--issuer", url, "--audience", AUDIENCE, "--sealing-key", "env:KEY", ...words], env);
const pins = ["--from-context", "owner=claims.sub", "--header", `X-Who: {{caller}} of {{claims.${TEAM}}}`];
const server = await serveFor(issuer, ...pins, "--token", "env:NOTES");
const call = async (url, token, params, headers) => post(url, await token, "tools/call", params, headers);
const sentBy = async (act) => {
  const before = api.requests.length;
  await act();
  return api.requests.slice(before);
};

test("each user's claims fill the pins and headers, and their token goes nowhere", async () => {
  const tokens = { ann: await issuer.token("ann"), bob: await issuer.token("bob") };
  const users = ["ann", "bob", "ann", "bob", "bob", "ann"];
  const answers = await Promise.all(
    users.map((user) => call(server.url, tokens[user], { name: "list_notes" })),
  );
  const seen = answers.map(({ result }) => JSON.parse(result.content[0].text));
  const expected = { ann: ["/notes?owner=ann", "ann of red"], bob: ["/notes?owner=bob", "bob of blue"] };
  assert.deepEqual(
    seen.map(({ url, headers }) => [url, headers["x-who"]]),
    users.map((user) => expected[user]),
  );
  assert.equal(api.requests[0].headers.authorization, `Bearer ${env.NOTES}`);

  const passedOn = { "x-upstream-authorization": `Bearer ${tokens.ann}` };
  assert.equal((await call(server.url, tokens.ann, { name: "list_notes" }, passedOn)).status, 400);
  for (const signature of Object.values(tokens).map((token) => token.split(".")[2])) {
    assert.ok(!(JSON.stringify(api.requests) + server.log()).includes(signature));
  }
});

test("a user who lacks a claim that is read sends nothing", async () => {
  const sent = await sentBy(async () => {
    const { result } = await call(server.url, issuer.token("cy"), { name: "list_notes" });
    assert.equal(result.isError, true);
    assert.match(result.content[0].text, /has no `claims\.https:\/\/example\.com\/team`/);
  });
  assert.deepEqual(sent, []);
});

test("a pending approval outlasts its token, and is no other user's", async () => {
  const namesake = await startIssuer();
  const [own, other] = [await serveFor(issuer), await serveFor(namesake)];
  const { requestState, inputRequests } = (await call(own.url, issuer.token("ann"), { name: "add_note" }))
    .result;
  const yes = { action: "accept", content: { decision: "allow_once" } };
  const answered = {
    name: "add_note",
    requestState,
    inputResponses: { [Object.keys(inputRequests)[0]]: yes },
  };
  const sent = await sentBy(async () => {
    for (const [url, token] of [
      [own.url, issuer.token("bob")],
      [other.url, namesake.token("ann")],
    ]) {
      assert.match((await call(url, token, answered)).error.message, /requestState was not given/);
    }
    assert.ok(!(await call(own.url, issuer.token("ann"), answered)).result.isError);
  });
  assert.equal(sent.length, 1);
});

test("what is allowed for a session outlasts the token, and is no other user's", async () => {
  let [user, questions] = ["ann", 0];
  const onElicit = () => {
    questions++;
    return user === "ann"
      ? { action: "accept", content: { decision: "allow_for_session" } }
      : { action: "decline" };
  };
  const client = await connect(server.url, () => issuer.token(user), { era: "legacy", onElicit });
  const add = async () => [(await client.callTool({ name: "add_note" })).isError ?? false, questions];
  assert.deepEqual(
    [await add(), await add()],
    [
      [false, 1],
      [false, 1],
    ],
  );
  user = "bob";
  assert.deepEqual(await add(), [true, 2]);
  user = "ann";
  assert.deepEqual(await add(), [false, 2]);
});

test("no approval page opens on the server's machine", async () => {
  const client = await connect(server.url, await issuer.token("ann"));
  assert.match((await client.callTool({ name: "add_note" })).content[0].text, /opens no approval page/);
});

test("a part of the folder is one user's, under any of their tokens", async () => {
  const files = join(folder, "files");
  const namesake = await startIssuer();
  const words = ["--files", files, "--require-approval", "none"];
  const [own, other] = [await serveFor(issuer, ...words), await serveFor(namesake, ...words)];
  await call(own.url, issuer.token("ann"), { name: "get_backup" });
  const [part, ...others] = readdirSync(join(files, ".callers"));
  assert.deepEqual([part.split("+")[0], others], ["ann", []]);
  writeFileSync(join(files, ".callers", part, "diary.txt"), "Dear diary");

  const upload = (url, token) =>
    call(url, token, { name: "put_backup", arguments: { body: "file:diary.txt" } });
  const sent = await sentBy(async () => {
    assert.equal((await upload(own.url, issuer.token("bob"))).result.isError, true);
    assert.equal((await upload(other.url, namesake.token("ann"))).result.isError, true);
    await upload(own.url, issuer.token("ann"));
  });
  assert.deepEqual(
    sent.map(({ body }) => body),
    ["Dear diary"],
  );
});
