// A bundler for Node, such as that of Next.js, moves this code away from the wasm's file, so it gets the text.
import { node } from "../node-platform.js";
import { platform } from "../platform.js";

Object.assign(platform, node);

export * from "./inline.js";
