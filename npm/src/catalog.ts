// Curated tools, and the agents that hold them.
import { type Catalog as Core, Toolset as CoreToolset } from "../wasm/toolspan.js";
import { CatalogFile, type Saved } from "./catalog-file.js";
import { drive } from "./driver.js";
import { authOf, encodeDocument, encodeOptions } from "./encode.js";
import { ToolspanError } from "./error.js";
import { Host, type HostOptions } from "./host.js";
import { following, type Now, Version } from "./live.js";
import { describeSource, type LoadOptions, type Source, splitOptions } from "./load.js";
import { platform } from "./platform.js";
import { UNHANDLED } from "./replies.js";
import type { Result } from "./result.js";
import { type Resolver, Secrets } from "./secrets.js";
import { type Arguments, type CallOptions, Toolset } from "./toolset.js";
import type * as types from "./types.js";
import { Handle, ready, requireOptionalParts } from "./wasm.js";

/** How the calls of a catalog's tools are sent. All but `resolver` are as for `load`. */
export interface CatalogOptions extends HostOptions {
  verifySsl?: types.VerifySsl | null | undefined;
  /** Asked first for the secret of each reference, whenever a call needs it. Null leaves it to toolspan. */
  resolver?: Resolver | undefined;
}

/** A path, a URL, a parsed document, or the bytes of its text. */
export type Spec = Source | Uint8Array;

const HOST_OPTIONS = ["fetch", "approver", "onLog", "onRefreshToken", "verifySsl"];
const CACHED_TOOLSETS = 256;

/**
 * Providers, their tools, and the agents that hold them. Safe to share between processes.
 *
 * Each change is saved at once, and a tool is given by its name, its id or as "METHOD /path".
 */
export class Catalog {
  readonly #file: CatalogFile;
  readonly #options: CatalogOptions;
  readonly #secrets: Secrets;
  readonly #host: Host;
  readonly #toolsets = new Map<string, Now>();

  private constructor(file: CatalogFile, options: CatalogOptions) {
    this.#file = file;
    this.#options = options;
    this.#secrets = new Secrets(options.resolver, file.url);
    this.#host = this.#newHost({});
  }

  /** `source` is a file, which the first change creates. A parsed catalog, its bytes or nothing stay in memory. */
  static async open(source?: string | URL | object | null, options: CatalogOptions = {}): Promise<Catalog> {
    const unknown = Object.keys(options).find((key) => key !== "resolver" && !HOST_OPTIONS.includes(key));
    if (unknown) {
      const message = `\`${unknown}\` is not an option of a catalog; give it to \`toolset\` or to a provider`;
      throw new ToolspanError(message, "invalid_option");
    }
    await ready();
    requireOptionalParts("Catalog");
    if (typeof source !== "string" && !(source instanceof URL)) {
      // `import * as catalog` gives the module, and not its JSON.
      const parsed = source && "default" in source ? (source.default as object) : source;
      const text =
        source instanceof Uint8Array ? source : parsed && new TextEncoder().encode(encodeDocument(parsed));
      return new Catalog(new CatalogFile(undefined, text ?? undefined), options);
    }
    const url = /^file:|:\/\//.test(String(source)) ? String(source) : platform.urlOf(String(source));
    if (!url?.startsWith("file:") || !platform.files) {
      throw new ToolspanError(
        "A catalog reads secrets, so it is never opened from a URL; give a local file or an object",
        "forbidden_url",
      );
    }
    return new Catalog(new CatalogFile(url), options);
  }

