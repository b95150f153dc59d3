// Browsers and bundlers get the wasm as base64 in a chunk of its own, which needs no plugin or asset rule.
import { platform } from "../platform.js";

platform.wasm = async () => {
  // @ts-expect-error: the bundler loads this file as base64.
  const binary = atob((await import("../../wasm/toolspan_bg.wasm")).default);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at += 1) bytes[at] = binary.charCodeAt(at);
  return bytes;
};

export * from "../index.js";
