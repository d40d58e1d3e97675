// All files of a change as one list of rows. A file's lines are fetched when it comes into view.

import { useCallback, useMemo, useRef, useState } from "react";
import { type Explained, explain } from "../api/errors";
import type { Changes, FileChange } from "../api/generated";
import { useRemembered } from "../state/remembered";
import { fetchLines, type Line } from "./patch";

export type Row = { key: string; file: FileChange } & (
  | { kind: "file" }
  | { kind: "line"; line: Line }
  | { kind: "unread"; large: boolean }
  | { kind: "failed"; error: Explained }
);

/** Usually a lock file or generated code, and so read only on request. */
const LARGE_LINES = 3000;

export function useRows(task: string, changes: Changes) {
  const repo = useRemembered((now) => now.repo);
  // Lines of an earlier look at the worktree stay until newer ones arrive, so the view does not jump.
  const [bodies, setBodies] = useState(new Map<string, Row[]>());
  const asked = useRef(new Map<string, string>());

  const load = useCallback(
    async (file: FileChange) => {
      const version = `${changes.base}..${changes.head}`;
      if (asked.current.get(file.path) === version) return;
      asked.current.set(file.path, version);
      const body = await fetchLines(repo, task, changes, file).then(
        (lines) => lines.map((line, index): Row => ({ kind: "line", key: `${index}:${file.path}`, file, line })),
        (error): Row[] => [{ kind: "failed", key: `failed:${file.path}`, file, error: explain(error) }],
      );
      if (asked.current.get(file.path) === version) setBodies((now) => new Map(now).set(file.path, body));
    },
    [repo, task, changes],
  );

  function retry(file: FileChange) {
    asked.current.delete(file.path);
    return load(file);
  }

  const rows = useMemo(
    () =>
      changes.files.flatMap((file): Row[] => {
        const large = file.additions + file.deletions > LARGE_LINES;
        const body = bodies.get(file.path) ?? [{ kind: "unread", key: `unread:${file.path}`, file, large }];
        return [{ kind: "file", key: `file:${file.path}`, file }, ...body];
      }),
    [changes, bodies],
  );
  return { rows, load, retry };
}
