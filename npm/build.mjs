// Builds the npm package, but for the Studio: `node npm/build.mjs [PART...]`. By default it builds all three parts.
//
//   addon        npm/addon, for this platform
//   wasm         npm/wasm: the two wasm files, and their glue
//   javascript   npm/dist: one bundle of each wasm for every way of getting it, the command, and the types
//
// With TOOLSPAN_PROFILE=dev, nothing is optimised.
// `--quick FOLDER` builds there the least package that `import "toolspan"` works with: a debug addon, and no command.
import { cpSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { buildAddon } from "./build/addon.mjs";
import { buildJavaScript, buildNodeEntry } from "./build/javascript.mjs";
import { buildWasm } from "./build/wasm.mjs";

const isDebug = process.env.TOOLSPAN_PROFILE === "dev";
const PARTS = {
  addon: () => buildAddon({ isDebug }),
  wasm: () => buildWasm({ isDebug }),
  javascript: buildJavaScript,
};

const { values, positionals } = parseArgs({ allowPositionals: true, options: { quick: { type: "string" } } });
const quickRoot = values.quick && resolve(values.quick);
process.chdir(fileURLToPath(new URL("..", import.meta.url)));

if (quickRoot) {
  await buildAddon({ isDebug: true, hasCommand: false, root: quickRoot });
  cpSync("package.json", join(quickRoot, "package.json"));
  await buildNodeEntry(quickRoot);
} else {
  for (const part of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
    if (!(part in PARTS)) throw new Error(`There is no part \`${part}\`; choose from ${Object.keys(PARTS)}`);
    await PARTS[part]();
  }
}
