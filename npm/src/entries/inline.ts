// Browsers and bundlers get the wasm as text in a chunk of its own, which needs no plugin or asset rule.
import { platform } from "../platform.js";
import { decodeWasm } from "../wasm-text.js";

// @ts-expect-error: the build makes a module of this file.
platform.wasm = async () => decodeWasm((await import("../../wasm/toolspan.wasm")).default);

export * from "../index.js";
