// Builds npm/dist: the two wasm files, one bundle of each for every way of getting it, and the types.
import { fileURLToPath } from "node:url";
import { buildJavaScript } from "./build/javascript.mjs";
import { buildWasm } from "./build/wasm.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
await buildWasm();
await buildJavaScript();