  /** An agent's tools with their bindings, or all tools with none. It follows every change to the catalog. */
  toolset(agent?: string, options: LoadOptions = {}): Toolset {
    const text = coreOptions(agent, options);
    this.#file.current();
    if (HOST_OPTIONS.some((key) => key in options))
      return new Toolset(this.#follow(text, this.#newHost(options)), { isShared: true });
    const now = this.#toolsets.get(text) ?? this.#follow(text, this.#host);
    if (this.#toolsets.size === CACHED_TOOLSETS) this.#toolsets.clear();
    this.#toolsets.set(text, now);
    return new Toolset(now, { isView: true, isShared: true });
  }

  /** Runs a tool with its provider's URL and credential, but with no agent's binding. */
  async execute(tool: string, args?: Arguments, options?: Omit<CallOptions, "approved">): Promise<Result> {
    return this.toolset().execute(this.tool(tool).name, args, options);
  }

  /** An agent's instructions, with each `@mention` as the name that its model sees. */
  instructions(agent: string, options: { prefix?: string | undefined } = {}): string {
    return this.#use((core) => core.instructions(String(agent), options.prefix));
  }

  /** Findings about one agent or all, and advice on their tools, the gravest first. */
  check(agent?: string, options: LoadOptions = {}): types.Finding[] {
    return JSON.parse(this.#use((core) => core.check(coreOptions(agent, options))));
  }

  /** The JSON of a small catalog with one agent and only what it needs, or that of the whole. */
  export(agent?: string): string {
    if (agent === undefined) return new TextDecoder().decode(this.#file.current().text);
    return this.#use((core) => core.exportAgent(String(agent)));
  }

  credentials(): types.CredentialInfo[] {
    return this.#show("credentials");
  }

  providers(): types.ProviderInfo[] {
    return this.#show("providers");
  }

  tools(provider?: string): types.ToolInfo[] {
    return this.#show("tools", provider);
  }

  tool(tool: string): types.ToolInfo {
    return this.#show("tool", String(tool));
  }

  agents(): types.AgentInfo[] {
    return this.#show("agents");
  }

  /** Adds a provider in one step with the tools of its spec, and with any hand-written ones. */
  async addProvider(
    name: string,
    spec?: Spec | null,
    { tools = [], ...settings }: types.ProviderSettings & { tools?: readonly types.WrittenTool[] } = {},
  ): Promise<void> {
    const review = spec == null ? null : await this.review(name, spec, settings);
    await this.#change("add_provider", { name, settings: given(settings), review, tools });
  }

  /** What importing a spec, by default the last one, would change. The provider may be new. */
  async review(
    provider: string,
    spec?: Spec | null,
    settings: types.ProviderSettings = {},
  ): Promise<types.Review> {
    const source =
      spec instanceof Uint8Array ? { text: decodeSpec(spec) } : spec == null ? null : describeSource(spec);
    const [changes, log] = [encodeOptions(given(settings)), !!this.#host.callbacks.onLog];
    const start = () => this.#use((core) => core.review(String(provider), source, changes, nonce(), log));
    return (await drive(start, { host: this.#host })).detail as types.Review;
  }

  /** Carries out the decisions written in a review: all of them, or none. */
  apply(review: types.Review, options: { acceptAll?: boolean | undefined } = {}): Promise<void> {
    return this.#change("apply", { review, accept_all: options.acceptAll ?? false });
  }

  /** Adds or rotates one. A literal secret goes to the vault, and leaves a reference. */
  setCredential(name: string, credential: types.Auth): Promise<void> {
    return this.#change("set_credential", { name, credential });
  }

  removeCredential(name: string): Promise<void> {
    return this.#change("remove_credential", { name });
  }

  /** Null resets a setting. Of `headers`, only those that are given change. */
  editProvider(name: string, changes: types.ProviderSettings): Promise<void> {
    return this.#change("edit_provider", { name, changes: given(changes) });
  }

  /** Its tools go with it, from their agents too. */
  removeProvider(name: string): Promise<void> {
    return this.#change("remove_provider", { name });
  }

  /** Adds a hand-written tool. */
  addTool({
    provider,
    ...tool
  }: types.WrittenTool & { provider?: string | null | undefined }): Promise<void> {
    return this.#change("add_tool", { provider, tool });
  }

  /** Null gives a field back to the spec. */
  editTool(tool: string, changes: types.ToolChanges): Promise<void> {
    return this.#change("edit_tool", { tool, changes: given(changes) });
  }

  /** It goes from its agents too, and the next import ignores it. */
  removeTool(tool: string): Promise<void> {
    return this.#change("remove_tool", { tool });
  }

  /** Adds or changes an agent. A list of `tools` keeps their bindings, and an object states them. */
  setAgent(
    name: string,
    changes: {
      instructions?: string | undefined;
      tools?: readonly string[] | Readonly<Record<string, types.Binding>> | undefined;
    } = {},
  ): Promise<void> {
    return this.#change("set_agent", { ...changes, name });
  }

  removeAgent(name: string): Promise<void> {
    return this.#change("remove_agent", { name });
  }

  /** Gives an agent a tool, or changes how it uses one. No pin goes unless `unpin` names it. */
  bind(agent: string, tool: string, changes: types.BindingChanges = {}): Promise<void> {
    return this.#change("bind", { agent, tool, changes: given(changes) });
  }

  unbind(agent: string, tool: string): Promise<void> {
    return this.#change("unbind", { agent, tool });
  }

  /** Gives its memory back, and closes the connections that its toolsets have opened. */
  async close(): Promise<void> {
    this.#file.free();
    await this.#host.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #newHost(own: LoadOptions): Host {
    const { fetch, approver, onLog, onRefreshToken, verifySsl } = { ...this.#options, ...own };
    return new Host({ fetch, approver, onLog, onRefreshToken }, verifySsl, this.#secrets);
  }

  #use<T>(work: (core: Core) => T): T {
    return this.#file.current().core.borrow(work);
  }

  #show<T>(what: string, subject?: string): T {
    return JSON.parse(this.#use((core) => core.show(what, subject)));
  }

  #follow(options: string, host: Host): Now {
    const none = new Handle(() => CoreToolset.empty());
    let earlier = none;
    const make = ({ core: catalog }: Saved) => {
      const from = (known: Handle<CoreToolset>) =>
        known.use((known) => catalog.borrow((core) => core.toolset(options, known)));
      earlier = new Handle(() => from(none), from(earlier));
      return new Version(earlier, [host]);
    };
    return following([() => this.#file.lastGood()], make);
  }

  async #change(kind: string, fields: object): Promise<void> {
    const [text, once] = [encodeOptions({ [kind]: fields }), nonce()];
    await this.#file.change(async ({ core }) => {
      const [changed, secrets] = core.borrow((core) => core.change(text, once));
      for (const [reference, secret] of JSON.parse(secrets)) {
        if (this.#secrets.store(reference, secret) !== UNHANDLED) continue;
        await drive(() => core.borrow((core) => core.storeSecret(reference, secret)), { host: this.#host });
      }
      return changed;
    });
  }
}

const nonce = (): string => crypto.getRandomValues(new Uint32Array(1)).join("").padStart(8, "0").slice(-8);

/** Null resets a field, which undefined must not. */
const given = (changes: object): object =>
  Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined));

function coreOptions(agent: string | undefined, options: LoadOptions): string {
  const { verifySsl: _, ...rest } = options;
  return splitOptions({ agent, ...rest, ...authOf(options) }).settings;
}

function decodeSpec(bytes: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new ToolspanError("The spec's bytes are not UTF-8; give its path", "syntax");
  }
}
