// Node's `fetch` keeps a copy of all that it sends, in case it must follow a redirect. So a stream goes around it,
// straight to the dispatcher.
import type { Dispatcher } from "undici";

/** The same request, for undici's `fetch`. */
export function withBodyInDispatcher(
  { body, headers, ...init }: RequestInit,
  dispatcher: Dispatcher,
): RequestInit {
  const { "content-length": length, ...others } = headers as Record<string, string>;
  const dispatch: Dispatcher["dispatch"] = (options, handler) => {
    const sent = { ...options.headers, "content-length": length };
    return dispatcher.dispatch({ ...options, headers: sent, body } as Dispatcher.DispatchOptions, handler);
  };
  return { ...init, headers: others, dispatcher: { dispatch } } as RequestInit;
}
