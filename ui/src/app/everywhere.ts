// Every project on every machine, as it is now, and going from one to another without a pause.

import { useQueries } from "@tanstack/react-query";
import { call } from "../api/backend";
import type { Overview } from "../api/generated";
import { type Placed, placed, useProjects } from "../state/projects";
import { queries, reading, useOverview } from "../state/queries";
import { useHost, useRemembered, type View } from "../state/remembered";

export type Site = { project: Placed; overview: Overview };

/** A read whose key starts with this is made again whenever its project changes, on screen or not. */
export const followedKey = ({ place, id }: Placed) => ["needs", place, id];

const shownKey = (place: string) => reading("overview", {}, place).queryKey;

/** The projects that are not on screen. One has no overview until it has been read. */
export function useOthers(shown: string | undefined) {
  const projects = useProjects().filter(({ place }) => place !== shown);
  const reads = useQueries({
    queries: projects.map((project) => ({
      queryKey: followedKey(project),
      queryFn: () => call("overview", {}, project.place),
      // The project that was just left stays in every list while it is read again.
      placeholderData: () => queries.getQueryData<Overview>(shownKey(project.place)),
      staleTime: Infinity,
      gcTime: 0,
    })),
  });
  return projects.map((project, index) => ({ project, overview: reads[index]?.data, error: reads[index]?.error }));
}

/** The order does not depend on which project is on screen. */
export function useEverywhere() {
  const overview = useOverview();
  const here: Site = { project: placed(overview.project, useHost()), overview };
  const others = useOthers(here.project.place);
  const read = others.flatMap(({ project, overview }) => (overview ? { project, overview } : []));
  const orderOf = ({ project }: Site) => `${project.host ?? ""}\n${project.name}\n${project.path}`;
  return {
    here,
    sites: [here, ...read].sort((left, right) => (orderOf(left) < orderOf(right) ? -1 : 1)),
    unread: others.filter(({ overview }) => !overview),
  };
}

/** Puts a project on screen with what is known of it already, so that nothing has to load first. */
export function visit({ project, overview }: Site, view: View) {
  if (useRemembered.getState().repo !== project.place) queries.setQueryData(shownKey(project.place), overview);
  useRemembered.setState({ repo: project.place, view });
}
