// What is true only while this window is open.

import { create } from "zustand";
import type { Host, Standing } from "../api/backend";
import type { ApiError, EngineStatus } from "../api/generated";
import type { Machine } from "../api/place";
import { useHost } from "./remembered";

export type Dialog = "new" | "coordinator" | "import" | "pipeline" | "palette" | "keys" | "hosts";

/** Its own standing is that of this machine's engine. */
type Session = Standing & {
  /** Null until they are first listed. */
  hosts: Host[] | null;
  hostsProblem: ApiError | null;
  /** This is a browser with no key that the server knows. */
  isUnpaired: boolean;
  /** Where the first screen opens a typed path. */
  openOn: Machine;
  dialog: Dialog | null;
  /** The task whose commit message is to be edited as soon as its submission is on screen. */
  messageToEdit: string | null;
  /** Set while the human is asked what should become of open work. */
  quitting: EngineStatus | null;
};

export const useSession = create<Session>(() => ({
  connection: 0,
  away: null,
  hosts: null,
  hostsProblem: null,
  isUnpaired: false,
  openOn: null,
  dialog: null,
  messageToEdit: null,
  quitting: null,
}));

export const standingOf = (now: Session, host: Machine): Standing | undefined =>
  host === null ? now : now.hosts?.find(({ name }) => name === host);

/** Of the engine that the project on screen belongs to. */
export function useStanding(): Standing {
  const host = useHost();
  const connection = useSession((now) => standingOf(now, host)?.connection ?? 0);
  const away = useSession((now) => standingOf(now, host)?.away ?? null);
  return { connection, away };
}

export const openDialog = (dialog: Dialog) => useSession.setState({ dialog });
export const closeDialog = () => useSession.setState({ dialog: null });
