// Renders only the rows in view, so that ten thousand tools cost what twenty do.

import type { ComponentProps } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Listing } from "../engine/listing";
import type { Card } from "../engine/subject";
import { number } from "./format";
import { type Flip, ToolCard } from "./ToolCard";

const [HEADING, CARD, MARGIN] = [34, 76, 300];

/** A card that stays in view while the list scrolls is not rendered again. */
function SteadyCard(props: ComponentProps<typeof ToolCard>) {
  return useMemo(() => <ToolCard {...props} />, Object.values(props));
}

type Row = { top: number; height: number } & (
  | { card: Card }
  | { card?: undefined; title: string; count: number }
);

function rowsOf(groups: Listing["groups"]) {
  const rows: Row[] = [];
  let top = 0;
  for (const { title, cards } of groups) {
    rows.push({ top, height: HEADING, title, count: cards.length });
    top += HEADING;
    for (const card of cards) {
      rows.push({ top, height: CARD, card });
      top += CARD;
    }
  }
  return { rows, cardRows: rows.filter((row) => row.card), height: top };
}

interface Props {
  groups: Listing["groups"];
  current: string | undefined;
  /** Whenever this changes, the list scrolls to the current card. */
  topic?: string;
  onOpen(card: Card): void;
  onMove(card: Card): void;
  onFlip?: Flip;
}

export function ToolList({ groups, current, topic, onOpen, onMove, onFlip }: Props) {
  const { rows, cardRows, height } = useMemo(() => rowsOf(groups), [groups]);
  const at = useMemo(
    () =>
      Math.max(
        0,
        cardRows.findIndex((row) => row.card?.key === current),
      ),
    [cardRows, current],
  );
  const [scrolled, setScrolled] = useState(0);
  const scroller = useRef<HTMLDivElement>(null);
  const isMoving = useRef(false);

  useLayoutEffect(() => {
    const top = cardRows[at]?.top ?? 0;
    scroller.current?.scrollTo(0, top + CARD > scroller.current.clientHeight ? top - HEADING : 0);
  }, [topic]);
  useLayoutEffect(() => {
    if (isMoving.current) scroller.current?.querySelector<HTMLElement>("[aria-current=true]")?.focus();
    isMoving.current = false;
  }, [current]);

  function move(event: KeyboardEvent) {
    const last = cardRows.length - 1;
    const to = { ArrowUp: at - 1, ArrowDown: at + 1, PageUp: at - 8, PageDown: at + 8, Home: 0, End: last }[
      event.key
    ];
    const card = to === undefined ? undefined : cardRows[Math.min(Math.max(to, 0), last)]?.card;
    if (!card) return;
    event.preventDefault();
    isMoving.current = true;
    onMove(card);
  }

  // The current card is always there, so that it keeps the focus when it is scrolled away.
  const isInView = (row: Row) => row.top > scrolled - MARGIN && row.top < scrolled + innerHeight + MARGIN;
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keys come from the buttons inside
    <div
      class="tool-list"
      ref={scroller}
      onScroll={(event) => setScrolled(Math.round(event.currentTarget.scrollTop / MARGIN) * MARGIN)}
      onKeyDown={move}
    >
      <ul aria-label="Tools" style={{ height: `${height}px` }}>
        {rows
          .filter((row) => isInView(row) || row === cardRows[at])
          .map((row) => (
            <li
              key={row.card?.key ?? `#${row.top}`}
              style={{ top: `${row.top}px`, height: `${row.height}px` }}
            >
              {row.card ? (
                <SteadyCard
                  card={row.card}
                  isCurrent={row.card.key === current}
                  isStop={row === cardRows[at]}
                  {...{ onOpen, onFlip }}
                />
              ) : (
                <h2 class="tool-group">
                  <span>{row.title}</span> <span class="count">{number(row.count)}</span>
                </h2>
              )}
            </li>
          ))}
      </ul>
    </div>
  );
}
