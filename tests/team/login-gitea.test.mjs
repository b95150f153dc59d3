// `toolspan login` at Gitea, in Chromium. Its spec has no OAuth scheme, so the endpoints come from its metadata.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { createRequire } from "node:module";
import { after, test } from "node:test";
import { PASSWORD, startGitea } from "./gitea.mjs";
import { Terminal } from "./terminal.mjs";

const { chromium } = createRequire(new URL("../node/", import.meta.url))("playwright-core");

const [gitea, browser] = await Promise.all([
  startGitea(["ann"]),
  chromium.launch({
    executablePath: process.env.CHROMIUM ?? String(execSync("command -v chromium")).trim(),
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  }),
]);
after(() => browser.close());

test("a user who first denies and then agrees acts as themselves, with a refresh token that works once", async () => {
  const { client_id } = await gitea.api("ann", "POST", "/user/applications/oauth2", {
    name: "toolspan",
    redirect_uris: ["http://127.0.0.1/callback"],
    confidential_client: false,
  });
  const terminal = new Terminal();
  const only = ["--operations", "userGetCurrent", "--accept-all"];
  await terminal.succeed("import", `${gitea.url}/swagger.v1.json`, "--provider", "gitea", ...only);

  const page = await browser.newPage();
  await page.goto(`${gitea.url}/user/login`);
  await page.fill("[name=user_name]", "ann");
  await page.fill("[name=password]", PASSWORD);
  await Promise.all([page.waitForEvent("load"), page.click("form button.primary")]);
  async function signIn(isGranted) {
    const login = terminal.start("login", "gitea", "--client-id", client_id, "--scopes", "read:user");
    await page.goto(await login.address());
    await page.click(`button[name=granted][value=${isGranted}]`);
    await page.waitForURL(/\/callback\?/);
    return { shown: await page.textContent("body"), ...(await login.ended) };
  }

  const denied = await signIn(false);
  assert.equal(denied.status, 1);
  assert.match(denied.shown, /not signed in.*denied/);
  const granted = await signIn(true);
  assert.equal(granted.status, 0, granted.printed);
  assert.match(granted.shown, /You are signed in/);
  for (let calls = 0; calls < 3; calls++) {
    assert.equal(JSON.parse(await terminal.succeed("call", terminal.catalog, "userGetCurrent")).login, "ann");
  }
});
