// A spec that is being tried out. All that is done to it is an option of `load`, until it is saved.
import type { BindingChanges, HostOptions, LoadOptions, Tool, ToolOptions, Toolset } from "toolspan";
import { withoutBlanks } from "./blanks";
import type { SpecLoader } from "./spec-source";
import {
  type Card,
  cardOf,
  endpointOf,
  type Found,
  reading,
  required,
  type Shape,
  type Subject,
} from "./subject";

export interface DraftOptions {
  baseUrl?: string;
  names?: string;
  prefix?: string;
  /** By "METHOD /path". */
  tools?: Record<string, ToolOptions>;
}

export class Draft implements Subject {
  options: DraftOptions = {};
  shaped: Toolset;
  #cards: Map<string, Card> | undefined;

  private constructor(
    readonly loader: SpecLoader,
    public bare: Toolset,
    readonly host: HostOptions,
  ) {
    this.shaped = bare;
  }

  static async open(loader: SpecLoader, host: HostOptions = {}): Promise<Draft> {
    return new Draft(loader, await loader.load(host), host);
  }

  get cards(): Map<string, Card> {
    const card = (tool: Tool) => cardOf(tool, endpointOf(tool), this.options.tools?.[endpointOf(tool)]);
    this.#cards ??= new Map(Array.from(this.shaped, (tool) => [tool.name, card(tool)]));
    return this.#cards;
  }

  find(key: string): Found {
    const among = (toolset: Toolset) => {
      const [tool] = reading(toolset.select({ operations: [key] }), (view) => [...view]);
      return required(tool && toolset.get(tool.name), `The spec has no ${key}`);
    };
    const own = this.options.tools?.[key] ?? {};
    return { tool: among(this.shaped), bare: among(this.bare), binding: own, edited: own, info: null };
  }

  shape(key: string, { edits, binding }: Shape): Promise<void> {
    const wording: Pick<ToolOptions, "name" | "description"> | undefined = edits;
    const own = withoutBlanks({ ...rebound(this.options.tools?.[key] ?? {}, binding), ...wording });
    return this.configure({ tools: withoutBlanks({ ...this.options.tools, [key]: own }) });
  }

  /** If the library refuses the new options, the old ones stay. */
  async configure(changes: DraftOptions): Promise<void> {
    const options = withoutBlanks({ ...this.options, ...changes });
    if (JSON.stringify(options) === JSON.stringify(this.options)) return;
    const load = (own: LoadOptions) => this.loader.load({ ...own, ...this.host });
    const { baseUrl } = options;
    const shaped = await load(options);
    const bare = baseUrl === this.options.baseUrl ? this.bare : await load({ baseUrl });
    for (const old of [this.shaped, this.bare]) if (old !== bare) old.free();
    [this.options, this.shaped, this.bare, this.#cards] = [options, shaped, bare, undefined];
  }

  free(): void {
    this.shaped.free();
    this.bare.free();
  }
}

function rebound(
  own: ToolOptions,
  { unpin = [], pins, fromContext, headers, requireScopes, requireClaims, ...rest }: BindingChanges = {},
): ToolOptions {
  const kept = <T>(all: Record<string, T> = {}) =>
    Object.fromEntries(Object.entries(all).filter(([name]) => !unpin.includes(name)));
  const isSet = <T>(entry: [string, T | null]): entry is [string, T] => entry[1] !== null;
  return {
    ...own,
    ...rest,
    pins: { ...kept(own.pins), ...pins },
    fromContext: { ...kept(own.fromContext), ...fromContext },
    headers: Object.fromEntries(Object.entries({ ...own.headers, ...headers }).filter(isSet)),
    ...(requireScopes !== undefined && { requireScopes: requireScopes ?? [] }),
    ...(requireClaims !== undefined && {
      requireClaims: Object.fromEntries(
        Object.entries(requireClaims ? { ...own.requireClaims, ...requireClaims } : {}).filter(isSet),
      ),
    }),
  };
}
