import { setOpen, useRemembered } from "../state/remembered";

/** A switch of the review's layout, which outlives the window. */
export function usePreference(name: "split" | "details" | "files" | "files-beside", fallback: boolean) {
  const on = useRemembered((now) => now.open[`review:${name}`] ?? fallback);
  return [on, (next: boolean) => setOpen(`review:${name}`, next)] as const;
}
