// `toolspan/core`, in the way of ../node.ts.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { addonBinding } from "../../node-addon.js";
import { node } from "../../node-platform.js";
import { platform } from "../../platform.js";

Object.assign(platform, node, {
  addon: () => addonBinding({ isSpecsOnly: true }),
  wasmNow: () => readFileSync(join(__dirname, "core.wasm")),
});

export * from "../../core.js";
