// Writes a wasm file as a JavaScript module, which src/wasm-text.ts reads.
//
// Base64 spells one run of bytes in three ways, so it gzips a third larger than the file. Here a byte is always spelt
// alike: the commonest as one character, and the rest as an escape and one character.
import { readFileSync } from "node:fs";

const ESCAPES = [" ", "!"];
/** Printable ASCII that needs no backslash in any kind of string, or in an HTML script element. */
const CHARACTERS = Array.from({ length: 95 }, (_, at) => String.fromCharCode(32 + at)).filter(
  (character) => !ESCAPES.includes(character) && !"\"'`\\$<".includes(character),
);
const CODES = ["", ...ESCAPES].flatMap((prefix) => CHARACTERS.map((character) => prefix + character));

function encode(bytes) {
  const counts = Array(256).fill(0);
  for (const byte of bytes) counts[byte] += 1;
  const commonestFirst = [...counts.keys()].sort((a, b) => counts[b] - counts[a]);
  const codes = counts.map((_, byte) => CODES[commonestFirst.indexOf(byte)]);
  return { codes, text: Array.from(bytes, (byte) => codes[byte]).join("") };
}

/** An esbuild plugin. */
export const wasmAsText = {
  name: "wasm-as-text",
  setup(build) {
    build.onLoad({ filter: /\.wasm$/ }, ({ path }) => ({
      contents: `export default ${JSON.stringify(encode(readFileSync(path)))};`,
    }));
  },
};
