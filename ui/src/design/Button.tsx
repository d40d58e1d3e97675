import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

type Props = ComponentProps<"button"> & { kind?: "plain" | "primary" | "quiet"; icon?: LucideIcon; keys?: string };

export function Button({ kind = "plain", icon: Icon, keys, children, ...rest }: Props) {
  return (
    <button type="button" className={`button ${kind}`} {...rest}>
      {Icon && <Icon />}
      {children}
      {keys && <kbd aria-hidden>{keys}</kbd>}
    </button>
  );
}

export function IconButton({
  icon: Icon,
  label,
  ...rest
}: ComponentProps<"button"> & { icon: LucideIcon; label: string }) {
  return (
    <button type="button" className="button quiet icon" aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  );
}
