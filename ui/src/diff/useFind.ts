// A search of the diff: its text, its matches, and the one that the reader is on.

import { useEffect, useMemo, useState } from "react";
import type { Row } from "./rows";
import { patternOf, search } from "./search";
import type { Reading } from "./useReading";

/** How many files are fetched side by side for a search. */
const FETCHERS = 4;

export type Finding = ReturnType<typeof useFind>;

/** A new search starts at `here`. */
export function useFind({ files, bodies, split, load, reveal }: Reading, here?: Row) {
  /** Rises each time the human asks; 0 while the search is closed. */
  const [asked, setAsked] = useState(0);
  const [text, setText] = useState("");
  const [from, setFrom] = useState<{ key: string; path: string }>();
  const [chosen, setChosen] = useState<string>();
  const pattern = useMemo(() => (asked > 0 ? patternOf(text) : undefined), [asked, text]);
  const isSearching = pattern !== undefined;

  // Files are otherwise fetched only as they come into view.
  useEffect(() => {
    if (!isSearching) return;
    const left = files.filter(({ binary }) => !binary).reverse();
    async function fetchNext() {
      for (let file = left.pop(); file; file = left.pop()) await load(file);
    }
    for (let count = 0; count < FETCHERS; count++) void fetchNext();
    return () => void left.splice(0);
  }, [isSearching, files, load]);

  const found = useMemo(
    () => pattern && search(pattern, { files, bodies, split }, from),
    [pattern, files, bodies, split, from],
  );
  const matches = found?.matches ?? [];
  const current = (chosen && matches.find(({ id }) => id === chosen)) || found?.nearest;
  const index = current ? matches.indexOf(current) : -1;
  // biome-ignore lint/correctness/useExhaustiveDependencies: only another match moves the reader
  useEffect(() => {
    if (current) reveal(current);
  }, [current?.id]);

  function step(by: number) {
    const next = matches.at((index + by) % matches.length);
    if (!next) return;
    setChosen(next.id);
    reveal(next);
  }
  function edit(next: string) {
    if (chosen && current) setFrom(current);
    setChosen(undefined);
    setText(next);
  }
  function open() {
    if (asked === 0) {
      setFrom(here);
      setChosen(undefined);
    }
    setAsked(asked + 1);
  }

  const searched = isSearching ? files.filter(({ binary }) => !binary).map(({ path }) => bodies.get(path)) : [];
  return {
    ...{ asked, text, pattern, current, index, open, edit, step },
    count: matches.length,
    unread: searched.filter((body) => !body).length,
    failed: searched.filter((body) => body && "error" in body).length,
    close: () => setAsked(0),
  };
}
