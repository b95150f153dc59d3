// An API with its own OAuth server, which is as strict as any: a refresh token that comes twice revokes its sign-in.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export const CLIENT = { id: "app", secret: "the-vendors-secret" };

export async function startVendor() {
  const vendor = new Vendor();
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, vendor.url);
    const form = new URLSearchParams(await text(request));
    const [status, body, headers] = await vendor.answer(request, url, form);
    const type = typeof body === "string" ? "text/html" : "application/json";
    response.writeHead(status, { "content-type": type, ...headers });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  vendor.url = `http://127.0.0.1:${server.address().port}`;
  return vendor;
}

class Vendor {
  /** Each token that it has issued, with its sign-in. */
  tokens = new Map();
  /** The user of each refresh that was asked for, and of each write. */
  refreshes = [];
  writes = [];
  /** The `Authorization` of each request to the API. */
  seen = [];
  /** More fields for its token answers. Without `refresh_token`, it gives none. */
  extra = {};
  /** Awaited before a refresh is looked at. What it gives, if anything, is the answer. */
  onRefresh = () => undefined;
  /** In place of a code. */
  denial;

  spec(serverUrl = this.url) {
    const authorizationCode = { authorizationUrl: `${this.url}/authorize`, tokenUrl: "/token", scopes: {} };
    return {
      openapi: "3.1.0",
      info: { title: "Vendor", version: "1" },
      servers: [{ url: serverUrl }],
      security: [{ oauth: [] }],
      components: { securitySchemes: { oauth: { type: "oauth2", flows: { authorizationCode } } } },
      paths: { "/me": { get: { operationId: "me" }, post: { operationId: "write" } } },
    };
  }

  /** The next call of this user's is answered with 401. */
  expire(user) {
    for (const token of this.tokens.values())
      token.isSpent ||= token.kind === "access" && token.grant.user === user;
  }

  revoke(user) {
    for (const { grant } of this.tokens.values()) grant.isRevoked ||= grant.user === user;
  }

  async answer({ method, headers }, url, form) {
    if (url.pathname === "/authorize") return this.#authorize(method, url.searchParams, form);
    if (url.pathname === "/token") return this.#trade(headers, form);
    this.seen.push(headers.authorization);
    const token = this.tokens.get(headers.authorization?.replace("Bearer ", ""));
    if (token?.kind !== "access" || token.isSpent || token.grant.isRevoked)
      return [401, { error: "invalid_token" }];
    if (method === "POST") this.writes.push(token.grant.user);
    const own = [...this.tokens].filter(([, { grant, kind }]) => grant === token.grant && kind !== "code");
    return [200, { user: token.grant.user, tokens: own.map(([text]) => text) }];
  }

  #authorize(method, query, form) {
    if (method === "GET") return [200, '<form method="post"><input name="login"></form>'];
    const outcome = this.denial ?? { code: this.#issue("code", { user: form.get("login") }) };
    const back = new URLSearchParams({ state: query.get("state"), ...outcome });
    return [303, "", { location: `${query.get("redirect_uri")}?${back}` }];
  }

  async #trade(headers, form) {
    if (headers.authorization !== `Basic ${btoa(`${CLIENT.id}:${CLIENT.secret}`)}`) {
      return [401, { error: "invalid_client" }];
    }
    const token = this.tokens.get(form.get("code") ?? form.get("refresh_token"));
    if (token?.kind === "refresh") {
      this.refreshes.push(token.grant.user);
      const answer = await this.onRefresh();
      if (answer) return answer;
    }
    if (token?.isSpent) token.grant.isRevoked = true;
    if (!token || token.grant.isRevoked) return [400, { error: "invalid_grant" }];
    token.isSpent = true;
    const [access_token, refresh_token] = ["access", "refresh"].map((kind) => this.#issue(kind, token.grant));
    return [200, { access_token, refresh_token, token_type: "Bearer", expires_in: 3600, ...this.extra }];
  }

  #issue(kind, grant) {
    const text = `${kind}-${randomUUID()}`;
    this.tokens.set(text, { kind, grant, isSpent: false });
    return text;
  }
}
