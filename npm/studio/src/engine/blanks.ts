/** Leaves out what is null, or has nothing in it. */
export function withoutBlanks<T extends object>(fields: T): T {
  const isBlank = (value: unknown) =>
    value == null || value === "" || (typeof value === "object" && Object.keys(value).length === 0);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => !isBlank(value))) as T;
}
