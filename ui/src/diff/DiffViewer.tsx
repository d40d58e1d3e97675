import "./diff.css";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useCallback, useEffect, useRef, useState } from "react";
import type { Changes, FileChange } from "../api/generated";
import { BINDINGS } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { DiffRow } from "./DiffRow";
import { FileList } from "./FileList";
import { useRows } from "./useRows";

export type Props = { task: string; changes: Changes };

export default function DiffViewer({ task, changes }: Props) {
  const { rows, load, retry } = useRows(task, changes);
  const scroller = useRef<HTMLElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    estimateSize: (index) => (rows[index]?.kind === "line" ? 20 : 36),
    overscan: 20,
  });
  const shown = list.getVirtualItems();

  useEffect(() => {
    for (const { index } of shown) {
      const row = rows[index];
      if (row && (row.kind === "line" || (row.kind === "unread" && !row.large))) void load(row.file);
    }
  }, [shown, rows, load]);

  // The last files cannot reach the top, so a chosen file stays current until the human scrolls.
  const [chosen, setChosen] = useState<string>();
  const current = chosen ?? rows[list.range?.startIndex ?? 0]?.file.path;
  const headerOf = (path?: string) => rows.findIndex((row) => row.kind === "file" && row.file.path === path);
  const chosenAt = chosen ? headerOf(chosen) : -1;
  // biome-ignore lint/correctness/useExhaustiveDependencies: files that load meanwhile move the target
  useEffect(() => {
    if (chosenAt >= 0) list.scrollToIndex(chosenAt, { align: "start" });
  }, [chosenAt, rows.length]);

  const go = (file?: FileChange) => file && setChosen(file.path);
  const step = (by: number) => () => go(changes.files[changes.files.findIndex(({ path }) => path === current) + by]);
  useCommands([
    { ...BINDINGS.nextFile, run: step(1) },
    { ...BINDINGS.previousFile, run: step(-1) },
  ]);

  const release = () => setChosen(undefined);
  return (
    <div className="diff">
      <div className="diff-layout">
        {changes.files.length > 1 && <FileList files={changes.files} current={current} onChoose={go} />}
        <section
          ref={scroller}
          className="scroll diff-lines"
          aria-label="Diff"
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
          tabIndex={0}
          onWheel={release}
          onPointerDown={release}
          onKeyDown={release}
        >
          <div style={{ height: list.getTotalSize(), paddingTop: shown[0]?.start }}>
            {shown.map(({ key, index }) => (
              <div key={key} data-index={index} ref={list.measureElement}>
                {rows[index] && <DiffRow row={rows[index]} onLoad={retry} />}
              </div>
            ))}
          </div>
        </section>
      </div>
    </div>
  );
}
