// What is true only while this window is open.

import { create } from "zustand";
import type { ApiError, EngineStatus } from "../api/generated";

export type Dialog = "new" | "coordinator" | "import" | "pipeline" | "palette" | "keys";

type Session = {
  /** Rises each time the engine is reached; 0 until it first is. */
  connection: number;
  away: ApiError | null;
  dialog: Dialog | null;
  /** Set while the human is asked what should become of open work. */
  quitting: EngineStatus | null;
};

export const useSession = create<Session>(() => ({ connection: 0, away: null, dialog: null, quitting: null }));

export const openDialog = (dialog: Dialog) => useSession.setState({ dialog });
export const closeDialog = () => useSession.setState({ dialog: null });
