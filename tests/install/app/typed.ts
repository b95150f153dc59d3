// Compiled as an ES module, as CommonJS and for a bundler. It is not run.
import { Catalog, load, type Outcome, type Result, type Toolset, ToolspanError } from "toolspan";
import * as core from "toolspan/core";

export async function order(spec: string): Promise<Outcome | string> {
  try {
    const tools = await load(spec, { auth: { token: "demo-token" }, tags: ["orders"] });
    const result: Result = await tools.call("create_order", { book_id: 2 }, { approved: true });
    // @ts-expect-error: there is no such option.
    await load(spec, { tagz: [] });
    // @ts-expect-error: there is no such dialect.
    (await Catalog.open("toolspan.json")).toolset("desk").definitions("clippy");
    return result.outcome;
  } catch (error) {
    return error instanceof ToolspanError ? error.kind : "unknown";
  }
}

/** Adapters name the type of `toolspan`, so the two must be one. */
export function small(spec: string): Promise<Toolset> {
  // @ts-expect-error: it has no catalog.
  core.Catalog;
  return core.load(spec, { tags: ["orders"] });
}
