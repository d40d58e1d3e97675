import { useCommands } from "../commands/registry";

// Another pane that has the focus scrolls by itself.
const isFree = () => !document.activeElement?.closest(".scroll:not(.diff-lines)");

/** PageUp and PageDown work without the diff having the focus. */
export function usePageKeys(turnPage: (by: number) => void) {
  const command = (label: string, key: string, by: number) => ({
    label,
    group: "Review",
    key,
    repeats: true,
    get when() {
      return isFree();
    },
    run: () => turnPage(by),
  });
  useCommands([command("Page down in the diff", "PageDown", 1), command("Page up in the diff", "PageUp", -1)]);
}
