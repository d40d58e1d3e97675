import { usePhone } from "../phone/size";
import { setOpen, useRemembered } from "../state/remembered";

/** A switch of the review's layout, which outlives the window. */
export function usePreference(name: "split" | "details" | "files" | "files-beside", fallback: boolean) {
  // A phone has room for one column, so it starts with the unified diff alone.
  const isPhone = usePhone();
  const key = `${isPhone ? "phone" : "review"}:${name}`;
  const on = useRemembered((now) => now.open[key] ?? (fallback && !isPhone));
  return [on, (next: boolean) => setOpen(key, next)] as const;
}
