import "./lines.css";
import { FileDiff } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useMemo } from "react";
import { createPortal } from "react-dom";
import type { Changes } from "../api/generated";
import { Empty } from "../design/states";
import { CodeLine } from "./CodeLine";
import { DiffRow } from "./DiffRow";
import { FileHeader } from "./FileHeader";
import { FileTree } from "./FileTree";
import { FindBar } from "./FindBar";
import { isComment, isTwoSided, type Row } from "./rows";
import { Steps } from "./Steps";
import { useDiffKeys } from "./useDiffKeys";
import { useFind } from "./useFind";
import { usePageKeys } from "./usePageKeys";
import { useReading } from "./useReading";
import { useScroller } from "./useScroller";
import { useTokens } from "./useTokens";

/** The pinned file name, and a line or two. */
const PAGE_OVERLAP = 76;

export type Props = {
  task: string;
  changes: Changes;
  /** Viewed marks and new comments are offered. */
  reviewing?: boolean;
  /** What stands above the first file, and scrolls away with it. */
  lead?: ReactNode;
};

/** `toolbar` is where its own buttons go. */
type Layout = { showFiles: boolean; toolbar: HTMLElement | null };

export default function DiffViewer({ task, changes, reviewing = false, lead, showFiles, toolbar }: Props & Layout) {
  const reading = useReading(task, changes, reviewing);
  const { rows, byPath, cursor, load } = reading;
  const { element, leadElement, list, shown, paddingTop, pinnedPath, at, release } = useScroller(reading);
  const finding = useFind(reading, rows[at]);
  const focus = () => element.current?.focus({ preventScroll: true });

  function showSummary() {
    reading.setCursor(undefined);
    element.current?.scrollTo(0, 0);
  }
  const { commands, onArrow } = useDiffKeys(reading, at, {
    focus,
    find: finding.open,
    showSummary: lead ? showSummary : undefined,
  });
  usePageKeys((by) => {
    release();
    element.current?.scrollBy(0, by * (element.current.clientHeight - PAGE_OVERLAP));
  });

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
    if (!row) return;
    const { pattern, current } = finding;
    const match = current?.key === row.key ? current : undefined;
    if (row.kind !== "code")
      return <DiffRow row={row} reading={reading} pattern={pattern} match={match} onWritten={onWritten} />;
    const file = byPath.get(row.path);
    return (
      <CodeLine
        row={row}
        split={reading.split && file !== undefined && isTwoSided(file)}
        oldTokens={tokensOf(row.old)}
        newTokens={tokensOf(row.new)}
        cursor={row.key === cursor?.key ? cursor.side : undefined}
        pattern={pattern}
        match={match}
        onPoint={reading.point}
        onComment={reviewing ? reading.comment : undefined}
      />
    );
  }

  const pinned = byPath.get(pinnedPath ?? "");
  const nothing = changes.since === null ? "where this task started" : `submission ${changes.since}`;
  const comments = useMemo(() => rows.filter(isComment).length, [rows]);
  return (
    <>
      {toolbar && createPortal(<Steps commands={commands} comments={comments} />, toolbar)}
      {showFiles && changes.files.length > 1 && (
        <FileTree
          nodes={reading.nodes}
          commented={reading.commented}
          current={rows[at]?.path}
          onChoose={reading.goToFile}
        />
      )}
      <div className="pane diff-body">
        {finding.asked > 0 && <FindBar finding={finding} onClosed={focus} />}
        <div className="pane diff-window">
          {pinned && (
            <div className="diff-pinned">
              <FileHeader file={pinned} reading={reading} pattern={finding.pattern} />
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
            <div ref={leadElement}>{lead}</div>
            <div style={{ height: list.getTotalSize(), paddingTop }}>
              {shown.map(({ key, index }) => (
                <div key={key} data-index={index} data-kind={rows[index]?.kind} ref={list.measureElement}>
                  {draw(rows[index])}
                </div>
              ))}
            </div>
            {changes.files.length === 0 && (
              <Empty icon={FileDiff} title="No changes" text={`No file differs from ${nothing}.`} />
            )}
          </section>
        </div>
      </div>
    </>
  );
}
