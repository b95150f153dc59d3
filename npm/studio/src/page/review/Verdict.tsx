import { Check, X } from "lucide-preact";
import type { Decision } from "toolspan";
import { choiceAt, choose } from "./choices";

interface Props {
  place: string;
  /** What it is about, for a screen reader. */
  about: string;
  /** What holds while there is no decision here. */
  inherited?: Decision;
  /** Where there is nothing to reject: what accepting does. */
  only?: string;
  /** Only the icons. */
  isCompact?: boolean;
  showsAbout?: boolean;
}

/** Two toggles. With neither pressed, the decision is left to the next level up. */
export function Verdict({ place, about, inherited, only, isCompact, showsAbout }: Props) {
  const { decision } = choiceAt(place);
  const options = only
    ? ([["accept", only, Check]] as const)
    : ([
        ["accept", "Accept", Check],
        ["reject", "Reject", X],
      ] as const);
  return (
    <span class="verdict">
      {options.map(([value, text, Icon]) => (
        <button
          key={value}
          type="button"
          class="button"
          data-decision={value}
          data-inherited={(!decision && inherited === value) || undefined}
          aria-pressed={decision === value}
          aria-label={`${text} ${about}`}
          title={text}
          onClick={() => choose(place, { decision: decision === value ? null : value })}
        >
          <Icon size={14} aria-hidden />
          {!isCompact && text} {showsAbout && about}
        </button>
      ))}
    </span>
  );
}
