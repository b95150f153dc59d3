import { useEffect, useState } from "preact/hooks";
import type { Finding } from "toolspan";
import type { Problem } from "../../engine/protocol";
import { ask } from "../engine";

/** About typed text, or else the spec that is open. Checking a large one takes seconds, so it waits for a pause in the typing. */
export function useFindings(text: string | null, isOpen: boolean) {
  const [state, setState] = useState<{
    findings?: Finding[];
    problem?: Problem;
  }>({});
  useEffect(() => {
    if (text === null ? !isOpen : !text.trim()) return setState({});
    let isWanted = true;
    const check = () =>
      (text === null ? ask("checkSpec") : ask("checkText", text)).then(
        (findings) => isWanted && setState({ findings }),
        (problem) => isWanted && setState({ problem }),
      );
    const timer = setTimeout(check, text === null ? 0 : Math.min(300 + text.length / 2000, 3000));
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [text, isOpen]);
  return state;
}
