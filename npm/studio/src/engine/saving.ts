// Moves a spec that was tried out into the catalog, with all that was done to it.
import type { Binding, Catalog, Filters } from "toolspan";
import { withoutBlanks } from "./blanks";
import type { Draft } from "./draft";
import { asSpec } from "./spec-source";
import { endpointOf, reading } from "./subject";

export interface Saving {
  provider: string;
  agent: string;
  credential?: string;
  filters: Filters;
}

export async function saveDraft(
  catalog: Catalog,
  draft: Draft,
  { provider, agent, credential, filters }: Saving,
) {
  if (catalog.providers().some(({ name }) => name === provider)) {
    throw new Error(
      `The catalog has a provider \`${provider}\` already. Choose another name, or re-import it`,
    );
  }
  const { tools: own = {}, ...settings } = draft.options;
  const review = await catalog.review(provider, await asSpec(draft.loader.source), {
    ...settings,
    credential,
    filters: byEndpoint(draft, filters),
  });
  const offered = new Set(review.new.map(endpointOf));
  const chosen = reading(draft.shaped.select(filters), (view) => new Set(Array.from(view, endpointOf)));
  const gone = [...chosen].find((endpoint) => !offered.has(endpoint));
  if (gone)
    throw new Error(`The spec has changed since it was opened, and no longer has ${gone}. Open it again`);

  const bindings = review.new
    .filter((endpoint) => chosen.has(endpointOf(endpoint)))
    .map((endpoint): [string, Binding] => {
      endpoint.decision = "accept";
      const { name, description, ...binding } = own[endpointOf(endpoint)] ?? {};
      if (name || description) endpoint.edits = withoutBlanks({ name, description });
      return [endpoint.id, binding];
    });
  const held = catalog.agents().find(({ name }) => name === agent)?.tools ?? [];
  const tools = Object.fromEntries([...held.map(({ id, binding }) => [id, binding]), ...bindings]);
  // One write, since the tools must not be there without the pins that were chosen for them.
  await catalog.batch((batch) => {
    // What the spec has gained meanwhile was never shown, so it is left for a review.
    batch.apply({ ...review, api: review.api.map((row) => ({ ...row, decision: "accept" })) });
    batch.setAgent(agent, { tools });
  });
}

/** An import knows nothing of a name that was given by hand, so a filter gives that tool's endpoint instead. */
function byEndpoint({ options: { tools = {} } }: Draft, filters: Filters): Filters {
  const endpoint = (value: string) => Object.keys(tools).find((key) => tools[key]?.name === value) ?? value;
  return withoutBlanks({
    ...filters,
    operations: filters.operations?.map(endpoint),
    excludeOperations: filters.excludeOperations?.map(endpoint),
  });
}
