// Cloudflare Workers refuse to compile bytes, but import a compiled module.
import { platform } from "../platform.js";
// @ts-expect-error: the file is beside the built entry, not beside this source.
import compiled from "./toolspan.wasm";

platform.wasmNow = () => compiled;

export * from "../index.js";
