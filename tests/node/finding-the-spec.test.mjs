// A spec behind a documentation page and the API's OAuth, packed, in each build of the core.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import * as core from "../../npm/dist/core-node.js";
import * as full from "../../npm/dist/node.js";
import { SPEC } from "./loopback.mjs";

const FILES = {
  "/docs": `<html><redoc spec-url="/spec.json.gz"></redoc></html>`,
  "/spec.json.gz": gzipSync(JSON.stringify(SPEC)),
  "/token": JSON.stringify({ access_token: "access-token-1", refresh_token: "refresh-token-1" }),
  "/me": "{}",
};

for (const [entry, { load, parse }] of Object.entries({ full, core })) {
  test(`${entry}: the token that read the page and its spec serves the calls`, async (t) => {
    const [paths, kept] = [[], []];
    const server = http.createServer(({ url, headers }, response) => {
      paths.push(url);
      const isAllowed = url === "/token" || headers.authorization === "Bearer access-token-1";
      response.writeHead(isAllowed ? 200 : 401).end(isAllowed ? FILES[url] : "");
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    t.after(() => server.close().closeAllConnections());
    const baseUrl = `http://127.0.0.1:${server.address().port}`;
    const auth = { clientId: "app", refreshToken: "refresh-token-0", tokenUrl: `${baseUrl}/token` };

    const tools = await load(`${baseUrl}/docs`, {
      baseUrl,
      auth,
      onRefreshToken: (token) => kept.push(token),
    });
    assert.ok((await tools.call("me")).ok);
    assert.deepEqual(paths, ["/docs", "/token", "/docs", "/spec.json.gz", "/me"]);
    assert.deepEqual(kept, ["refresh-token-1"]);
  });

  test(`${entry}: parse takes packed bytes`, async () => {
    assert.equal((await parse(FILES["/spec.json.gz"])).definitions("openai").length, 2);
  });
}
