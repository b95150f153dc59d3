import type { ComponentChildren, ComponentProps } from "preact";
import { useId } from "preact/hooks";
import { Message } from "./Notice";

interface Labelled {
  label: string;
  /** Where the label would only repeat what stands around the field. */
  hideLabel?: boolean;
  hint?: string;
  /** Beside the label. */
  aside?: ComponentChildren;
}

type Wiring = { id: string; "aria-describedby": string | undefined };

function Field({
  label,
  hideLabel,
  hint,
  aside,
  children,
}: Labelled & { children(wiring: Wiring): ComponentChildren }) {
  const id = useId();
  return (
    <div class="field">
      <div class={hideLabel ? "unseen" : "field-label"}>
        <label for={id}>{label}</label>
        {aside}
      </div>
      {children({ id, "aria-describedby": hint && `${id}-hint` })}
      {hint && (
        <small id={`${id}-hint`}>
          <Message text={hint} />
        </small>
      )}
    </div>
  );
}

export interface TextProps extends Labelled {
  value: string;
  onValue(value: string): void;
  onBlur?(): void;
  onKeyDown?(event: KeyboardEvent): void;
  placeholder?: string;
  required?: boolean;
  type?: "search" | "password" | "url";
  /** Makes it a text area. */
  rows?: number;
  isCode?: boolean;
  suggestions?: readonly string[];
}

export function Text({
  label,
  hideLabel,
  hint,
  aside,
  onValue,
  isCode,
  suggestions,
  rows,
  type,
  ...rest
}: TextProps) {
  const common = {
    ...rest,
    class: isCode ? "input mono" : "input",
    spellcheck: !!rows && !isCode,
    autocomplete: "off",
    onInput: (event: Event) => onValue((event.target as HTMLInputElement).value),
  };
  return (
    <Field {...{ label, hideLabel, hint, aside }}>
      {(wiring) => (
        <>
          {rows ? (
            <textarea {...common} {...wiring} rows={rows} />
          ) : (
            <input
              {...({
                ...common,
                ...wiring,
                type,
                list: suggestions && `${wiring.id}-list`,
              } as ComponentProps<"input">)}
            />
          )}
          {suggestions && (
            <datalist id={`${wiring.id}-list`}>
              {suggestions.map((value) => (
                <option key={value} value={value} />
              ))}
            </datalist>
          )}
        </>
      )}
    </Field>
  );
}

/** Values, or each value with its label. */
export type Choices<T extends string> = readonly (T | readonly [T, string])[];

interface ChoiceProps<T extends string> {
  label: string;
  value: T;
  choices: Choices<NoInfer<T>>;
  onValue(value: NoInfer<T>): void;
}

export const pairs = <T extends string>(choices: Choices<T>) =>
  choices.map((choice): readonly [T, string] => (typeof choice === "string" ? [choice, choice] : choice));

export function Select<T extends string>({
  value,
  choices,
  onValue,
  ...labelled
}: Labelled & ChoiceProps<T>) {
  return (
    <Field {...labelled}>
      {(wiring) => (
        <select
          {...wiring}
          class="input"
          value={value}
          onChange={(event) => onValue(event.currentTarget.value as T)}
        >
          {pairs(choices).map(([choice, text]) => (
            <option key={choice} value={choice}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function Segments<T extends string>({ label, value, choices, onValue }: ChoiceProps<T>) {
  const name = useId();
  return (
    <div class="segments" role="radiogroup" aria-label={label}>
      {pairs(choices).map(([choice, text]) => (
        <label key={choice}>
          <input type="radio" name={name} checked={choice === value} onChange={() => onValue(choice)} />
          <span>{text}</span>
        </label>
      ))}
    </div>
  );
}

interface CheckProps {
  label: string;
  value: boolean;
  onValue(value: boolean): void;
}

export function Checkbox({ label, value, onValue }: CheckProps) {
  return (
    <label class="checkbox">
      <input type="checkbox" checked={value} onChange={(event) => onValue(event.currentTarget.checked)} />
      {label}
    </label>
  );
}
