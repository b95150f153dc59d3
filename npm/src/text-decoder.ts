/** Node's decoder gives these for the characters that it lacks, and the standard's never does. */
const MISREADINGS: Record<string, RegExp> = { "EUC-KR": /[\x81-\x9f][A-Za-z]?/g, Big5: /[\ue000-\uf8ff]/g };

/** For core.wasm, which has no tables of the Chinese, Japanese and Korean charsets. */
export function decodeInRuntime(charset: string, bytes: Uint8Array): string | undefined {
  try {
    const text = new TextDecoder(charset).decode(bytes);
    const misreading = MISREADINGS[charset];
    return misreading ? text.replace(misreading, "\ufffd") : text;
  } catch {
    // The runtime lacks that charset.
    return undefined;
  }
}
