// When the human last left, judged by their keys and clicks.

import { useLayoutEffect } from "react";
import { showView, useRemembered } from "../state/remembered";

/** A shorter pause is reading or thinking. */
const AWAY_MS = 15 * 60_000;
/** So that not every key is saved. */
const NOTE_EVERY_MS = 15_000;

type Presence = { seenAt: number; leftAt: number };

export function seen(before: Presence, now: number): Presence {
  const wasAway = before.seenAt > 0 && now - before.seenAt >= AWAY_MS;
  return { seenAt: now, leftAt: wasAway ? before.seenAt : before.leftAt };
}

/** Returns whether the human has just come back. */
function note() {
  const before = useRemembered.getState();
  if (Math.abs(Date.now() - before.seenAt) < NOTE_EVERY_MS) return false;
  const after = seen(before, Date.now());
  useRemembered.setState(after);
  return after.leftAt !== before.leftAt;
}

/** A window that is opened after an absence starts on Home. One that was left open stays as it was. */
export function usePresence() {
  useLayoutEffect(() => {
    if (note()) showView("home");
    const listening = new AbortController();
    for (const type of ["keydown", "pointerdown", "wheel"])
      window.addEventListener(type, note, { capture: true, passive: true, signal: listening.signal });
    return () => listening.abort();
  }, []);
}
