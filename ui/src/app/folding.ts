// Whether the sidebar is folded to a rail. Until the human chooses, it folds in Review when the window is narrow.

import { useMedia } from "../design/useMedia";
import { useRemembered, type View } from "../state/remembered";

const NARROW = "(width < 1440px)";

const placeOf = (view: View) => (view === "review" ? "review" : "elsewhere");

function setFolded(folded: boolean) {
  useRemembered.setState((now) => ({ folded: { ...now.folded, [placeOf(now.view)]: folded } }));
}

export const unfoldSidebar = () => setFolded(false);

export function useSidebarFolded() {
  const where = useRemembered((now) => placeOf(now.view));
  const chosen = useRemembered((now) => now.folded[where]);
  const isNarrow = useMedia(NARROW);
  return [chosen ?? (where === "review" && isNarrow), setFolded] as const;
}
