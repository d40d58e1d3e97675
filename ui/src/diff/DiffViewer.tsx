import "./lines.css";
import { type KeyboardEvent, useEffect } from "react";
import type { Changes } from "../api/generated";
import { useCommands } from "../commands/registry";
import { CodeLine } from "./CodeLine";
import { DiffRow } from "./DiffRow";
import { FileHeader } from "./FileHeader";
import { FileTree } from "./FileTree";
import { isTwoSided, type Row } from "./rows";
import { useDiffKeys } from "./useDiffKeys";
import { useReading } from "./useReading";
import { useScroller } from "./useScroller";
import { useTokens } from "./useTokens";

/** The pinned file name, and a line or two. */
const PAGE_OVERLAP = 76;

/** Viewed marks and comments are offered when `reviewing`. */
export type Props = { task: string; changes: Changes; reviewing?: boolean };

export default function DiffViewer({ task, changes, reviewing = false, showFiles }: Props & { showFiles: boolean }) {
  const reading = useReading(task, changes, reviewing);
  const { rows, byPath, cursor, load } = reading;
  const { element, list, shown, pinnedPath, at, release } = useScroller(reading);
  const focus = () => element.current?.focus({ preventScroll: true });
  const onArrow = useDiffKeys(reading, at, focus);

  function turnPage(by: number) {
    release();
    element.current?.scrollBy(0, by * (element.current.clientHeight - PAGE_OVERLAP));
  }
  // Another pane that has the focus scrolls by itself.
  const isFree = () => !document.activeElement?.closest(".scroll:not(.diff-lines)");
  useCommands([
    {
      label: "Page down in the diff",
      group: "Review",
      key: "PageDown",
      repeats: true,
      get when() {
        return isFree();
      },
      run: () => turnPage(1),
    },
    {
      label: "Page up in the diff",
      group: "Review",
      key: "PageUp",
      repeats: true,
      get when() {
        return isFree();
      },
      run: () => turnPage(-1),
    },
  ]);

  const inView = shown.flatMap(({ index }) => rows[index] ?? []);
  const tokensOf = useTokens(inView.flatMap((row) => (row.kind === "code" && row.block) || []));
  useEffect(() => {
    for (const path of new Set(inView.map(({ path }) => path))) {
      const file = byPath.get(path);
      if (file && !file.binary && !reading.isFolded(file)) void load(file);
    }
  });

  function onKeyDown(event: KeyboardEvent) {
    release();
    onArrow(event);
  }
  function onWritten() {
    reading.setWriting(undefined);
    focus();
  }
  function draw(row?: Row) {
    const file = row && byPath.get(row.path);
    if (!row || !file) return;
    if (row.kind !== "code") return <DiffRow row={row} file={file} reading={reading} onWritten={onWritten} />;
    return (
      <CodeLine
        row={row}
        split={reading.split && isTwoSided(file)}
        oldTokens={tokensOf(row.old)}
        newTokens={tokensOf(row.new)}
        cursor={row.key === cursor?.key ? cursor.side : undefined}
        onPoint={reading.point}
        onComment={reviewing ? reading.comment : undefined}
      />
    );
  }

  const pinned = byPath.get(pinnedPath ?? "");
  return (
    <>
      {showFiles && changes.files.length > 1 && (
        <FileTree
          nodes={reading.nodes}
          comments={reading.comments}
          current={rows[at]?.path}
          onChoose={reading.goToFile}
        />
      )}
      <div className="pane diff-body">
        {pinned && (
          <div className="diff-pinned">
            <FileHeader file={pinned} reading={reading} />
          </div>
        )}
        <section
          ref={element}
          className="scroll diff-lines"
          aria-label="Diff"
          data-cursor={rows[at] !== undefined && rows[at].key === cursor?.key}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
          tabIndex={0}
          onWheel={release}
          onPointerDownCapture={release}
          onKeyDown={onKeyDown}
        >
          <div style={{ height: list.getTotalSize(), paddingTop: shown[0]?.start }}>
            {shown.map(({ key, index }) => (
              <div key={key} data-index={index} data-kind={rows[index]?.kind} ref={list.measureElement}>
                {draw(rows[index])}
              </div>
            ))}
          </div>
        </section>
      </div>
    </>
  );
}
