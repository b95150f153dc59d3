import * as toolspan from "toolspan";
import exported from "./desk.json" with { type: "json" };
import { anywhere } from "./job.mjs";

export default {
  fetch: async (request) => Response.json(await anywhere(toolspan, exported, await request.json())),
};
