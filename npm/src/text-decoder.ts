/** For core.wasm, which has no tables of the Chinese, Japanese and Korean charsets. */
export function decodeInRuntime(charset: string, bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder(charset).decode(bytes);
  } catch {
    // The runtime lacks that charset.
    return undefined;
  }
}
