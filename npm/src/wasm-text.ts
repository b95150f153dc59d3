// Reads a wasm file that build/wasm-text.mjs has written as text.

export interface WasmText {
  /** How each byte is spelt: as one character, or as an escape and one character. */
  codes: string[];
  text: string;
}

const LAST_ESCAPE = "!".charCodeAt(0);

/** The code that starts at `at`, as a number. ASCII has seven bits. */
function codeAt(text: string, at: number): number {
  const first = text.charCodeAt(at);
  return first > LAST_ESCAPE ? first : (first << 7) | text.charCodeAt(at + 1);
}

export function decodeWasm({ codes, text }: WasmText): Uint8Array<ArrayBuffer> {
  const byteOf = new Uint8Array(1 << 14);
  for (const [byte, code] of codes.entries()) byteOf[codeAt(code, 0)] = byte;
  const bytes = new Uint8Array(text.length);
  let length = 0;
  for (let at = 0; at < text.length; length += 1) {
    const code = codeAt(text, at);
    bytes[length] = byteOf[code] as number;
    at += code < 1 << 7 ? 1 : 2;
  }
  return bytes.subarray(0, length);
}
