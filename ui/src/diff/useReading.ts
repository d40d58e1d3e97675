// Where the reader is in a diff, and what they have folded or are writing.

import { useCallback, useMemo, useState } from "react";
import type { Changes, FileChange, Side } from "../api/generated";
import { markViewed } from "./notes";
import { usePreference } from "./preferences";
import { type CodeRow, fileRows, placeOf, type Row, startsFolded, type Writing } from "./rows";
import type { Match } from "./search";
import { absentRows, sentByPath } from "./sent";
import { fileTree } from "./tree";
import { useBodies } from "./useBodies";

/** `scroll` says where to hold the row, until the human scrolls. */
type Cursor = { key: string; path: string; side: Side; scroll?: "start" | "auto" | "center" };
export type Reading = ReturnType<typeof useReading>;

export function useReading(task: string, changes: Changes, reviewing: boolean) {
  const { bodies, ...loading } = useBodies(task, changes);
  const [split] = usePreference("split", false);
  const [folds, setFolds] = useState(new Map<string, boolean>());
  const [writing, setWriting] = useState<Writing>();
  const [cursor, setCursor] = useState<Cursor>();

  const nodes = useMemo(() => fileTree(changes.files), [changes.files]);
  const files = useMemo(() => nodes.flatMap(({ file }) => file ?? []), [nodes]);
  const byPath = useMemo(() => new Map(files.map((file) => [file.path, file])), [files]);
  const comments = useMemo(() => (reviewing ? changes.comments : []), [reviewing, changes.comments]);
  const sent = useMemo(() => sentByPath(changes.sent_comments, files), [changes.sent_comments, files]);
  const commented = useMemo(() => new Set([...comments.map(({ path }) => path), ...sent.keys()]), [comments, sent]);
  const isFolded = useCallback(
    (file: FileChange) => folds.get(file.path) ?? startsFolded({ ...file, viewed: reviewing && file.viewed }),
    [folds, reviewing],
  );
  const rows = useMemo(
    () =>
      absentRows(sent, byPath, changes.since).concat(
        files.flatMap((file) =>
          fileRows(file, bodies.get(file.path), {
            split,
            folded: isFolded(file),
            comments,
            sent: sent.get(file.path),
            writing,
          }),
        ),
      ),
    [files, byPath, changes.since, bodies, split, isFolded, comments, sent, writing],
  );

  const goToFile = useCallback(
    (path?: string) => void (path && setCursor({ key: `file:${path}`, path, side: "new", scroll: "start" })),
    [],
  );
  const point = useCallback(
    ({ key, path }: Row, side: Side, scroll?: Cursor["scroll"]) => setCursor({ key, path, side, scroll }),
    [],
  );
  const comment = useCallback(
    (row: CodeRow, side: Side) => {
      const place = placeOf(row, side);
      if (!place) return;
      const stored = comments.find(
        ({ path, side, line }) => path === place.path && side === place.side && line === place.line,
      );
      setWriting({ ...place, id: stored?.id });
      point(row, side);
    },
    [comments, point],
  );

  function setFolded({ path }: FileChange, folded: boolean) {
    setFolds((now) => new Map(now).set(path, folded));
    setCursor({ key: `file:${path}`, path, side: "new", scroll: "auto" });
  }
  function mark(file: FileChange) {
    setFolded(file, !file.viewed);
    void markViewed(task, file, !file.viewed);
  }
  const fold = (file: FileChange) => setFolded(file, !isFolded(file));

  /** Goes to a row, unfolding its file if need be. */
  function reveal({ key, path, side }: Pick<Match, "key" | "path" | "side">) {
    const file = byPath.get(path);
    const isName = key === `file:${path}`;
    if (file && isFolded(file) && !isName) setFolds((now) => new Map(now).set(path, false));
    setCursor({ key, path, side, scroll: isName ? "start" : "center" });
  }

  return {
    ...{ task, reviewing, split, nodes, files, byPath, commented, bodies, rows, ...loading },
    ...{ cursor, setCursor, goToFile, point, reveal, isFolded, fold, mark, writing, setWriting, comment },
  };
}
