// Two users of one server each act in Gitea as themselves, after signing in to it in Chromium.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import { after, test } from "node:test";
import { PASSWORD, startGitea } from "./gitea.mjs";
import { startIssuer } from "./issuer.mjs";
import { connect, folder, freePort, serve } from "./support.mjs";

const { chromium } = createRequire(new URL("../node/", import.meta.url))("playwright-core");

// It is another site than 127.0.0.1, so its cookies must survive the trips as they would in production.
const port = await freePort();
const base = `http://localhost:${port}`;
const audience = `${base}/mcp`;

const ourClient = {
  client_id: "tools",
  client_secret: "at-issuer",
  redirect_uris: [`${base}/sign-in/issuer`],
};
const [gitea, issuer, browser] = await Promise.all([
  startGitea(["ann", "bob", "cyd"]),
  startIssuer({ clients: [ourClient] }),
  chromium.launch({
    executablePath: process.env.CHROMIUM ?? String(execSync("command -v chromium")).trim(),
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"],
  }),
]);
after(() => browser.close());

const application = await gitea.api("ann", "POST", "/user/applications/oauth2", {
  name: "toolspan",
  redirect_uris: [`${base}/sign-in/api`],
  confidential_client: true,
});
const server = await serve(
  [
    [`${gitea.url}/swagger.v1.json`, "--base-url", `${gitea.url}/api/v1`, "--port", `${port}`],
    ["--operations", "userGetCurrent,createCurrentUserRepo", "--store", join(folder, "store")],
    ["--issuer", issuer.url, "--audience", audience],
    ["--issuer-client-id", "tools", "--issuer-client-secret", "env:AT_ISSUER"],
    ["--per-user", "--client-id", application.client_id, "--client-secret", "env:AT_GITEA"],
    ["--scopes", "write:user,write:repository"],
  ].flat(),
  { AT_ISSUER: ourClient.client_secret, AT_GITEA: application.client_secret, XDG_CONFIG_HOME: folder },
);

/** A user at their own browser and their own MCP client, who agrees to everything. */
async function person(name, era) {
  const page = await (await browser.newContext()).newPage();
  const [asked, visits] = [[], []];
  const onElicit = ({ mode = "form", url }) => {
    asked.push(mode);
    if (mode === "form") return { action: "accept", content: { decision: "allow_once" } };
    visits.push(open(page, name, url));
    return { action: "accept" };
  };
  const token = await issuer.token(name, { audience });
  const client = await connect(server.url, token, { era, onElicit, elicitation: { form: {}, url: {} } });
  async function call(tool, input = {}) {
    const { content, isError } = await client.callTool({ name: tool, arguments: input });
    assert.ok(!isError, content[0].text);
    for (const heading of await Promise.all(visits.splice(0))) assert.equal(heading, "Signed in");
    return JSON.parse(content[0].text);
  }
  return { page, asked, call };
}

/** Fills in each page on the way, and gives the heading of the last. */
async function open(page, name, link) {
  await page.goto(link);
  const forms = [
    ["[name=login]", { login: name, password: "any" }, "button[type=submit]"],
    ["[name=prompt][value=consent]", {}, "button[type=submit]"],
    ["[name=user_name]", { user_name: name, password: PASSWORD }, "form button.primary"],
    ["#authorize-app", {}, "#authorize-app"],
  ];
  for (const [sign, fields, button] of forms) {
    if (!(await page.locator(sign).count())) continue;
    for (const [field, value] of Object.entries(fields)) await page.fill(`[name=${field}]`, value);
    await Promise.all([page.waitForEvent("load"), page.click(button)]);
  }
  return page.textContent("h1");
}

const [ann, bob] = [await person("ann", "modern"), await person("bob", "legacy")];

test("each user signs in once, approves once, and writes as themselves", async () => {
  for (const [name, user] of Object.entries({ ann, bob })) {
    await user.call("createCurrentUserRepo", { name: `by-${name}` });
    assert.deepEqual(user.asked.splice(0), ["url", "form"]);
    const repositories = await gitea.api(name, "GET", "/user/repos");
    assert.deepEqual(
      repositories.map((repository) => repository.full_name),
      [`${name}/by-${name}`],
    );
  }
  const seen = await Promise.all([ann, bob, ann, bob].map((user) => user.call("userGetCurrent")));
  assert.deepEqual(
    seen.map((user) => user.login),
    ["ann", "bob", "ann", "bob"],
  );
  assert.deepEqual([...ann.asked, ...bob.asked], []);
});

test("a link that another user opens is refused, and still works for its own", async () => {
  const cyd = await connect(server.url, await issuer.token("cyd", { audience }));
  const answer = async () => (await cyd.callTool({ name: "userGetCurrent" })).content[0].text;
  const [link] = (await answer()).match(/http\S+\/sign-in\/start\/\S+/);

  assert.equal(await open(bob.page, "bob", link), "This link is for another user");
  assert.match(await answer(), /must first sign in/);

  assert.equal(await open(await (await browser.newContext()).newPage(), "cyd", link), "Signed in");
  assert.equal(JSON.parse(await answer()).login, "cyd");
});

test("a user who revokes the grant in Gitea is asked again, and approves the write only once", async () => {
  for (const [name, user] of Object.entries({ ann, bob })) {
    await user.page.goto(`${gitea.url}/user/settings/applications`);
    await user.page.click("[data-url*='/revoke/']");
    await Promise.all([user.page.waitForEvent("load"), user.page.click(".modal.active .ok")]);

    const repository = await user.call("createCurrentUserRepo", { name: "second" });
    assert.equal(repository.full_name, `${name}/second`);
    assert.deepEqual(user.asked.splice(0), ["form", "url"]);
  }
});
