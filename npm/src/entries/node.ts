// Node, Bun and Deno read the wasm from beside this file.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { node } from "../node-platform.js";
import { platform } from "../platform.js";

Object.assign(platform, node, { wasmNow: () => readFileSync(join(__dirname, "toolspan.wasm")) });

export * from "../index.js";
