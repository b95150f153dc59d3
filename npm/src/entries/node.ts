// Node, Bun and Deno take the addon, or else read the wasm from beside this file.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { addonBinding } from "../node-addon.js";
import { node } from "../node-platform.js";
import { platform } from "../platform.js";

Object.assign(platform, node, {
  addon: () => addonBinding({ isSpecsOnly: false }),
  wasmNow: () => readFileSync(join(__dirname, "toolspan.wasm")),
});

export * from "../index.js";
