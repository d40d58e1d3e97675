import { type ISearchOptions, SearchAddon } from "@xterm/addon-search";
import type { Terminal } from "@xterm/xterm";
import { ChevronDown, ChevronUp, X } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { IconButton } from "../design/Button";
import { Input } from "../design/fields";

const OPTIONS: ISearchOptions = {
  decorations: {
    matchBackground: "#4a4020",
    matchOverviewRuler: "#e6c074",
    activeMatchBorder: "#e6c074",
    activeMatchBackground: "#7a5c12",
    activeMatchColorOverviewRuler: "#e6c074",
  },
};

/** Searches the screen and its scrollback, from the newest line up. `asked` rises each time the human asks. */
export function Find({ term, asked, onClose }: { term: Terminal; asked: number; onClose(): void }) {
  const search = useRef<SearchAddon>(null);
  const field = useRef<HTMLInputElement>(null);
  const [text, setText] = useState("");
  const [found, setFound] = useState({ resultIndex: -1, resultCount: 0 });

  useEffect(() => {
    const addon = new SearchAddon();
    term.loadAddon(addon);
    addon.onDidChangeResults(setFound);
    search.current = addon;
    return () => addon.dispose();
  }, [term]);

  useEffect(() => {
    if (asked === 0) return;
    field.current?.focus();
    field.current?.select();
  }, [asked]);

  const older = () => search.current?.findPrevious(text, OPTIONS);
  const newer = () => search.current?.findNext(text, OPTIONS);
  function edit(next: string) {
    setText(next);
    search.current?.findPrevious(next, { ...OPTIONS, incremental: true });
  }
  function close() {
    term.clearSelection();
    onClose();
    term.focus();
  }
  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    (event.key === "Escape" ? close : event.shiftKey ? newer : older)();
  }

  const { resultIndex, resultCount } = found;
  const place = resultIndex < 0 ? `${resultCount} found` : `${resultIndex + 1} of ${resultCount}`;
  return (
    <search className="find row">
      <Input ref={field} aria-label="Find" placeholder="Find" value={text} onText={edit} onKeyDown={onKeyDown} />
      <output className="figure muted small">{text && (resultCount === 0 ? "No match" : place)}</output>
      <IconButton icon={ChevronUp} label="Older match (Enter)" onClick={older} />
      <IconButton icon={ChevronDown} label="Newer match (Shift Enter)" onClick={newer} />
      <IconButton icon={X} label="Close the search (Esc)" onClick={close} />
    </search>
  );
}
