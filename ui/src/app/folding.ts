// Whether the sidebar is folded to a rail. Until the human chooses, it folds in Review when the window is narrow.

import { useMedia } from "../design/useMedia";
import { useRemembered } from "../state/remembered";

const NARROW = "(width < 1440px)";

export function useSidebarFolded() {
  const where = useRemembered((now) => (now.view === "review" ? "review" : "elsewhere"));
  const chosen = useRemembered((now) => now.folded[where]);
  const isNarrow = useMedia(NARROW);
  const folded = chosen ?? (where === "review" && isNarrow);
  const setFolded = (next: boolean) => useRemembered.setState((now) => ({ folded: { ...now.folded, [where]: next } }));
  return [folded, setFolded] as const;
}
