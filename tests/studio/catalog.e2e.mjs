// The screens of a catalog: agents, providers, credentials, hand-written tools and the review.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { Catalog } from "../../npm/dist/node.js";
import {
  closeAll,
  newFolder,
  nextVersion,
  onLinux,
  sampleAt,
  startApi,
  startStudio,
  visit,
} from "./support.mjs";

after(closeAll);

async function onCatalog(options) {
  const [api, path] = [await startApi(), join(newFolder(), "toolspan.json")];
  const catalog = await Catalog.open(path);
  await catalog.addProvider("desk", Buffer.from(sampleAt(api.url)));
  await catalog.setAgent("support", { tools: { listTickets: { pins: { cursor: "c1" } }, createTicket: {} } });
  return { api, catalog, ...(await visit(await startStudio([path]), options)) };
}

test("an agent gets tools and instructions, and a pasted response plays as a turn", async () => {
  const { api, catalog, page, go, click, field, role, paste, sees, isAccessible } = await onCatalog({
    colorScheme: "dark",
  });
  await sees("in each request");
  await isAccessible();
  await go("Agents");
  await click("Give getTicket");
  await role("button", "Remove getTicket").waitFor();
  await field("Instructions").pressSequentially("Use @get");
  await role("option", "@getTicket").click();
  await field("Instructions").blur();
  await sees("What the model reads");
  assert.equal(catalog.instructions("support"), "Use getTicket");
  await isAccessible();

  await click("Shape its tools");
  await click("Play a turn");
  const use = (id, name, input) => ({ type: "tool_use", id, name, input });
  const content = [
    use("a", "createTicket", { customer_id: "c", subject: "s" }),
    use("b", "getTicket", { ticket_id: 4 }),
  ];
  await paste("The model's response", JSON.stringify({ role: "assistant", content }));
  await click("Play");
  await click("Deny");
  await sees("denied", page.getByRole("dialog"));
  await sees("200 ok");
  assert.deepEqual(
    [...new Set(api.seen.map(({ method, url }) => `${method} ${url}`))],
    ["GET /v1/tickets/4"],
  );
  await isAccessible();
});

test(
  "a provider takes headers and OAuth, and a tool is written by hand, in a narrow window",
  onLinux,
  async () => {
    const studio = await onCatalog({ viewport: { width: 390, height: 800 } });
    const { api, catalog, page, go, click, field, role, paste, sees, isAccessible } = studio;
    async function fits() {
      await isAccessible();
      assert.ok(await page.getByRole("main").evaluate((main) => main.scrollWidth <= innerWidth));
    }
    await studio.openTool("createTicket");
    await field("Description").waitFor();
    await fits();

    await go("Providers");
    await click("Add a header");
    await field("Name of header 1").fill("X-Api-Key");
    await field("Value of header 1").fill("key-in-a-header");
    assert.ok(
      !(await page.evaluate(() => JSON.stringify({ ...sessionStorage }))).includes("key-in-a-header"),
    );
    await click("New credential");
    await field("Kind").selectOption("client");
    const typed = {
      Name: "client",
      "Client ID": "app",
      "Client secret": "env:APP_SECRET",
      "Token URL": `${api.url}/token`,
      Scopes: "a b",
    };
    for (const [label, value] of Object.entries(typed)) await field(label).fill(value);
    await fits();
    await click("Save the credential");
    await page.getByRole("dialog").waitFor({ state: "detached" });
    await click("Save");
    await sees("Saved desk");
    const [{ settings }] = catalog.providers();
    assert.match(`${settings.credential} ${settings.headers["X-Api-Key"]}`, /^client keyring:/);

    await go("Credentials");
    await click("Update client");
    await field("Scopes").fill("c");
    await click("Save the credential");
    await page.getByRole("dialog").waitFor({ state: "detached" });
    const { clientSecret, scopes, grant } = catalog.credentials()[0].credential;
    assert.deepEqual([clientSecret, scopes, grant], ["env:APP_SECRET", ["c"], "client_credentials"]);
    for (const [kind, title] of [
      ["signIn", "OAuth 2: sign-in"],
      ["exchange", "OAuth 2: token exchange"],
    ]) {
      await click("Update client");
      await field("Kind").selectOption(kind);
      await field("Client ID").fill("app");
      await click("Save the credential");
      await page.getByRole("dialog").waitFor({ state: "detached" });
      await sees(title);
    }

    await go("Hand-written");
    await click("Write a tool");
    await field("Title").fill("Send mail");
    await field("Method").selectOption("POST");
    await field("URL").fill(`${api.url}/mail`);
    await click("Add a parameter");
    await field("Key").fill("text");
    await paste("Body template", '{"says": "{{text}}"}');
    await field("text").fill('a "b"');
    await sees('"says": "a \\"b\\""', role("figure", "URL and body"));
    await fits();
    await click("Add the tool");
    await click("Edit send_mail");
    await field("Method").selectOption("PUT");
    await click("Save the tool");
    await sees("Saved the tool");
    assert.deepEqual((await catalog.execute("send_mail", { text: "hi" })).data, {
      method: "PUT",
      url: "/mail",
      body: '{"says": "hi"}',
    });
    assert.deepEqual(studio.faults, []);
  },
);

