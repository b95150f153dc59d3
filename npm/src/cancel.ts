// Waiting that an AbortSignal can end.

// Node warns of a leak at the eleventh listener, so the calls that share a signal share one.
const waiting = new WeakMap<AbortSignal, Set<() => void>>();

function waitersOf(signal: AbortSignal): Set<() => void> {
  const known = waiting.get(signal);
  if (known) return known;
  const waiters = new Set<() => void>();
  waiting.set(signal, waiters);
  signal.addEventListener("abort", () => {
    for (const stop of waiters) stop();
  });
  return waiters;
}

/** What `work` comes to, or nothing once `signal` aborts. @internal */
export function until<T>(signal: AbortSignal | undefined, work: T | Promise<T>): Promise<T | undefined> {
  if (!signal) return Promise.resolve(work);
  return new Promise((resolve, reject) => {
    const waiters = waitersOf(signal);
    const stop = () => resolve(undefined);
    if (signal.aborted) stop();
    else waiters.add(stop);
    Promise.resolve(work)
      .then(resolve, reject)
      .finally(() => waiters.delete(stop));
  });
}

/** True if `seconds` pass before `work` ends or `signal` aborts. With no `work`, it is a sleep. @internal */
export async function outlasts(
  seconds: number,
  signal: AbortSignal | undefined,
  work?: Promise<void>,
): Promise<boolean> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const ended = new Promise<boolean>((resolve, reject) => {
    timer = setTimeout(resolve, seconds * 1000, true);
    work?.then(() => resolve(false), reject);
  });
  try {
    return (await until(signal, ended)) ?? false;
  } finally {
    clearTimeout(timer);
  }
}
