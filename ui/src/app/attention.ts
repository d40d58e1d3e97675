// Tells the human that they are needed, without taking the focus.

import { useEffect, useRef } from "react";
import type { Overview } from "../api/generated";
import { notify, setTitle } from "../api/tauri";
import { needsHuman } from "./counts";

function needs(overview: Overview) {
  const titleOf = (id: string) => overview.tasks.find((task) => task.id === id)?.title ?? overview.project.name;
  return [
    ...needsHuman(overview).map(({ id, task, text }) => ({ key: `${id}`, title: titleOf(task), text })),
    ...overview.tasks
      .filter(({ state }) => state === "review")
      .map(({ id, title, submission }) => ({ key: `${id}:${submission?.number}`, title, text: "Ready for review" })),
  ];
}

export function useAttention(overview: Overview | null) {
  const known = useRef<{ project: string; keys: Set<string> }>(null);
  const count = overview ? needs(overview).length : 0;
  const title = overview ? `${count > 0 ? `(${count}) ` : ""}${overview.project.name} – Coppice` : "Coppice";

  useEffect(() => {
    void setTitle(title);
  }, [title]);

  useEffect(() => {
    const before = known.current;
    const now = overview ? needs(overview) : [];
    known.current = overview && { project: overview.project.id, keys: new Set(now.map(({ key }) => key)) };
    // What was already waiting when the project opened is not news.
    if (!before || before.project !== overview?.project.id) return;
    const [first, ...more] = now.filter(({ key }) => !before.keys.has(key));
    if (first)
      void notify(more.length > 0 ? `${first.title}, and ${more.length} more` : first.title, first.text.slice(0, 200));
  }, [overview]);
}
