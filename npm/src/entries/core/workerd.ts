// `toolspan/core`, in the way of ../workerd.ts.
import { platform } from "../../platform.js";
// @ts-expect-error: the file is beside the built entry, not beside this source.
import compiled from "./core.wasm";

platform.wasmNow = () => compiled;

export * from "../../core.js";
