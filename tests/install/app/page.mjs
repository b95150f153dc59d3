import * as toolspan from "toolspan";
import exported from "./desk.json" with { type: "json" };
import { anywhere } from "./job.mjs";

globalThis.seen = anywhere(toolspan, exported, { spec: "/openapi.json", baseUrl: location.origin });
