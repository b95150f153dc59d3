// `toolspan/core`, in the way of ../node-inline.ts.
import { node } from "../../node-platform.js";
import { platform } from "../../platform.js";

Object.assign(platform, node);

export * from "./inline.js";
