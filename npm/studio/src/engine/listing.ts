// The list of tools, and all about one of them.
import type { Argument, Binding, Dialect, Filters, Finding, ToolInfo, Toolset } from "toolspan";
import type { Pins } from "./agent-pins";
import { type Card, cardOf, type Found, reading, type Subject } from "./subject";

export interface Listing {
  groups: { title: string; cards: Card[] }[];
  total: number;
  /** How many pass the filters. A search only finds among those. */
  selected: number;
  tags: string[];
  /** About values in the filters that match nothing. */
  notes: string[];
}

export type Schema = Record<string, unknown>;

export interface Detail {
  card: Card;
  description: string;
  tags: string[];
  tokens: number;
  /** Those that the model is not shown as well. */
  arguments: (Argument & { schema: Schema; isShown: boolean })[];
  binding: Binding;
  inherited: Pins;
  edited: Found["edited"];
  info: ToolInfo | null;
}

const BEST_MATCHES = 20;
const SLICE_MILLISECONDS = 25;

export const list = (subject: Subject, filters: Filters, query: string): Listing =>
  reading(subject.shaped.select(filters), (view) => listingOf(subject, view, query));

function listingOf(subject: Subject, view: Toolset, query: string): Listing {
  const all = [...subject.cards.values()];
  const cardsOf = (tools: Iterable<{ name: string }>) =>
    Array.from(tools).flatMap(({ name }) => subject.cards.get(name) ?? []);
  const selection = view.size === all.length ? all : cardsOf(view);
  const wanted = query.trim().toLowerCase();
  const spelled = selection.filter(({ name, method, path }) =>
    `${name} ${method} ${path}`.toLowerCase().includes(wanted),
  );
  const groups = byTag(spelled);
  if (wanted && groups.length === 0) {
    const cards = cardsOf(view.search(query, { limit: BEST_MATCHES }));
    if (cards.length > 0) groups.push({ title: "Best matches", cards });
  }
  const unmatched = selection === all ? [] : view.diagnostics;
  return {
    groups,
    total: all.length,
    selected: selection.length,
    tags: [...new Set(all.flatMap((card) => card.tag ?? []))],
    notes: unmatched.filter(({ code }) => code === "unmatched_filter").map(({ message }) => message),
  };
}

function byTag(cards: Card[]): Listing["groups"] {
  const groups = new Map<string, Card[]>();
  for (const card of cards) {
    const title = card.tag ?? "Untagged";
    groups.get(title)?.push(card) ?? groups.set(title, [card]);
  }
  return Array.from(groups, ([title, cards]) => ({ title, cards }));
}

/** It needs every schema, so it lets other questions in between. Null if the tools have changed meanwhile. */
export async function tokensOf(current: () => Subject, filters: Filters): Promise<number | null> {
  const { shaped } = current();
  const view = shaped.select(filters);
  let [sum, pausedAt] = [0, performance.now()];
  try {
    for (const tool of view) {
      sum += tool.estimatedTokens;
      if (performance.now() - pausedAt < SLICE_MILLISECONDS) continue;
      await new Promise((resume) => setTimeout(resume));
      if (current().shaped !== shaped) return null;
      pausedAt = performance.now();
    }
    return sum;
  } finally {
    view.free();
  }
}

export function detailOf(subject: Subject, key: string): Detail {
  const { tool, bare, binding, inherited = {}, edited, info } = subject.find(key);
  const shown = tool.inputSchema.properties;
  const schemas = bare.inputSchema.properties;
  return {
    card: cardOf(tool, key, binding, info),
    description: tool.description,
    tags: tool.tags,
    tokens: tool.estimatedTokens,
    arguments: bare.arguments.map((argument) => ({
      ...argument,
      schema: schemas[argument.name] ?? {},
      isShown: Object.hasOwn(shown, argument.name),
    })),
    binding,
    inherited,
    edited,
    info,
  };
}

const alone = (subject: Subject, key: string): Toolset =>
  subject.shaped.select({ operations: [subject.find(key).tool.name] });

export function definitionOf(subject: Subject, key: string, dialect: Dialect, strict: boolean) {
  const [[definition], diagnostics] = reading(
    alone(subject, key),
    (view) => [view.definitions(dialect, { strict }), view.diagnostics] as const,
  );
  const notes = diagnostics.filter(({ code }) => code === "not_strict" || code === "trimmed_schema");
  return { text: JSON.stringify(definition, null, 2), notes: notes.map(({ message }) => message) };
}

/** `check` also covers the rest of the spec, which is left out here. */
export function findingsOf(subject: Subject, key: string): Finding[] {
  const { name, path } = subject.find(key).tool;
  // All the operations of a path share its parameters, so a finding about one of those names no tool.
  const shared = `/paths/${path.replaceAll("~", "~0").replaceAll("/", "~1")}/parameters/`;
  const isAbout = ({ tool, pointer }: Finding) => tool === name || `${pointer}/`.startsWith(shared);
  return reading(alone(subject, key), (view) => view.check().filter(isAbout));
}
