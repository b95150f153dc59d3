// Opening a spec, untrusted text, the keyboard, and the preview element.
import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { closeAll, sampleAt, startApi, startSite, visit } from "./support.mjs";

after(closeAll);
const site = await startSite();

test("errors and findings lead to their lines", async () => {
  const { page, paste, go, click, sees, faults, isAccessible } = await visit(site.address);
  // The editor moves its selection after the next paint.
  const selects = (text) => page.waitForFunction((text) => String(getSelection()) === text, text);
  await paste("The spec's text", "openapi: 3.1.0\npaths:\n  /a: [\n");
  await sees("not valid YAML");
  await click("Go to line 3");
  await selects("[");
  await paste("The spec's text", "openapi: 3.1.0\ninfo:\n  title: A\n  version: 7\npaths: {}");
  await sees("No operations");
  await go("Spec");
  await sees("must be text");
  await click("Line 4");
  await selects("version: 7");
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
  await field("Whose tools").getByText("Spec: a.yaml").waitFor({ state: "attached" });
  await click("Save to catalog");
  await field("Provider").fill("desk");
  await click("Save 9 tools");
  await sees("Added to the catalog");
});

test("a dropped spec's call goes to the base URL that was just typed, or nowhere", async () => {
  const [named, typed] = [await startApi(), await startApi()];
  const { page, field, role, click, sees } = await visit(site.address);
  const dataTransfer = await page.evaluateHandle((text) => {
    const dropped = new DataTransfer();
    dropped.items.add(new File([text], "dropped.yaml"));
    return dropped;
  }, sampleAt(named.url));
  await field("The spec's text").dispatchEvent("drop", { dataTransfer });
  await role("tab", "Test").click();
  await field("Base URL").fill("not a URL");
  await click("Run");
  await sees("Put the base URL right first");
  await field("Base URL").fill(typed.url);
  await click("Run");
  await sees("200 ok");
  assert.deepEqual([named.seen.length, typed.seen.length], [0, 1]);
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

for (const missing of ["toolspan.wasm", "core.wasm"]) {
  test(`the preview element does without ${missing}`, async () => {
    const { folder, address } = await startSite();
    rmSync(join(folder, missing));
    writeFileSync(join(folder, "api.yaml"), sampleAt("http://127.0.0.1:1"));
    writeFileSync(
      join(folder, "docs.html"),
      '<script type="module" src="preview.js"></script><toolspan-preview src="api.yaml" names="snake"></toolspan-preview>',
    );
    await (await visit(`${address}docs.html`)).sees("search_articles");
  });
}