test("a pin of the whole agent can be moved in a review, and shows as the agent's", async () => {
  const { api, catalog, go, click, field, paste, sees, role, openTool, isAccessible } = await onCatalog();
  await catalog.setAgent("support", { tools: { listTickets: {} }, fromContext: { cursor: "place" } });
  await go("Re-import");
  await paste("The new spec", nextVersion(sampleAt(api.url)));
  await click("Compare");
  await field("The pin on cursor").selectOption("after");
  await click("Accept all");
  await click("Apply");
  await sees("Applied the review");
  assert.deepEqual(catalog.agents()[0].tools[0].binding.fromAgent, { after: "cursor" });

  await go("Agents");
  await click("Shape its tools");
  await openTool("listTickets");
  await sees("From the context's place, for the whole agent.");
  assert.ok(await role("radio", "Agent", role("radiogroup", "Who gives after")).isChecked());
  await isAccessible();
});

test("a review edits, moves a pin, ignores, brings back and deprecates, and sees another writer", async () => {
  const { api, catalog, go, click, field, paste, sees, page, isAccessible } = await onCatalog();
  async function review(decide) {
    await paste("The new spec", nextVersion(sampleAt(api.url)));
    await click("Compare");
    await decide();
    await click("Apply");
    await field("The new spec").waitFor();
  }
  await go("Re-import");
  await review(async () => {
    await click("Edit searchMacros");
    await field("Name").fill("findMacros");
    await click("Reject searchMacros");
    await field("New name of getTicket").fill("readTicket");
    await field("The pin on cursor").selectOption("after");
    await click("Accept all");
    await isAccessible();
    await catalog.editTool("deleteTicket", { title: "From elsewhere" });
    await click("Apply");
    await click("Compare again");
    await page.getByRole("alert").waitFor({ state: "detached" });
  });
  assert.deepEqual(catalog.agents()[0].tools.find(({ name }) => name === "listTickets").binding.pins, {
    after: "c1",
  });
  assert.deepEqual(
    [
      catalog.tool("GET /tickets/{ticket_id}").name,
      catalog.tool("searchArticles").status,
      catalog.providers()[0].ignored,
    ],
    ["readTicket", "missing", ["GET /macros"]],
  );

  await review(async () => {
    await page.locator("summary", { hasText: "Ignored" }).click();
    await click("Bring back searchMacros");
    await click("Deprecate searchArticles");
  });
  await sees("Applied the review");
  assert.deepEqual(
    [
      catalog.tool("searchMacros").agents,
      catalog.tool("searchArticles").status,
      catalog.tool("deleteTicket").title,
    ],
    [[], "deprecated", "From elsewhere"],
  );
});

test("changed answers are one row, which lists the places that differ", async () => {
  const { api, catalog, go, click, paste, sees, role, isAccessible } = await onCatalog();
  const answering = (member) =>
    sampleAt(api.url).replace(
      "{ description: Done. }",
      `{ description: Done., content: { application/json: { schema: { properties: { ${member}: { type: string } } } } } }`,
    );
  await go("Re-import");
  await paste("The new spec", answering("subject"));
  await click("Compare");
  await sees("Tools that gain the schema of their answer");
  await click("Apply");

  await paste("The new spec", answering("title"));
  await click("Compare");
  await sees("subject is gone", role("listitem", undefined, role("region", "The whole API")));
  await isAccessible();
  await click("Accept all");
  await click("Apply");
  await role("button", "Compare").waitFor();
  assert.deepEqual(Object.keys(catalog.toolset().get("getTicket").outputSchema.properties), ["title"]);
});
