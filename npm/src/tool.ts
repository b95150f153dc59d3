import type { Toolset as Core } from "../wasm/toolspan.js";
import type { Argument } from "./types.js";
import type { Handle } from "./wasm.js";

export interface InputSchema {
  type: "object";
  properties: Record<string, Record<string, unknown>>;
  required?: string[];
  [keyword: string]: unknown;
}

/** One operation, as a model sees it. */
export class Tool {
  readonly name: string;
  /** The operationId, or the id made from the method and path. */
  readonly id: string;
  readonly description: string;
  readonly method: string;
  readonly path: string;
  readonly tags: string[];
  readonly deprecated: boolean;
  readonly requiresApproval: boolean;
  readonly #core: Handle<Core>;

  /** @internal */
  constructor(core: Handle<Core>, name: string) {
    const about = JSON.parse(core.use((core) => core.describe(name)));
    this.#core = core;
    this.name = name;
    this.id = about.id;
    this.description = about.description;
    this.method = about.method;
    this.path = about.path;
    this.tags = about.tags;
    this.deprecated = about.deprecated;
    this.requiresApproval = about.requires_approval;
  }

  /** The JSON Schema of the arguments. Each read gives a copy that is yours to change. */
  get inputSchema(): InputSchema {
    return JSON.parse(this.#core.use((core) => core.inputSchema(this.name)));
  }

  /** About how many tokens its definition adds to every request to a model. */
  get estimatedTokens(): number {
    return this.#core.use((core) => core.estimatedTokens(this.name));
  }

  get arguments(): Argument[] {
    return JSON.parse(this.#core.use((core) => core.argumentsOf(this.name)));
  }
}
