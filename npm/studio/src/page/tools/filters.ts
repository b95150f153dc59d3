import type { Filters } from "toolspan";
import { commaList } from "../../ui/format";

/** Each filter as it is typed, with commas between its values. */
export type FilterTexts = Partial<Record<keyof Filters, string>>;

export function filtersOf(texts: FilterTexts): Filters {
  const lists = Object.entries(texts).map(([name, text]) => [name, commaList(text)] as const);
  return Object.fromEntries(lists.filter(([, values]) => values.length > 0));
}

export const textsOf = (filters: Filters = {}): FilterTexts =>
  Object.fromEntries(Object.entries(filters).map(([name, values]) => [name, values?.join(", ") ?? ""]));
