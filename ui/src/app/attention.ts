// Tells the human that they are needed, in any project, without taking the focus.

import { useQueries } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import type { Overview, Project } from "../api/generated";
import { call, notify, setTitle } from "../api/tauri";
import { useRead } from "../state/queries";
import { needsHuman } from "./counts";

type Need = { key: string; title: string; text: string };
export type Needs = { project: Project; needs: Need[] };

export function needsOf(overview: Overview): Needs {
  const { project, tasks } = overview;
  const titleOf = (id: string) => tasks.find((task) => task.id === id)?.title ?? project.name;
  const needs = [
    ...needsHuman(overview).map(({ id, task, text }) => ({ key: `${id}`, title: titleOf(task), text })),
    ...tasks
      .filter(({ state }) => state === "review")
      .map(({ id, title, submission }) => ({ key: `${id}:${submission?.number}`, title, text: "Ready for review" })),
  ];
  return { project, needs };
}

/** What waits in the projects that are not on screen. One that cannot be read is left out. */
export function useElsewhere(shown: Project | undefined, enabled = true): Needs[] {
  const projects = useRead("projects", {}, { enabled }).data ?? [];
  return useQueries({
    queries: projects
      .filter(({ id }) => id !== shown?.id)
      .map(({ id, path }) => ({
        queryKey: ["needs", id],
        queryFn: async () => needsOf(await call("overview", {}, path)),
        staleTime: Infinity,
        gcTime: 0,
      })),
  }).flatMap(({ data }) => data ?? []);
}

export const countOf = (all: Needs[]) => all.reduce((sum, { needs }) => sum + needs.length, 0);

export function useAttention(shown: Overview | null, elsewhere: Needs[]) {
  const known = useRef(new Map<string, Set<string>>());
  const all = shown ? [needsOf(shown), ...elsewhere] : elsewhere;
  const count = countOf(all);
  const title = `${count > 0 ? `(${count}) ` : ""}${shown ? `${shown.project.name} – ` : ""}Coppice`;

  useEffect(() => {
    void setTitle(title);
  }, [title]);

  useEffect(() => {
    for (const { project, needs } of all) {
      const before = known.current.get(project.id);
      // What was already waiting when the project was first read is not news.
      const [first, ...more] = before ? needs.filter(({ key }) => !before.has(key)) : [];
      const keys = before ?? new Set();
      for (const { key } of needs) keys.add(key);
      known.current.set(project.id, keys);
      if (!first) continue;
      const where = project.id === shown?.project.id ? "" : `${project.name}: `;
      const rest = more.length > 0 ? `, and ${more.length} more` : "";
      void notify(`${where}${first.title}${rest}`, first.text.slice(0, 200));
    }
  });
}
