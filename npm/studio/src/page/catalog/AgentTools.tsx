// The tools that an agent holds, beside those that it could be given.
import { useSignal } from "@preact/signals";
import { Plus, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { AgentInfo } from "toolspan";
import type { Listing } from "../../engine/listing";
import type { Card } from "../../engine/subject";
import { Button } from "../../ui/Button";
import { Endpoint } from "../../ui/Endpoint";
import { Text } from "../../ui/fields";
import { number } from "../../ui/format";
import { Batched, Section } from "../../ui/layout";
import { change, useAsk } from "../engine";
import { Remove } from "../forms";
import { bound } from "../memory";
import { attempt } from "../state";

const cardsOf = (listing?: Listing) => listing?.groups.flatMap((group) => group.cards) ?? [];

export function AgentTools({ agent: { name, tools } }: { agent: AgentInfo }) {
  const query = useSignal("");
  const held = cardsOf(useAsk("list", [`agent:${name}`, {}, ""]).data);
  const ids = new Set(tools.map(({ id }) => id));
  const others = cardsOf(useAsk("list", ["catalog", {}, query.value]).data).filter(
    ({ key }) => !ids.has(key),
  );

  function taking({ key, name: tool, fixed }: Card) {
    const take = () => change("unbind", name, key);
    if (fixed > 0)
      return (
        <Remove what={tool} effect={`\`${name}\` loses this tool, and its pins for it.`} onRemove={take} />
      );
    return <Button icon={X} label={`Remove ${tool}`} onClick={() => attempt(take())} />;
  }
  const giving = (card: Card) => (
    <Button icon={Plus} label={`Give ${card.name}`} onClick={() => attempt(change("bind", name, card.key))} />
  );

  return (
    <Section title="Tools" text="No import adds to these by itself.">
      <div class="columns">
        <Shelf cards={held} control={taking} none="None yet. Give it some from the catalog.">
          <h3>It holds</h3>
          <span class="count">{number(tools.length)}</span>
        </Shelf>
        <Shelf
          cards={others}
          control={giving}
          none={query.value ? "No other tool matches." : "The catalog has no other tools."}
        >
          <h3>It lacks</h3>
          <Text
            label="Search the catalog"
            hideLabel
            type="search"
            placeholder="Search the catalog"
            {...bound(query)}
          />
        </Shelf>
      </div>
    </Section>
  );
}

interface ShelfProps {
  cards: Card[];
  none: string;
  control(card: Card): ComponentChildren;
  children: ComponentChildren;
}

function Shelf({ cards, none, control, children }: ShelfProps) {
  return (
    <div class="panel">
      <div class="panel-title">{children}</div>
      <div class="shelf">
        {cards.length === 0 && <p class="item muted">{none}</p>}
        <Batched items={cards}>
          {(card) => (
            <div key={card.key} class="item row nowrap">
              <div class="grow">
                <div class="tool-name">{card.name}</div>
                <Endpoint method={card.method} path={card.path} />
              </div>
              {control(card)}
            </div>
          )}
        </Batched>
      </div>
    </div>
  );
}
