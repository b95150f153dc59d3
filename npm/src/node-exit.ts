// Work that is done once Node has nothing else left to do.

const waiting = new Set<() => void>();
let isListening = false;

/** Gives the function that calls it off. */
export function beforeExit(work: () => void): () => void {
  waiting.add(work);
  if (!isListening) {
    isListening = true;
    // Only once, or work that fails and is scheduled again would keep the process alive for ever.
    process.once("beforeExit", () => {
      for (const start of [...waiting]) start();
    });
  }
  return () => waiting.delete(work);
}
