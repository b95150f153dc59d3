// One version of the catalog's tools, or of one agent's.
import type { AgentInfo, Binding, Catalog, Tool, Toolset } from "toolspan";
import { fixedKeys, inheritedPins, pinnedKeys } from "./agent-pins";
import { type Card, cardOf, type Found, required, type Shape, type Subject } from "./subject";

export class CatalogSubject implements Subject {
  readonly shaped: Toolset;
  readonly #holder: AgentInfo | undefined;
  /** By the tool's id. */
  readonly #bindings: Map<string, Binding>;
  #cards: Map<string, Card> | undefined;

  constructor(
    readonly catalog: Catalog,
    readonly agent: string | undefined,
  ) {
    this.shaped = catalog.toolset(agent);
    this.#holder = catalog.agents().find(({ name }) => name === agent);
    this.#bindings = new Map(this.#holder?.tools.map(({ id, binding }) => [id, binding]));
  }

  get bare(): Toolset {
    return this.catalog.toolset();
  }

  get cards(): Map<string, Card> {
    if (this.#cards) return this.#cards;
    const infos = new Map(this.catalog.tools().map((info) => [info.name, info]));
    // Only the agent's own pins need the arguments that are hidden.
    const bare = pinnedKeys(this.#holder ?? {}).length > 0 ? this.bare : this.shaped;
    const card = (tool: Tool) => {
      const info = required(infos.get(tool.name), "The catalog has just changed; try again");
      const binding = this.#bindings.get(info.id) ?? {};
      const fixed = fixedKeys(bare.get(tool.name) ?? tool, binding, inheritedPins(this.#holder, binding));
      return { ...cardOf(tool, info.id, binding, info), fixed: fixed.size };
    };
    this.#cards = new Map(Array.from(this.shaped, (tool) => [tool.name, card(tool)]));
    return this.#cards;
  }

  find(id: string): Found {
    const info = this.catalog.tool(id);
    const among = (toolset: Toolset) =>
      required(toolset.get(info.name), `\`${this.agent}\` does not hold \`${info.name}\``);
    const binding = this.#bindings.get(id) ?? {};
    const inherited = inheritedPins(this.#holder, binding);
    return { tool: among(this.shaped), bare: among(this.bare), binding, inherited, edited: info.edits, info };
  }

  shape(id: string, { edits, binding }: Shape): Promise<void> {
    return this.catalog.batch((batch) => {
      if (edits) batch.editTool(id, edits);
      if (binding) batch.bind(required(this.agent, "Choose an agent first"), id, binding);
    });
  }
}
