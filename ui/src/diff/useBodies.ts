// Each file's lines, fetched when the file comes into view.

import { useCallback, useRef, useState } from "react";
import { type Explained, explain } from "../api/errors";
import type { Changes, FileChange } from "../api/generated";
import { complain } from "../state/queries";
import { useRemembered } from "../state/remembered";
import { fetchLines, fetchText, type Line, withWholeFile } from "./patch";

export type Body = { lines: Line[] } | { error: Explained };

export const hasGaps = (file: FileChange) => !file.binary && file.old_blob !== null && file.new_blob !== null;

export function useBodies(task: string, changes: Changes) {
  const repo = useRemembered((now) => now.repo);
  // Lines of an earlier look at the worktree stay until newer ones arrive, so the view does not jump.
  const [bodies, setBodies] = useState(new Map<string, Body>());
  const asked = useRef(new Map<string, string>());
  const whole = useRef(new Set<string>());

  const load = useCallback(
    async (file: FileChange) => {
      const inFull = whole.current.has(file.path) && hasGaps(file) && file.new_blob;
      const version = `${file.old_blob}..${file.new_blob} ${inFull}`;
      if (asked.current.get(file.path) === version) return;
      asked.current.set(file.path, version);
      let body: Body;
      try {
        const lines = await fetchLines(repo, task, changes, file);
        const text = inFull ? await fetchText(repo, task, inFull).catch(complain) : undefined;
        body = { lines: typeof text === "string" ? withWholeFile(lines, text) : lines };
      } catch (error) {
        body = { error: explain(error) };
      }
      if (asked.current.get(file.path) === version) setBodies((now) => new Map(now).set(file.path, body));
    },
    [repo, task, changes],
  );

  function retry(file: FileChange) {
    asked.current.delete(file.path);
    return load(file);
  }

  function toggleWhole(file: FileChange) {
    if (!whole.current.delete(file.path)) whole.current.add(file.path);
    return load(file);
  }

  function showWhole(file: FileChange) {
    whole.current.add(file.path);
    return load(file);
  }
  return { bodies, load, retry, toggleWhole, showWhole };
}
