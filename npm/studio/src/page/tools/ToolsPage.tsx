// The tools of a spec, the catalog or an agent, beside the one that is open.
import { ListFilter, Play, Save, SearchX, Wrench } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Listing } from "../../engine/listing";
import type { Card, Scope } from "../../engine/subject";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { Select, Text } from "../../ui/fields";
import { counted, number } from "../../ui/format";
import { Page } from "../../ui/layout";
import { Empty, Failure, Notice } from "../../ui/Notice";
import { ToolList } from "../../ui/ToolList";
import { Turn } from "../console/Turn";
import { useAsk } from "../engine";
import { bound, remembered } from "../memory";
import {
  chosenScope,
  currentTool,
  filters,
  filterTexts,
  go,
  isToolOpen,
  query,
  scope,
  scopes,
} from "../state";
import { AgentQuestion, flip } from "./binding";
import { FilterFields } from "./FilterFields";
import { Naming } from "./Naming";
import { isSaving, SaveDialog } from "./SaveDialog";
import { ToolPane } from "./ToolPane";

const showsFilters = remembered("shows-filters", false);

export function NoTools() {
  return (
    <Empty
      icon={Wrench}
      title="No tools yet"
      text="Open a spec to get a tool for each of its operations, or write one by hand."
    >
      <Button kind="primary" onClick={() => go("open")}>
        Open a spec
      </Button>
      <Button onClick={() => go("written")}>Write a tool</Button>
    </Empty>
  );
}

export function ScopeSelect({ value }: { value: Scope }) {
  return (
    <Select label="Whose tools" hideLabel choices={scopes.value} {...bound(chosenScope)} value={value} />
  );
}

export function ToolsPage() {
  const [isPlaying, setPlaying] = useState(false);
  const now = scope.value;
  if (!now) {
    return (
      <Page title="Tools">
        <NoTools />
      </Page>
    );
  }
  return (
    <div class="workbench">
      <header class="toolbar">
        <h1>Tools</h1>
        <ScopeSelect value={now} />
        {now === "spec" && <span class="tag">Not in the catalog yet</span>}
        <span class="grow" />
        <Button icon={Play} onClick={() => setPlaying(true)}>
          Play a turn
        </Button>
        {now === "spec" && (
          <Button kind="primary" icon={Save} onClick={() => bound(isSaving).onValue(true)}>
            Save to catalog
          </Button>
        )}
      </header>
      <Panes key={now} scope={now} />
      {isPlaying && (
        <Dialog title="Play a model's turn" onClose={() => setPlaying(false)}>
          <Turn scope={now} />
        </Dialog>
      )}
      {isSaving.value && <SaveDialog />}
      <AgentQuestion />
    </div>
  );
}

function Panes({ scope }: { scope: Scope }) {
  const { data: listing, problem, isFresh } = useAsk("list", [scope, filters.value, query.value]);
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
            topic={JSON.stringify([query.value, filters.value])}
            onFlip={(card, binding) => flip(scope, card, binding)}
            {...{ onOpen, onMove }}
          />
        )}
        {listing && <Summary {...{ scope, listing }} found={cards.length} isReady={isFresh && !problem} />}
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

function Summary({
  scope,
  listing,
  found,
  isReady,
}: {
  scope: Scope;
  listing: Listing;
  found: number;
  isReady: boolean;
}) {
  // The cost needs every schema, so it is asked for once the list is on the page.
  const { data: tokens } = useAsk("tokens", isReady ? [scope, filters.value] : null);
  const { selected, total } = listing;
  return (
    <p class="summary" aria-live="polite">
      <strong>
        {selected < total && `${number(selected)} of `}
        {counted(total, "tool")}
      </strong>
      {found < selected && <span>{number(found)} found</span>}
      <span class="grow" />
      {tokens !== undefined && <span>≈ {counted(tokens, "token")} in each request</span>}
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
