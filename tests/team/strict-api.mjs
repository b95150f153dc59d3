// An API with an OAuth server of its own. A refresh token works once, and its second use signs the user out.

import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const PATIENCE_MS = 60_000;

export class StrictApi {
  /** Requests whose token was not of the user that they named. */
  crossed = [];
  /** Users whose refresh token came a second time. */
  reused = [];
  refreshes = 0;
  /** How many times each note was written. */
  writes = new Map();
  /** Every code and token that was given out. */
  secrets = [];
  /** Holds a refresh before its token is spent. */
  beforeRefresh = new Gate();
  /** Holds a write's answer. */
  afterWrite = new Gate();
  #grants = new Map();
  #accessTokens = new Map();
  #lifetime;

  static async start(lifetime) {
    const api = new StrictApi();
    api.#lifetime = lifetime;
    const server = createServer(async (request, response) => {
      const body = await text(request).catch(() => "");
      await api.#answer(request, new URLSearchParams(body), response);
    });
    server.keepAliveTimeout = 0;
    await once(server.listen(0, "127.0.0.1").unref(), "listening");
    api.url = `http://127.0.0.1:${server.address().port}`;
    return api;
  }

  get spec() {
    const inPath = (name) => ({ name, in: "path", required: true, schema: { type: "string" } });
    const flow = { authorizationUrl: `${this.url}/authorize`, tokenUrl: `${this.url}/token`, scopes: {} };
    return {
      openapi: "3.1.0",
      servers: [{ url: this.url }],
      security: [{ oauth: [] }],
      components: { securitySchemes: { oauth: { type: "oauth2", flows: { authorizationCode: flow } } } },
      paths: {
        "/users/{user}": { get: { operationId: "read", parameters: [inPath("user")] } },
        "/users/{user}/{note}": { post: { operationId: "write", parameters: ["user", "note"].map(inPath) } },
      },
    };
  }

  revokeAccessTokens() {
    this.#accessTokens.clear();
  }

  async #answer(request, form, response) {
    const url = new URL(request.url, this.url);
    if (url.pathname === "/authorize") return this.#authorize(url.searchParams, form.get("login"), response);
    if (url.pathname === "/token") return this.#giveTokens(form, response);

    const [, , named, note] = url.pathname.split("/");
    const user = this.#accessTokens.get(request.headers.authorization?.replace("Bearer ", ""));
    if (!user) return reply(response, 401, { error: "invalid_token" });
    if (user !== named) this.crossed.push({ user, named });
    if (note) {
      this.writes.set(note, (this.writes.get(note) ?? 0) + 1);
      await this.afterWrite.pass();
    }
    reply(response, 200, { user });
  }

  #authorize(query, user, response) {
    if (!user) return response.end('<form method="post"><input name="login"></form>');
    const back = new URL(query.get("redirect_uri"));
    back.search = new URLSearchParams({ code: this.#newGrant(user), state: query.get("state") });
    response.writeHead(302, { location: back.href }).end();
  }

  async #giveTokens(form, response) {
    if (form.has("refresh_token")) {
      await this.beforeRefresh.pass();
      if (response.destroyed) return;
      this.refreshes++;
    }
    const grant = this.#grants.get(form.get("refresh_token") ?? form.get("code"));
    if (grant?.isSpent) this.reused.push(grant.user);
    if (!grant || this.reused.includes(grant.user)) return reply(response, 400, { error: "invalid_grant" });
    grant.isSpent = true;
    const access_token = this.#newSecret();
    this.#accessTokens.set(access_token, grant.user);
    const refresh_token = this.#newGrant(grant.user);
    reply(response, 200, { token_type: "Bearer", access_token, refresh_token, expires_in: this.#lifetime });
  }

  #newGrant(user) {
    const secret = this.#newSecret();
    this.#grants.set(secret, { user, isSpent: false });
    return secret;
  }

  #newSecret() {
    this.secrets.push(randomUUID());
    return this.secrets.at(-1);
  }
}

/** Holds requests, so that a fault can come at the worst moment. */
class Gate {
  #waiting;
  #arrivals = new EventEmitter();

  close() {
    this.#waiting = [];
  }

  async untilHolding(count) {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    while (this.#waiting.length < count) await once(this.#arrivals, "arrival", { signal });
  }

  open() {
    for (const release of this.#waiting) release();
    this.#waiting = undefined;
  }

  async pass() {
    if (!this.#waiting) return;
    await new Promise((release) => {
      this.#waiting.push(release);
      this.#arrivals.emit("arrival");
    });
  }
}

function reply(response, status, body) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}
