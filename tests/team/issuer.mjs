// An OpenID provider on loopback. Anyone can sign in under any name, with any password.
// As a program, it takes its options as JSON and prints its URL.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { createLocalJWKSet, jwtVerify } from "jose";
import Provider, { errors } from "oidc-provider";

export const AUDIENCE = "https://tools.example.com/mcp";
const TOKEN_EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange";
const HOUR = 3600;

const CLIENTS = [
  {
    client_id: "cli",
    application_type: "native",
    token_endpoint_auth_method: "none",
    redirect_uris: ["http://127.0.0.1/callback"],
    grant_types: ["authorization_code", "refresh_token", "urn:ietf:params:oauth:grant-type:device_code"],
  },
  {
    client_id: "toolspan",
    client_secret: "toolspan-secret",
    redirect_uris: [],
    response_types: [],
    grant_types: ["client_credentials", TOKEN_EXCHANGE],
  },
];

export async function startIssuer(options) {
  const issuer = new Issuer(options);
  await issuer.start();
  return issuer;
}

class Issuer {
  /** The path of each request that it has had. */
  requests = [];
  /** Private JWKs. The first signs. */
  keys = [newKey()];
  #port = 0;
  #options;
  #handle;
  #server = createServer((request, response) => {
    this.requests.push(new URL(request.url, this.url).pathname);
    // A connection that was kept would fail the first request after a restart.
    this.#handle(request, response.setHeader("connection", "close"));
  });

  constructor(options = {}) {
    this.#options = { claims: {}, clients: [], scopes: ["read", "write"], lifetime: HOUR, ...options };
  }

  /** After a stop, it comes back at the same address with the same keys. */
  async start() {
    await once(this.#server.listen(this.#port, "127.0.0.1").unref(), "listening");
    this.#port = this.#server.address().port;
    this.url = `http://127.0.0.1:${this.#port}`;
    if (!this.provider) this.#configure();
  }

  async stop() {
    this.#server.close().closeAllConnections();
    await once(this.#server, "close");
  }

  /** Signs with a new key from now on. The old ones stay published, unless they are to be withdrawn. */
  rotate({ withdraw = false } = {}) {
    this.keys = [newKey(), ...(withdraw ? [] : this.keys)];
    this.#configure();
  }

  /** An access token, as the user would get by signing in. */
  async token(user, { audience = AUDIENCE, scope, expiresIn, clientId = "cli" } = {}) {
    const { AccessToken, Client, ResourceServer } = this.provider;
    const resourceServer = new ResourceServer(audience, this.#resource(audience));
    const client = await Client.find(clientId);
    return new AccessToken({ accountId: user, client, scope, expiresIn, resourceServer }).save();
  }

  #resource(audience) {
    const { scopes, lifetime } = this.#options;
    return { audience, scope: scopes.join(" "), accessTokenTTL: lifetime, accessTokenFormat: "jwt" };
  }

  #configure() {
    const { claims, clients, scopes, lifetime } = this.#options;
    const longLived = ["DeviceCode", "Grant", "IdToken", "Interaction", "RefreshToken", "Session"];
    this.provider = new Provider(this.url, {
      clients: [...CLIENTS, ...clients],
      jwks: { keys: this.keys },
      cookies: { keys: ["a key for tests"] },
      scopes: ["openid", "offline_access", ...scopes],
      ttl: {
        ...Object.fromEntries(longLived.map((kind) => [kind, HOUR])),
        AccessToken: lifetime,
        ClientCredentials: lifetime,
      },
      findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub }) }),
      extraTokenClaims: (_, token) => claims[token.accountId],
      issueRefreshToken: (_, client) => client.grantTypeAllowed("refresh_token"),
      features: {
        clientCredentials: { enabled: true },
        deviceFlow: { enabled: true },
        encryption: { enabled: true },
        registration: { enabled: true },
        resourceIndicators: {
          useGrantedResource: () => true,
          getResourceServerInfo: (_, resource) => this.#resource(resource),
        },
      },
    });
    const parameters = ["subject_token", "subject_token_type", "audience", "resource", "scope"];
    this.provider.registerGrantType(TOKEN_EXCHANGE, (context) => this.#exchange(context), parameters);
    this.#handle = this.provider.callback();
  }

  /** RFC 8693, which the provider leaves to its users. */
  async #exchange(context) {
    const { subject_token, audience, resource, scope } = context.oidc.params;
    const published = await (await fetch(`${this.url}/jwks`)).json();
    const { payload } = await jwtVerify(subject_token, createLocalJWKSet(published)).catch(() => {
      throw new errors.InvalidRequest("the subject_token is not valid");
    });
    const target = resource ?? audience;
    if (!target) throw new errors.InvalidTarget("name a resource or an audience");
    const { clientId } = context.oidc.client;
    context.body = {
      access_token: await this.token(payload.sub, { audience: target, scope, clientId }),
      issued_token_type: "urn:ietf:params:oauth:token-type:access_token",
      token_type: "Bearer",
      expires_in: this.#options.lifetime,
    };
  }
}

function newKey() {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  return { ...privateKey.export({ format: "jwk" }), kid: randomUUID() };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  console.log((await startIssuer(JSON.parse(process.argv[2] ?? "{}"))).url);
  setInterval(() => {}, HOUR * 1000);
}
