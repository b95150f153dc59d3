// `toolspan/core`, in the way of ../inline.ts.
import { platform } from "../../platform.js";
import { decodeWasm } from "../../wasm-text.js";

// @ts-expect-error: the build makes a module of this file.
platform.wasm = async () => decodeWasm((await import("../../../wasm/core.wasm")).default);

export * from "../../core.js";
