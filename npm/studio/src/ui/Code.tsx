import { Check, Copy } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Button } from "./Button";

/** A key, a string, a constant, or a comment. */
const TOKEN =
  /("(?:[^"\\\n]|\\.)*")(?=:)|("(?:[^"\\\n]|\\.)*")|(?<=[\s:[,])(-?\d[\d.]*|true|false|null|True|False|None)(?=[,\]}]|$)|((?:^| )(?:#|\/\/) .*)/gm;
const CLASSES = ["key", "string", "constant", "comment"];
const LONGEST_COLORED = 60_000;

function colored(text: string): ComponentChildren[] {
  return text.split(TOKEN).map((part, at) => {
    const kind = CLASSES[(at % (CLASSES.length + 1)) - 1];
    return kind && part ? <span class={`token-${kind}`}>{part}</span> : part;
  });
}

interface Props {
  title: string;
  text: string;
  isPlain?: boolean;
}

export function Code({ title, text, isPlain }: Props) {
  return (
    <figure class="code" aria-label={title}>
      <figcaption>
        {title}
        <CopyButton text={text} what={title} />
      </figcaption>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it */}
      <pre tabIndex={0}>{isPlain || text.length > LONGEST_COLORED ? text : colored(text)}</pre>
    </figure>
  );
}

function CopyButton({ text, what }: { text: string; what: string }) {
  const [isCopied, setCopied] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setCopied(false), 1500);
    return () => clearTimeout(timer);
  }, [isCopied]);
  // A page on plain http has no clipboard.
  if (!navigator.clipboard) return null;
  const copy = () => navigator.clipboard.writeText(text).then(() => setCopied(true));
  return (
    <Button icon={isCopied ? Check : Copy} label={isCopied ? "Copied" : `Copy: ${what}`} onClick={copy} />
  );
}
