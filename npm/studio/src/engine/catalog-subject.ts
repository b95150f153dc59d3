// One version of the catalog's tools, or of one agent's.
import type { Binding, Catalog, Tool, Toolset } from "toolspan";
import { type Card, cardOf, type Found, required, type Shape, type Subject } from "./subject";

export class CatalogSubject implements Subject {
  readonly shaped: Toolset;
  /** By the tool's id. */
  readonly #bindings: Map<string, Binding>;
  #cards: Map<string, Card> | undefined;

  constructor(
    readonly catalog: Catalog,
    readonly agent: string | undefined,
  ) {
    this.shaped = catalog.toolset(agent);
    const held = catalog.agents().find(({ name }) => name === agent)?.tools ?? [];
    this.#bindings = new Map(held.map(({ id, binding }) => [id, binding]));
  }

  get bare(): Toolset {
    return this.catalog.toolset();
  }

  get cards(): Map<string, Card> {
    if (this.#cards) return this.#cards;
    const infos = new Map(this.catalog.tools().map((info) => [info.name, info]));
    const card = (tool: Tool) => {
      const info = required(infos.get(tool.name), "The catalog has just changed; try again");
      return cardOf(tool, info.id, this.#bindings.get(info.id), info);
    };
    this.#cards = new Map(Array.from(this.shaped, (tool) => [tool.name, card(tool)]));
    return this.#cards;
  }

  find(id: string): Found {
    const info = this.catalog.tool(id);
    const among = (toolset: Toolset) =>
      required(toolset.get(info.name), `\`${this.agent}\` does not hold \`${info.name}\``);
    const binding = this.#bindings.get(id) ?? {};
    return { tool: among(this.shaped), bare: among(this.bare), binding, edited: info.edits, info };
  }

  shape(id: string, { edits, binding }: Shape): Promise<void> {
    return this.catalog.batch((batch) => {
      if (edits) batch.editTool(id, edits);
      if (binding) batch.bind(required(this.agent, "Choose an agent first"), id, binding);
    });
  }
}
