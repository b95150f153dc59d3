import * as toolspan from "toolspan";
import exported from "./desk.json" with { type: "json" };
import { onServer } from "./job.mjs";

onServer(toolspan, exported, JSON.parse(process.argv[2])).then((seen) => console.log(JSON.stringify(seen)));
