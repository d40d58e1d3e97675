// Tells the human that they are needed, in any project, without taking the focus.

import { useEffect, useRef } from "react";
import { notify, setTitle } from "../api/backend";
import type { Overview } from "../api/generated";
import type { Machine } from "../api/place";
import { fullName, type Placed, placed } from "../state/projects";
import { useOthers } from "./everywhere";
import { needsHuman } from "./standing";

type Need = { key: string; title: string; text: string };
export type Needs = { project: Placed; needs: Need[] };

export function needsOf(overview: Overview, host: Machine): Needs {
  const { project, tasks } = overview;
  const titleOf = (id: string) => tasks.find((task) => task.id === id)?.title ?? project.name;
  const needs = [
    ...needsHuman(overview).map(({ id, task, text }) => ({ key: `${id}`, title: titleOf(task), text })),
    ...tasks
      .filter(({ state }) => state === "review")
      .map(({ id, title, submission }) => ({ key: `${id}:${submission?.number}`, title, text: "Ready for review" })),
  ];
  return { project: placed(project, host), needs };
}

/** What waits in the projects that are not on screen. One that cannot be read is left out. */
export function useElsewhere(shown: string | undefined): Needs[] {
  return useOthers(shown).flatMap(({ project, overview }) => (overview ? needsOf(overview, project.host) : []));
}

export const countOf = (all: Needs[]) => all.reduce((sum, { needs }) => sum + needs.length, 0);

export function useAttention(shown: Needs | null, elsewhere: Needs[]) {
  const known = useRef(new Map<string, Set<string>>());
  const all = shown ? [shown, ...elsewhere] : elsewhere;
  const count = countOf(all);
  const title = `${count > 0 ? `(${count}) ` : ""}${shown ? `${fullName(shown.project)} – ` : ""}Coppice`;

  useEffect(() => {
    void setTitle(title);
  }, [title]);

  useEffect(() => {
    for (const { project, needs } of all) {
      const before = known.current.get(project.place);
      // What was already waiting when the project was first read is not news.
      const [first, ...more] = before ? needs.filter(({ key }) => !before.has(key)) : [];
      const keys = before ?? new Set();
      for (const { key } of needs) keys.add(key);
      known.current.set(project.place, keys);
      if (!first) continue;
      const where = project.place === shown?.project.place ? "" : `${fullName(project)}: `;
      const rest = more.length > 0 ? `, and ${more.length} more` : "";
      void notify(`${where}${first.title}${rest}`, first.text.slice(0, 200));
    }
  });
}
