// Forms and fields that talk to the engine.
import { FileUp, type LucideIcon, Trash2 } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Text, type TextProps } from "../ui/fields";
import { Failure, Message } from "../ui/Notice";
import { useAction } from "./engine";
import { remembered } from "./memory";

interface FormProps {
  submit: string;
  kind?: "primary" | "danger";
  onSubmit(): Promise<unknown>;
  onCancel?(): void;
  /** At the other end of the buttons' row. */
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Form({ submit, kind = "primary", onSubmit, onCancel, aside, children }: FormProps) {
  const { run, isBusy, problem } = useAction();
  function submitted(event: Event) {
    event.preventDefault();
    // A dialog's form may stand inside another.
    event.stopPropagation();
    if (!isBusy) run(onSubmit);
  }
  return (
    <form class="stack" onSubmit={submitted}>
      {children}
      <Failure problem={problem} />
      <div class="row">
        <Button type="submit" kind={kind} aria-busy={isBusy}>
          {submit}
        </Button>
        {onCancel && <Button onClick={onCancel}>Cancel</Button>}
        <span class="grow" />
        {aside}
      </div>
    </form>
  );
}

type DialogProps = Omit<FormProps, "onCancel"> & { title: string; onClose(): void };

export function FormDialog({ title, onClose, onSubmit, ...form }: DialogProps) {
  return (
    <Dialog title={title} onClose={onClose}>
      <Form {...form} onSubmit={() => onSubmit().then(onClose)} onCancel={onClose} />
    </Dialog>
  );
}

interface RemoveProps {
  what: string;
  effect: string;
  icon?: LucideIcon;
  onRemove(): Promise<unknown>;
}

export function Remove({ what, effect, icon = Trash2, onRemove }: RemoveProps) {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <Button icon={icon} label={`Remove ${what}`} onClick={() => setAsking(true)} />
      {isAsking && (
        <FormDialog
          title={`Remove ${what}?`}
          submit="Remove"
          kind="danger"
          onSubmit={onRemove}
          onClose={() => setAsking(false)}
        >
          <p>
            <Message text={effect} />
          </p>
        </FormDialog>
      )}
    </>
  );
}

export const typedIn = (id: string) => remembered<string | null>(`typed:${id}`, null);

/** Text that is saved when its field is left. Until then it is remembered under `id`. */
export function useSaved(id: string, saved: string, onSave: (value: string) => Promise<unknown>) {
  const typed = typedIn(id);
  const { run, problem } = useAction();
  const isUnsaved = typed.value !== null && typed.value !== saved;
  async function onBlur() {
    const value = typed.value;
    if (value === null) return;
    const isSaved = await run(async () => value === saved || onSave(value));
    if (isSaved && typed.value === value) typed.value = null;
  }
  function onValue(value: string) {
    typed.value = value;
  }
  const note = isUnsaved && <span class="muted small">Saved when you leave the field</span>;
  return { field: { value: typed.value ?? saved, onValue, onBlur }, problem, note };
}

type SavedProps = Omit<TextProps, "onValue"> & { id: string; onSave(value: string): Promise<unknown> };

export function SavedText({ id, value, onSave, aside, ...rest }: SavedProps) {
  const { field, problem, note } = useSaved(id, value, onSave);
  const onKeyDown = ({ key }: KeyboardEvent) => key === "Enter" && !rest.rows && field.onBlur();
  return (
    <div class="stack tight">
      <Text {...rest} {...field} onKeyDown={onKeyDown} aside={note || aside} />
      <Failure problem={problem} />
    </div>
  );
}

export function FileButton({ onFile }: { onFile(file: File): void }) {
  const input = useRef<HTMLInputElement>(null);
  function chosen({ currentTarget }: { currentTarget: HTMLInputElement }) {
    const [file] = currentTarget.files ?? [];
    if (file) onFile(file);
    currentTarget.value = "";
  }
  return (
    <>
      <Button icon={FileUp} onClick={() => input.current?.click()}>
        Choose a file
      </Button>
      <input ref={input} type="file" hidden onChange={chosen} />
    </>
  );
}

export function DropZone({ onFile, children }: { onFile(file: File): void; children: ComponentChildren }) {
  const [isOver, setOver] = useState(false);
  const handle = (over: boolean) => (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setOver(over);
    const [file] = event.dataTransfer.files;
    if (file && event.type === "drop") onFile(file);
  };
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: a file button stands inside it
    <div
      class="drop-zone"
      data-over={isOver || undefined}
      onDragOver={handle(true)}
      onDragLeave={handle(false)}
      onDrop={handle(false)}
    >
      {children}
    </div>
  );
}
