import { CircleAlert, Info, type LucideIcon, TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";

const ICONS = { error: CircleAlert, warning: TriangleAlert, advice: Info };

/** The library's messages put names in backticks. */
export function Message({ text }: { text: string }) {
  return <>{text.split(/`([^`]*)`/).map((part, at) => (at % 2 ? <code>{part}</code> : part))}</>;
}

export function Notice({
  tone = "advice",
  children,
}: {
  tone?: keyof typeof ICONS;
  children: ComponentChildren;
}) {
  const Icon = ICONS[tone];
  return (
    <div class="notice" data-tone={tone}>
      <Icon size={15} role="img" aria-label={tone} />
      <div>{typeof children === "string" ? <Message text={children} /> : children}</div>
    </div>
  );
}

export function Failure({ problem }: { problem: { message: string } | null | undefined }) {
  if (!problem) return null;
  return (
    <div role="alert">
      <Notice tone="error">{problem.message}</Notice>
    </div>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  text: string;
  children?: ComponentChildren;
}

export function Empty({ icon: Icon, title, text, children }: EmptyProps) {
  return (
    <div class="empty">
      <Icon size={20} aria-hidden />
      <strong>{title}</strong>
      <p>{text}</p>
      {children && <div class="row">{children}</div>}
    </div>
  );
}
