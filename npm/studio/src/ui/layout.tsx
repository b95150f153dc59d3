import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button } from "./Button";
import { number } from "./format";
import { Message } from "./Notice";

interface Props {
  title: string;
  text?: string;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function Page({ title, text, actions, children }: Props) {
  return (
    <div class="page">
      <header class="heading">
        <div>
          <h1>{title}</h1>
          {text && <p>{text}</p>}
        </div>
        <div class="row">{actions}</div>
      </header>
      {children}
    </div>
  );
}

export function Section({ title, text, actions, children }: Props) {
  return (
    <section class="stack">
      <div class="heading">
        <div>
          <h2>{title}</h2>
          {text && (
            <p>
              <Message text={text} />
            </p>
          )}
        </div>
        <div class="row">{actions}</div>
      </div>
      {children}
    </section>
  );
}

const BATCH = 50;

/** Renders a long list in batches. */
export function Batched<T>({
  items,
  children,
}: {
  items: readonly T[];
  children(item: T): ComponentChildren;
}) {
  const [shown, setShown] = useState(BATCH);
  return (
    <>
      {items.slice(0, shown).map(children)}
      {items.length > shown && (
        <div class="more">
          <Button onClick={() => setShown(shown * 2)}>Show more ({number(items.length - shown)} left)</Button>
        </div>
      )}
    </>
  );
}
