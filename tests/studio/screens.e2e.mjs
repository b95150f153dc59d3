// What the journey does not reach: the other screens, the keyboard, untrusted text and the preview element.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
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
  startSite,
  startStudio,
  visit,
} from "./support.mjs";

after(closeAll);
const site = await startSite();
const bytes = (text) => Buffer.from(text);

async function onCatalog(options) {
  const [api, path] = [await startApi(), join(newFolder(), "toolspan.json")];
  const catalog = await Catalog.open(path);
  await catalog.addProvider("desk", bytes(sampleAt(api.url)));
  await catalog.setAgent("support", { tools: { listTickets: { pins: { cursor: "c1" } }, createTicket: {} } });
  return { api, catalog, ...(await visit(await startStudio([path]), options)) };
}

test("errors and findings lead to their lines", async () => {
  const { page, paste, click, sees, faults, isAccessible } = await visit(site.address);
  const selected = () => page.evaluate(() => String(getSelection()));
  await paste("The spec's text", "openapi: 3.1.0\npaths:\n  /a: [\n");
  await sees("not valid YAML");
  await click("Go to line 3");
  assert.equal(await selected(), "[");
  await paste("The spec's text", "openapi: 3.1.0\ninfo:\n  title: A\n  version: 7\npaths: {}");
  await sees("must be text");
  await click("Line 4");
  assert.equal(await selected(), "version: 7");
  await isAccessible();
  assert.deepEqual(faults, []);
});

test("a spec opens from a URL, which is fetched once, and from a file as people save it", async () => {
  const spec = sampleAt("http://127.0.0.1:1").replace("newest first", "café first");
  const api = await startApi({ "/spec.yaml": spec });
  const { page, field, click, sees, go } = await visit(site.address);
  await field("The spec's URL").fill(`${api.url}/spec.yaml`);
  await click("Fetch");
  await field("Rename rule").fill("kebab");
  await sees("list-tickets");
  assert.equal(api.seen.length, 1);

  await go("Spec");
  const choose = (buffer) =>
    page.locator("input[type=file]").setInputFiles({ name: "a.yaml", mimeType: "text/yaml", buffer });
  await choose(Buffer.from(spec, "latin1"));
  await sees("a.yaml is not UTF-8");
  await choose(Buffer.from(`\ufeff${spec.replaceAll("\n", "\r\n")}`, "utf16le"));
  await sees("café first", page.getByRole("list"));
});

test("markup in every text of a spec stays text", async () => {
  const api = await startApi();
  const html = (where) => `<img src="${api.url}/${where}" onerror="document.title='ran'"><b>${where}</b>`;
  const specOf = (version) => ({
    openapi: "3.1.0",
    info: { title: html("title"), version: html("version"), description: html("info") },
    servers: [{ url: api.url, description: html("server") }],
    paths: {
      "/<b>path</b>": {
        get: {
          operationId: html("id"),
          tags: [html("tag"), html(version)],
          summary: `&lt;b&gt;summary ${version}&lt;/b&gt; ${html("summary")}`,
          description: html("description"),
          "x-icon": `${api.url}/icon`,
          [html("field")]: 1,
          parameters: [
            {
              name: html("name"),
              in: "query",
              description: html("about"),
              schema: { type: "string", enum: [html(`enum${version}`)], default: html("default") },
            },
          ],
        },
      },
    },
  });
  const { page, paste, sees, role, go, click, field, faults } = await visit(site.address);
  async function showsAsText(words) {
    await sees(words, page.getByRole("main"));
    assert.equal(await page.locator("main :is(b, img[src], script)").count(), 0);
  }
  await paste("The spec's text", JSON.stringify(specOf("one")));
  await showsAsText(html("tag"));
  await showsAsText("/<b>path</b>");
  await role("tab", "Definition").click();
  await showsAsText("<b>enumone</b>");
  await role("tab", /^Findings/).click();
  await showsAsText("<b>field</b>");
  await role("tab", "Test").click();
  await showsAsText("%3Cb%3Epath");
  await click("Save to catalog");
  await field("Provider").fill("marked");
  await click("Save 1 tool");
  await sees("Added to the catalog");
  await go("Agents");
  await showsAsText("/<b>path</b>");
  await go("Re-import");
  await paste("The new spec", JSON.stringify(specOf("two")));
  await click("Compare");
  await showsAsText("<b>enumtwo</b>");
  assert.deepEqual([await page.title(), api.seen, faults], ["Re-import · toolspan Studio", [], []]);
});

test("the list works by keyboard, and renders only what is in view", async () => {
  const paths = Array.from({ length: 2000 }, (_, at) => [
    `/things/${at}`,
    { get: { operationId: `get${at}` } },
  ]);
  const { page, paste, sees, role } = await visit(site.address);
  await paste("The spec's text", JSON.stringify({ openapi: "3.1.0", paths: Object.fromEntries(paths) }));
  await sees("2,000 tools");
  await role("button", /^get0 /).focus();
  await page.keyboard.press("End");
  await role("heading", "get1999").waitFor();
  await page.keyboard.press("ArrowUp");
  await role("heading", "get1998").waitFor();
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  await role("button", "Asks first: get1998").first().waitFor();
  assert.ok((await page.getByRole("listitem").count()) < 40);
  await page.keyboard.type("/get77");
  await sees("11 found");
});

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

test("the preview element shows a spec's tools, read-only", async () => {
  writeFileSync(join(site.folder, "api.yaml"), sampleAt("http://127.0.0.1:1"));
  writeFileSync(
    join(site.folder, "docs.html"),
    `<!doctype html><html lang="en"><title>Docs</title><link rel="icon" href="data:,"><script type="module" src="preview.js"></script>
    <main><h1>Tools</h1><toolspan-preview src="api.yaml" names="snake" exclude-tags="Tickets" dialect="gemini"></toolspan-preview></main>`,
  );
  const { page, openTool, sees, faults, isAccessible } = await visit(`${site.address}docs.html`);
  await openTool("search_articles");
  await sees("The question in everyday words.");
  await sees('"parametersJsonSchema"');
  assert.deepEqual(
    [await page.locator(".tool-card").count(), await page.locator(".tool-card button").count()],
    [3, 3],
  );
  await isAccessible();
  await page.locator("toolspan-preview").evaluate((element) => element.setAttribute("tags", "Custmers"));
  await sees("Customers", page.getByRole("alert"));
  assert.deepEqual(faults, []);
});
