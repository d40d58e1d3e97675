// A place names a repository on a machine in one string, so that whatever is cached or remembered
// by place cannot confuse two machines that use the same path. A local place is just its path.

/** A remote host's name, or null for this machine. */
export type Machine = string | null;

const REMOTE = /^host:\/\/([^/]*)\/(.*)$/s;

export const placeOf = (host: Machine, path: string) =>
  host === null ? path : `host://${encodeURIComponent(host)}/${path}`;

/** For a call that needs no repository. */
export const placeOfMachine = (host: Machine) => (host === null ? null : placeOf(host, ""));

export function locate(place: unknown): { host: Machine; repo: string | null } {
  if (typeof place !== "string") return { host: null, repo: null };
  const [, host, path] = REMOTE.exec(place) ?? [];
  return host === undefined ? { host: null, repo: place } : { host: decodeURIComponent(host), repo: path || null };
}
