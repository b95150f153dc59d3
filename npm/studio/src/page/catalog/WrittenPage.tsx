import { PenLine, Plus } from "lucide-preact";
import type { ToolInfo } from "toolspan";
import { Button } from "../../ui/Button";
import { Endpoint } from "../../ui/Endpoint";
import { Page } from "../../ui/layout";
import { Empty, Failure } from "../../ui/Notice";
import { change, useAsk } from "../engine";
import { Remove } from "../forms";
import { remembered } from "../memory";
import { go, showTools } from "../state";
import { storableHeaders } from "./HeaderRows";
import { WrittenForm } from "./WrittenForm";
import { fieldsOf } from "./written-fields";

const isEditing = remembered("writes-tool", false);
const form = remembered("written", fieldsOf(), (fields) => ({
  ...fields,
  headers: storableHeaders(fields.headers),
}));

export function editWritten(info?: ToolInfo): void {
  form.value = fieldsOf(info);
  isEditing.value = true;
  go("written");
}

function done(): void {
  isEditing.value = false;
  form.value = fieldsOf();
}

export function WrittenPage() {
  const { data: tools, problem } = useAsk("writtenTools", isEditing.value ? null : []);
  if (isEditing.value) {
    return (
      <Page title={form.value.id ? "Edit a tool" : "Write a tool"}>
        <WrittenForm form={form} onDone={done} />
      </Page>
    );
  }
  const add = (
    <Button kind="primary" icon={Plus} onClick={() => editWritten()}>
      Write a tool
    </Button>
  );
  return (
    <Page
      title="Hand-written tools"
      text="For an endpoint with no spec. Validation, pins and approval apply as to any other tool."
      actions={add}
    >
      <Failure problem={problem} />
      {tools?.length === 0 && (
        <Empty
          icon={PenLine}
          title="None yet"
          text="A URL and a few parameters are enough: a webhook, say, or an internal service."
        />
      )}
      {!!tools?.length && (
        <div class="panel">
          {tools.map((tool) => (
            <div key={tool.id} class="item row">
              <div class="grow">
                <div class="row">
                  <span class="tool-name">{tool.name}</span>
                  <span class="muted">{tool.title}</span>
                </div>
                <Endpoint method={tool.method} path={tool.written?.url ?? tool.path} />
              </div>
              <Button aria-label={`Open ${tool.name}`} onClick={() => showTools("catalog", tool.id)}>
                Open
              </Button>
              <Button aria-label={`Edit ${tool.name}`} onClick={() => editWritten(tool)}>
                Edit
              </Button>
              <Remove
                what={tool.name}
                effect="It goes from the catalog and from every agent."
                onRemove={() => change("removeTool", tool.id)}
              />
            </div>
          ))}
        </div>
      )}
    </Page>
  );
}
