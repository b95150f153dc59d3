// What a person has decided so far. It is kept apart from the review, and written into that at Apply.
import type { Decision, Endpoint, Row } from "toolspan";
import type { Offer } from "../../engine/api";
import { remembered } from "../memory";

export type Group = "new" | "changed" | "ignored" | "missing";
export type Choice = Partial<Pick<Endpoint, "decision" | "edits" | "pins"> & Pick<Row, "edit">>;

/** By place: `WHOLE`, an endpoint, or a row. */
export const choices = remembered<Record<string, Choice>>("review-choices", {});

export const WHOLE = "review";
export const API = "api";
export const placeOf = (group: Group, { id }: Endpoint): string => `${group} ${id}`;
export const rowPlace = (owner: string, { field }: Row): string => `${owner} ${field}`;

export const choiceAt = (place: string): Choice => choices.value[place] ?? {};

export function choose(places: string | string[], changes: Choice): void {
  const changed = [places].flat().map((place) => [place, { ...choiceAt(place), ...changes }]);
  choices.value = { ...choices.value, ...Object.fromEntries(changed) };
}

export const hasChoices = (): boolean =>
  Object.values(choices.value).some(
    ({ decision, edit, edits, pins }) => decision || edit != null || edits || pins,
  );

/** What the review's own decision passes down, to be shown. `apply` is what carries it out. */
export const inheritedBy = (group: Group | typeof API): Decision | undefined =>
  group === "ignored" || group === "missing" ? undefined : (choiceAt(WHOLE).decision ?? undefined);

/** An edit accepts, so one that was rejected afterwards is left out. */
function finalAt(place: string): Choice {
  const choice = choiceAt(place);
  return choice.decision === "reject" ? { decision: "reject" } : choice;
}

export function decided(offer: Offer): Offer {
  const rows = (owner: string, all: readonly Row[]) =>
    all.map((row) => ({ ...row, ...finalAt(rowPlace(owner, row)) }));
  const endpoints = (group: Group) =>
    offer[group].map((endpoint) => {
      const place = placeOf(group, endpoint);
      return { ...endpoint, ...finalAt(place), rows: rows(place, endpoint.rows) };
    });
  return {
    ...offer,
    ...choiceAt(WHOLE),
    api: rows(API, offer.api),
    new: endpoints("new"),
    changed: endpoints("changed"),
    ignored: endpoints("ignored"),
    missing: endpoints("missing"),
  };
}
