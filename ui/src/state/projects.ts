// The projects of every machine that has been reached. Each is read apart, so none waits for another.

import { useQueries } from "@tanstack/react-query";
import { call } from "../api/backend";
import type { Project } from "../api/generated";
import { type Machine, placeOf, placeOfMachine } from "../api/place";
import { useSession } from "./session";

export type Placed = Project & { host: Machine; place: string };

export const placed = (project: Project, host: Machine): Placed => ({
  ...project,
  host,
  place: placeOf(host, project.path),
});

export const fullName = ({ name, host }: Placed) => (host === null ? name : `${name} on ${host}`);

export function useProjects(): Placed[] {
  const connection = useSession((now) => now.connection);
  const hosts = useSession((now) => now.hosts);
  return useQueries({
    queries: [{ name: null, connection }, ...(hosts ?? [])].map(({ name, connection }) => ({
      queryKey: ["projects", placeOfMachine(name)],
      queryFn: async () => (await call("projects", {}, placeOfMachine(name))).map((project) => placed(project, name)),
      enabled: connection > 0,
    })),
  }).flatMap(({ data }) => data ?? []);
}
