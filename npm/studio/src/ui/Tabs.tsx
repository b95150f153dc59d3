import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

interface Props<T extends string> {
  label: string;
  tabs: Record<T, ComponentChildren>;
  value: T;
  onValue(value: T): void;
  children: ComponentChildren;
}

export function Tabs<T extends string>({ label, tabs, value, onValue, children }: Props<T>) {
  const id = useId();
  const names = Object.keys(tabs) as T[];

  function move(event: KeyboardEvent) {
    const at = names.indexOf(value);
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % names.length, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    onValue(names.at(to) as T);
    [...(event.currentTarget as HTMLElement).querySelectorAll("button")].at(to)?.focus();
  }

  return (
    <>
      <div class="tabs" role="tablist" aria-label={label} onKeyDown={move}>
        {names.map((name) => (
          <button
            key={name}
            type="button"
            role="tab"
            id={`${id}-${name}`}
            aria-selected={name === value}
            aria-controls={id}
            tabIndex={name === value ? 0 : -1}
            onClick={() => onValue(name)}
          >
            {tabs[name]}
          </button>
        ))}
      </div>
      <div key={value} class="tab-panel" role="tabpanel" id={id} aria-labelledby={`${id}-${value}`}>
        {children}
      </div>
    </>
  );
}
