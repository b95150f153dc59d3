// A tool's name and description, and who gives each of its arguments.
import type { ToolChanges } from "toolspan";
import type { Detail } from "../../engine/listing";
import type { Scope } from "../../engine/subject";
import { Button } from "../../ui/Button";
import { commaList } from "../../ui/format";
import { Section } from "../../ui/layout";
import { Notice } from "../../ui/Notice";
import { editWritten } from "../catalog/WrittenPage";
import { change, tell } from "../engine";
import { Remove, SavedText } from "../forms";
import { attempt } from "../toast";
import { ArgumentSource, OtherPins } from "./ArgumentSource";
import { flip } from "./binding";

export function Shaping({ scope, detail }: { scope: Scope; detail: Detail }) {
  const { card, info, edited } = detail;
  const edit = (edits: ToolChanges) => tell("shape", scope, card.key, { edits });
  const field = (name: "name" | "description" | "title" | "icon") => ({
    id: `${scope}:${card.key}:${name}`,
    onSave: (value: string) => edit({ [name]: value.trim() || null }),
  });
  const reset = (name: "name" | "description") =>
    edited[name] != null && (
      <button type="button" class="link" onClick={() => attempt(edit({ [name]: null }))}>
        Use the spec's {name}
      </button>
    );
  return (
    <div class="stack loose">
      <div class="stack">
        {card.status === "missing" && (
          <Notice tone="warning">Its spec no longer has this endpoint. It can still be called.</Notice>
        )}
        <SavedText label="Name" isCode value={card.name} aside={reset("name")} {...field("name")} />
        <SavedText
          label="Description"
          rows={3}
          value={edited.description ?? detail.description}
          aside={reset("description")}
          {...field("description")}
        />
      </div>
      <Section
        title="Arguments"
        text={
          scope === "catalog"
            ? "An agent can preset these, or take them from the context."
            : "The model neither sees nor can override one that is preset or taken from the context."
        }
        actions={
          scope === "catalog" && <Button onClick={() => flip(scope, card, {})}>Give to an agent</Button>
        }
      >
        <div class="panel">
          {detail.arguments.length === 0 && <p class="item muted">This tool takes no arguments.</p>}
          {detail.arguments.map((argument) => (
            <ArgumentSource key={argument.name} {...{ scope, detail, argument }} />
          ))}
          <OtherPins {...{ scope, detail }} />
        </div>
      </Section>
      {info && (
        <Section
          title="For people"
          text="The model is shown none of these."
          actions={
            <>
              {info.written && <Button onClick={() => editWritten(info)}>Edit the request</Button>}
              <Remove
                what={card.name}
                effect="It goes from the catalog and from every agent, and the next import ignores it."
                onRemove={() => change("removeTool", info.id)}
              />
            </>
          }
        >
          <div class="columns">
            <SavedText label="Title" value={info.title ?? ""} {...field("title")} />
            <SavedText
              label="Tags"
              id={`${card.key}:tags`}
              value={info.tags.join(", ")}
              onSave={(tags) => edit({ tags: commaList(tags) })}
            />
            <SavedText
              label="Icon URL"
              type="url"
              placeholder="https://"
              value={info.icon ?? ""}
              {...field("icon")}
            />
          </div>
        </Section>
      )}
    </div>
  );
}
