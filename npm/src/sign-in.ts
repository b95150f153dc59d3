// Signing a user in to an API, with a browser or on another device.

import { core, requireOptionalParts } from "./binding.js";
import { drive } from "./driver.js";
import { encodeOptions } from "./encode.js";
import type { Now } from "./live.js";
import type { Toolset as CoreToolset, Machine } from "./operations.js";
import type { Auth, Credential } from "./types.js";

export interface OAuthClientOptions {
  /** The OAuth client, if it is not the API's own credential. */
  auth?: Auth | undefined;
  /** The prefix or the name of the API, if the toolset has several. */
  api?: string | undefined;
}

export interface StepOptions {
  /** Stops the step, which then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** A sign-in that has begun. */
export interface SignIn {
  /** Where to send the user's browser. */
  url: string;
  /** The browser brings it back, as the parameter of that name. */
  state: string;
  /** Keep it with the user's session until the browser is back. It is a secret. */
  pending: string;
  /** How many seconds the user has. */
  expiresIn: number;
}

/** A sign-in on another device that has begun. */
export interface DeviceSignIn {
  /** The page on which the user types the code. */
  url: string;
  /** The code, for the user to read. */
  userCode: string;
  /** That page with the code filled in, if the server has one. */
  completeUrl: string | null;
  /** What `finishDevice` needs. It is a secret. */
  pending: string;
  /** How many seconds the user has. */
  expiresIn: number;
}

/** Signs users in to one API. The two steps of a sign-in may be taken in different processes. */
export class OAuthClient {
  readonly #now: Now;
  readonly #choice: string;

  /** @internal */
  constructor(now: Now, options: OAuthClientOptions) {
    requireOptionalParts("oauthClient");
    this.#now = now;
    this.#choice = encodeOptions(options);
    // A bad choice shows here, and not at the first user's sign-in.
    now().handle.use((tools) => core.partOfOauthClient(tools, this.#choice));
  }

  /** Starts the authorization code flow. The browser comes back to `redirectUri`, or to the client's own. */
  async begin(redirectUri?: string | URL, options: StepOptions = {}): Promise<SignIn> {
    const { detail } = await this.#run(options, (tools, log) =>
      core.beginSignIn(tools, this.#choice, redirectUri?.toString(), log),
    );
    return { url: detail.url, state: detail.state, pending: detail.pending, expiresIn: detail.expires_in };
  }

  /** Checks the URL that the browser has come back to, and gives the user's credential. */
  async finish(
    pending: string | null | undefined,
    callbackUrl: string | URL,
    options: StepOptions = {},
  ): Promise<Credential> {
    const { detail } = await this.#run(options, (tools, log) =>
      core.finishSignIn(tools, this.#choice, String(pending), String(callbackUrl), log),
    );
    return detail;
  }

  /** Starts the device flow. */
  async beginDevice(options: StepOptions = {}): Promise<DeviceSignIn> {
    const { detail } = await this.#run(options, (tools, log) =>
      core.beginDeviceSignIn(tools, this.#choice, log),
    );
    const { url, user_code: userCode, complete_url: completeUrl, pending, expires_in: expiresIn } = detail;
    return { url, userCode, completeUrl, pending, expiresIn };
  }

  /** Waits until the user has signed in on the other device, and gives the user's credential. */
  async finishDevice(pending: string, options: StepOptions = {}): Promise<Credential> {
    const { detail } = await this.#run(options, (tools, log) =>
      core.finishDeviceSignIn(tools, this.#choice, String(pending), log),
    );
    return detail;
  }

  #run({ signal }: StepOptions, start: (tools: CoreToolset, log: boolean) => Machine) {
    const version = this.#now();
    const host = version.host(version.handle.use((tools) => core.partOfOauthClient(tools, this.#choice)));
    return drive(() => version.handle.use((tools) => start(tools, !!host.callbacks.onLog)), { host, signal });
  }
}
