import * as toolspan from "toolspan/slim";
import wasmUrl from "toolspan/toolspan.wasm?url";
import exported from "./desk.json" with { type: "json" };
import { anywhere } from "./job.mjs";

globalThis.seen = toolspan
  .init(wasmUrl)
  .then(() => anywhere(toolspan, exported, { spec: "/openapi.json", baseUrl: location.origin }));
