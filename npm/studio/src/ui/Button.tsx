import type { LucideIcon } from "lucide-preact";
import type { ComponentProps } from "preact";

type Props = ComponentProps<"button"> & {
  kind?: "primary" | "quiet" | "danger";
  icon?: LucideIcon;
  /** For a button that shows only its icon. */
  label?: string;
};

export function Button({ kind, icon: Icon, label, children, ...rest }: Props) {
  return (
    <button
      type="button"
      class="button"
      data-kind={kind ?? (label && "quiet")}
      aria-label={label}
      title={label}
      {...rest}
    >
      {Icon && <Icon size={15} aria-hidden />}
      {children}
    </button>
  );
}
