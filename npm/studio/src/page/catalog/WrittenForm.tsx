import type { Signal } from "@preact/signals";
import { Code } from "../../ui/Code";
import { Editor } from "../../ui/Editor";
import { Select, Text } from "../../ui/fields";
import { Section } from "../../ui/layout";
import { Notice } from "../../ui/Notice";
import { useArguments } from "../console/arguments";
import { ContextField, context } from "../console/ContextField";
import { requestText } from "../console/Exchange";
import { ask, change, overview, useAsk } from "../engine";
import { Form } from "../forms";
import { member } from "../memory";
import { announce } from "../toast";
import { CredentialSelect } from "./CredentialDialog";
import { HeaderRows, headerChanges } from "./HeaderRows";
import { ParameterRows } from "./ParameterRows";
import { toolOf, type WrittenFields } from "./written-fields";

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "QUERY"];

export function WrittenForm({ form, onDone }: { form: Signal<WrittenFields>; onDone(): void }) {
  const { id, provider, headers } = form.value;
  const providers = overview.value.providers.map(({ name }) => name);

  async function save() {
    const tool = toolOf(form.value);
    if (id === null) await change("addTool", { ...tool, provider: provider || null });
    else {
      const { info } = await ask("detail", "catalog", id);
      await change("editTool", id, { ...tool, headers: headerChanges(info?.written?.headers, headers) });
    }
    announce(id === null ? "Added to the catalog. Give it to an agent to use it" : "Saved the tool");
    onDone();
  }

  return (
    <div class="with-preview">
      <Form submit={id === null ? "Add the tool" : "Save the tool"} onSubmit={save} onCancel={onDone}>
        <div class="stack loose">
          <Section title="What it is">
            <div class="columns">
              <Text
                label="Title"
                placeholder="Send an e-mail"
                hint="For people."
                {...member(form, "title")}
              />
              <Text
                label="Name"
                isCode
                placeholder="send_mail"
                hint="For the model. By default, from the title."
                {...member(form, "name")}
              />
            </div>
            <Text
              label="Description"
              rows={2}
              placeholder="What it does, and when the model should use it"
              {...member(form, "description")}
            />
            <div class="columns">
              <Text label="Tags" {...member(form, "tags")} />
              <Text label="Icon URL" type="url" placeholder="https://" {...member(form, "icon")} />
            </div>
          </Section>
          <Section
            title="Where it goes"
            text="The URL, the headers and the body read `{{key}}` from the arguments and the context."
          >
            <div class="columns narrow-first">
              <Select label="Method" choices={METHODS} {...member(form, "method")} />
              <Text
                label="URL"
                isCode
                required
                placeholder={provider ? "/messages/{{id}}" : "https://api.example.com/messages/{{id}}"}
                {...member(form, "url")}
              />
            </div>
            {id === null && providers.length > 0 && (
              <Select label="Provider" choices={[["", "None"], ...providers]} {...member(form, "provider")} />
            )}
            <CredentialSelect none={provider ? "The provider's" : "None"} {...member(form, "credential")} />
            <HeaderRows {...member(form, "headers")} />
          </Section>
          <Section title="Parameters" text="What the model gives.">
            <ParameterRows {...member(form, "parameters")} />
          </Section>
          <Section
            title="Body template"
            text="Optional, in Handlebars. Each value is escaped for where it lands."
          >
            <Editor
              label="Body template"
              language="template"
              placeholder={'{"from": "{{user}}", "text": "{{text}}"}'}
              {...member(form, "body")}
            />
          </Section>
        </div>
      </Form>
      <Preview fields={form.value} />
    </div>
  );
}

function Preview({ fields }: { fields: WrittenFields }) {
  const tool = toolOf(fields);
  const parameters = (tool.parameters ?? []).map(({ key = "", type, required = false }) => ({
    name: key,
    required,
    schema: { type: type ?? "string" },
  }));
  const { json, form } = useArguments("written", parameters);
  const trial = { tool, arguments: json, context: context.value ?? {} };
  const { data, problem } = useAsk("previewWritten", tool.url ? [trial, fields.provider] : null);
  return (
    <section class="panel preview" aria-label="Live preview">
      <div class="panel-title">
        <h2>Live preview</h2>
        <span class="muted small">Nothing is sent</span>
      </div>
      <div class="stack padded">
        {!tool.url && <Notice>Give the tool a URL to see its request.</Notice>}
        {tool.url && problem && <Notice tone="warning">{problem.message}</Notice>}
        {tool.url && !problem && data && <Code title="URL and body" text={requestText(data)} />}
        {form}
        <ContextField />
      </div>
    </section>
  );
}
