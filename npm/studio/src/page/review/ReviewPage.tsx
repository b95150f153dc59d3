import { CircleCheck, GitCompareArrows } from "lucide-preact";
import type { Decision } from "toolspan";
import type { Offer } from "../../engine/api";
import { Button } from "../../ui/Button";
import { number } from "../../ui/format";
import { Batched, Page } from "../../ui/layout";
import { Empty, Failure, Notice } from "../../ui/Notice";
import { overview, tell, useAction, useAsk } from "../engine";
import { OpenButton } from "../open/OpenButton";
import { announce } from "../toast";
import { CompareForm } from "./CompareForm";
import {
  API,
  choices,
  choose,
  decided,
  type Group,
  hasChoices,
  inheritedBy,
  placeOf,
  WHOLE,
} from "./choices";
import { ENDPOINTS } from "./Endpoints";
import { Rows } from "./Rows";
import { Verdict } from "./Verdict";

const GROUPS: Record<Group, { title: string; text: string; bulk: Partial<Record<Decision, string>> }> = {
  new: {
    title: "New",
    text: "An accepted tool joins no agent. A rejected one is ignored from now on.",
    bulk: { accept: "Accept these", reject: "Reject these" },
  },
  changed: {
    title: "Changed",
    text: "A rejected field keeps its value until the spec changes it again.",
    bulk: { accept: "Accept these", reject: "Reject these" },
  },
  ignored: { title: "Ignored", text: "Rejected or removed before.", bulk: { accept: "Bring these back" } },
  missing: {
    title: "Missing",
    text: "Gone from the spec. They stay callable, and “Accept all” leaves them alone.",
    bulk: { accept: "Deprecate these" },
  },
};

export function ReviewPage() {
  const { providers, reviewOf } = overview.value;
  if (reviewOf !== null) return <Review provider={reviewOf} />;
  return (
    <Page
      title="Re-import"
      text="Compare a new version of a spec with your catalog. Your edits and pins stay, and nothing is deleted."
    >
      {providers.length > 0 ? (
        <CompareForm />
      ) : (
        <Empty
          icon={GitCompareArrows}
          title="Nothing to compare with"
          text="Save a spec's tools to the catalog first."
        >
          <OpenButton />
        </Empty>
      )}
    </Page>
  );
}

function Review({ provider }: { provider: string }) {
  const { data: offer } = useAsk("offer", []);
  const { run, problem, isBusy } = useAction();
  if (!offer) return <Page title={`Review of ${provider}`} />;

  async function apply(decisions: Offer) {
    await tell("apply", decisions);
    choices.value = {};
    announce(`Applied the review of \`${provider}\``);
  }

  const isEmpty = offer.api.length + offer.new.length + offer.changed.length + offer.missing.length === 0;
  return (
    <>
      <Page
        title={`Review of ${provider}`}
        text="Decide by field, by endpoint or in bulk. What you leave open is offered again next time."
      >
        {offer.notes.map((note) => (
          <Notice key={note} tone="warning">
            {note}
          </Notice>
        ))}
        {offer.gains > 0 && (
          <Notice>{`Tools that gain the schema of their answer when you apply this: ${number(offer.gains)}`}</Notice>
        )}
        {isEmpty && offer.gains === 0 && (
          <Empty icon={CircleCheck} title="Up to date" text="The spec has nothing that you have not seen." />
        )}
        {offer.api.length > 0 && (
          <section class="panel" aria-label="The whole API">
            <div class="panel-title">
              <h2>The whole API</h2>
            </div>
            <div class="item">
              <Rows owner={API} about="the API" rows={offer.api} inherited={inheritedBy(API)} />
            </div>
          </section>
        )}
        {(Object.keys(GROUPS) as Group[]).map(
          (group) => offer[group].length > 0 && <GroupPanel key={group} {...{ offer, group }} />,
        )}
      </Page>
      <div class="apply-bar stack tight">
        <Failure problem={problem} />
        <div class="row">
          {!isEmpty && <Verdict place={WHOLE} about="all" showsAbout />}
          <span class="muted grow">
            {hasChoices() ? "Nothing changes before you apply." : "Nothing is decided yet."}
          </span>
          {problem?.kind === "stale_review" && (
            <Button onClick={() => run(() => tell("compareAgain"))}>Compare again</Button>
          )}
          <Button onClick={() => run(() => tell("discardReview"))}>Discard</Button>
          <Button
            kind="primary"
            aria-busy={isBusy}
            onClick={() => isBusy || run(() => apply(decided(offer)))}
          >
            Apply
          </Button>
        </div>
      </div>
    </>
  );
}

function GroupPanel({ offer, group }: { offer: Offer; group: Group }) {
  const { title, text, bulk } = GROUPS[group];
  const Item = ENDPOINTS[group];
  // Accepting a blocked tool by name would fail the whole review.
  const decide = (decision: Decision) => {
    const open = offer[group].filter(({ blocked }) => decision === "reject" || !blocked);
    choose(
      open.map((endpoint) => placeOf(group, endpoint)),
      { decision },
    );
  };
  return (
    <details class="panel group" data-group={group} open={group !== "ignored"}>
      <summary class="panel-title">
        <h2>{title}</h2>
        <span class="count">{number(offer[group].length)}</span>
      </summary>
      <div class="item row bulk">
        <span class="muted grow">{text}</span>
        {Object.entries(bulk).map(([decision, label]) => (
          <button
            key={decision}
            type="button"
            class="link"
            aria-label={`${label}: ${title}`}
            onClick={() => decide(decision as Decision)}
          >
            {label}
          </button>
        ))}
      </div>
      <Batched items={offer[group]}>{(endpoint) => <Item key={endpoint.id} endpoint={endpoint} />}</Batched>
    </details>
  );
}
