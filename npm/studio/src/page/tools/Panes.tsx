// The list of tools, with its search and filters, beside the one that is open.
import { ListFilter, SearchX, Wrench } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import type { Listing } from "../../engine/listing";
import type { Card, Scope } from "../../engine/subject";
import { Button } from "../../ui/Button";
import { Text } from "../../ui/fields";
import { counted, number } from "../../ui/format";
import { Empty, Failure, Notice } from "../../ui/Notice";
import { ToolList } from "../../ui/ToolList";
import { useAsk } from "../engine";
import { bound, remembered } from "../memory";
import { currentTool, filters, filterTexts, go, isToolOpen, query } from "../state";
import { flip } from "./binding";
import { FilterFields } from "./FilterFields";
import { Naming } from "./Naming";
import { ToolPane } from "./ToolPane";

const showsFilters = remembered("shows-filters", false);

export function Panes({ scope }: { scope: Scope }) {
  const { data: listing, problem } = useAsk("list", [scope, filters.value, query.value]);
  const cards = listing?.groups.flatMap((group) => group.cards) ?? [];
  const current = cards.find(({ key }) => key === currentTool.value) ?? cards[0];
  const search = useSearchKey();
  const filterCount = Object.keys(filters.value).length;
  const onMove = ({ key }: Card) => bound(currentTool).onValue(key);
  function onOpen(card: Card) {
    onMove(card);
    isToolOpen.value = true;
  }
  return (
    <div class="panes" data-open={(isToolOpen.value && !!current) || undefined}>
      <section class="list-pane" aria-label="The list of tools">
        <div class="list-controls stack tight">
          <div class="row nowrap" ref={search}>
            <Text
              label="Search the tools"
              hideLabel
              type="search"
              placeholder="Search by name, path or purpose"
              {...bound(query)}
            />
            <Button
              icon={ListFilter}
              aria-expanded={showsFilters.value}
              onClick={() => bound(showsFilters).onValue(!showsFilters.value)}
            >
              Filters {filterCount > 0 && <span class="count">{filterCount}</span>}
            </Button>
          </div>
          {showsFilters.value && <FilterFields texts={filterTexts(scope)} tags={listing?.tags} />}
          {scope === "spec" && <Naming />}
          <Failure problem={problem} />
          {listing?.notes.map((note) => (
            <Notice key={note} tone="warning">
              {note}
            </Notice>
          ))}
        </div>
        {listing && !current && <Nothing listing={listing} scope={scope} />}
        {listing && current && (
          <ToolList
            groups={listing.groups}
            current={current.key}
            topic={`${cards.length} ${cards[0]?.key}`}
            onFlip={(card, binding) => flip(scope, card, binding)}
            {...{ onOpen, onMove }}
          />
        )}
        {listing && <Summary {...{ scope, listing }} found={cards.length} />}
      </section>
      {current && <ToolPane scope={scope} toolKey={current.key} total={listing?.total ?? 0} />}
    </div>
  );
}

function Nothing({ listing, scope }: { listing: Listing; scope: Scope }) {
  if (listing.total > 0)
    return <Empty icon={SearchX} title="No tool matches" text="Try other words, or fewer filters." />;
  if (scope === "spec")
    return <Empty icon={Wrench} title="No operations" text="This spec has nothing under its paths." />;
  return (
    <Empty
      icon={Wrench}
      title="This agent has no tools"
      text="An agent holds only the tools that you give it."
    >
      <Button onClick={() => go("agents")}>Give it some</Button>
    </Empty>
  );
}

function Summary({ scope, listing, found }: { scope: Scope; listing: Listing; found: number }) {
  const { data: tokens } = useAsk("tokens", [scope, filters.value]);
  const { selected, total } = listing;
  return (
    <p class="summary" aria-live="polite">
      <strong>
        {selected < total && `${number(selected)} of `}
        {counted(total, "tool")}
      </strong>
      {found < selected && <span>{number(found)} found</span>}
      <span class="grow" />
      {tokens != null && <span>≈ {counted(tokens, "token")} in each request</span>}
    </p>
  );
}

/** `/` goes to the search field, unless it is being typed. */
function useSearchKey() {
  const around = useRef<HTMLDivElement>(null);
  useEffect(() => {
    function pressed(event: KeyboardEvent) {
      if (event.key !== "/" || (event.target as Element).closest("input, textarea, select, .editor, dialog"))
        return;
      event.preventDefault();
      around.current?.querySelector("input")?.focus();
    }
    addEventListener("keydown", pressed);
    return () => removeEventListener("keydown", pressed);
  }, []);
  return around;
}
