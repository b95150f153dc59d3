// One endpoint of a review, as each group shows it.
import { ChevronRight } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Endpoint as Entry, ToolChanges } from "toolspan";
import { inheritedPins, pinnedKeys } from "../../engine/agent-pins";
import { Button } from "../../ui/Button";
import { Endpoint } from "../../ui/Endpoint";
import { Select, Text } from "../../ui/fields";
import { commaList } from "../../ui/format";
import { Message, Notice } from "../../ui/Notice";
import { overview } from "../engine";
import { choiceAt, choose, type Group, inheritedBy, placeOf } from "./choices";
import { Rows } from "./Rows";
import { Verdict } from "./Verdict";

type Props = { endpoint: Entry };

interface LineProps extends Props {
  group: Group;
  only?: string;
  children?: ComponentChildren;
}

function Line({ group, endpoint, only, children }: LineProps) {
  const place = placeOf(group, endpoint);
  const { edits } = choiceAt(place);
  const inherited = edits ? "accept" : endpoint.blocked ? undefined : inheritedBy(group);
  return (
    <div class="row review-line">
      {children}
      <span class="tool-name">{edits?.name || endpoint.name}</span>
      <span class="grow">
        <Endpoint method={endpoint.method} path={endpoint.path} />
      </span>
      {endpoint.agents.length > 0 && <span class="muted small">Held by {endpoint.agents.join(", ")}</span>}
      <Verdict place={place} about={endpoint.name} inherited={inherited} only={only} />
    </div>
  );
}

function New({ endpoint }: Props) {
  const [isOpen, setOpen] = useState(false);
  const place = placeOf("new", endpoint);
  const { edits } = choiceAt(place);
  const edit = (changes: ToolChanges) =>
    choose(place, { edits: { ...edits, ...changes }, decision: "accept" });
  const [tags, setTags] = useState((edits?.tags ?? endpoint.tags).join(", "));
  function retag(text: string) {
    setTags(text);
    edit({ tags: commaList(text) });
  }
  return (
    <div class="item stack">
      <Line group="new" endpoint={endpoint}>
        <Button
          icon={ChevronRight}
          label={`Edit ${endpoint.name}`}
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        />
      </Line>
      {isOpen && (
        <>
          <div class="columns">
            <Text
              label="Name"
              isCode
              value={edits?.name ?? endpoint.name}
              onValue={(name) => edit({ name })}
            />
            <Text label="Tags" value={tags} onValue={retag} />
          </div>
          <Text
            label="Description"
            rows={2}
            value={edits?.description ?? endpoint.description}
            onValue={(description) => edit({ description })}
          />
        </>
      )}
    </div>
  );
}

function Changed({ endpoint }: Props) {
  const place = placeOf("changed", endpoint);
  const inherited = choiceAt(place).decision ?? (endpoint.blocked ? undefined : inheritedBy("changed"));
  return (
    <div class="item stack">
      <Line group="changed" endpoint={endpoint} />
      {endpoint.blocked && <Blocked place={place} endpoint={endpoint} />}
      <Rows owner={place} about={endpoint.name} rows={endpoint.rows} inherited={inherited} />
    </div>
  );
}

const [UNDECIDED, DROPPED] = ["", "(dropped)"];

function Blocked({ place, endpoint }: Props & { place: string }) {
  const keys = new Set(
    overview.value.agents.flatMap((agent) => {
      const binding = agent.tools.find(({ id }) => id === endpoint.id)?.binding;
      return binding ? [binding, inheritedPins(agent, binding)].flatMap(pinnedKeys) : [];
    }),
  );
  const added = endpoint.rows.flatMap((row) => (row.current === null && row.argument ? [row.argument] : []));
  const pins = new Map(Object.entries(choiceAt(place).pins ?? {}));
  function move(key: string, to: string) {
    if (to === UNDECIDED) pins.delete(key);
    else pins.set(key, to === DROPPED ? null : to);
    choose(place, { pins: Object.fromEntries(pins) });
  }
  const targets = [...new Set(added)].map((name) => [name, `Move it to ${name}`] as const);
  return (
    <Notice tone="warning">
      <div class="stack tight">
        <p>
          <Message text={endpoint.blocked ?? ""} />
        </p>
        <div class="row">
          {[...keys].map((key) => (
            <Select<string>
              key={key}
              label={`The pin on ${key}`}
              choices={[[UNDECIDED, "Keep it"], ...targets, [DROPPED, "Drop it"]]}
              value={pins.has(key) ? (pins.get(key) ?? DROPPED) : UNDECIDED}
              onValue={(to) => move(key, to)}
            />
          ))}
        </div>
      </div>
    </Notice>
  );
}

function Ignored({ endpoint }: Props) {
  const place = placeOf("ignored", endpoint);
  return (
    <div class="item stack">
      <Line group="ignored" endpoint={endpoint} only="Bring back" />
      {endpoint.blocked && <Blocked place={place} endpoint={endpoint} />}
      {endpoint.rows.length > 0 && (
        <Rows
          owner={place}
          about={endpoint.name}
          rows={endpoint.rows}
          inherited={choiceAt(place).decision ?? undefined}
          only="Bring back"
        />
      )}
    </div>
  );
}

function Missing({ endpoint }: Props) {
  return (
    <div class="item">
      <Line group="missing" endpoint={endpoint} only="Deprecate" />
    </div>
  );
}

export const ENDPOINTS = { new: New, changed: Changed, ignored: Ignored, missing: Missing };
