// This browser's key. It arrives in a link's fragment, which a browser sends to no server.

import type { ApiError } from "../generated";
import { storedKey, storeKey } from "./storage";

export type Session = { home: string | null; path: string | null };

const ASK_MS = 8000;

let key: string | null = null;

/** The key in a pairing link, or a key by itself. */
export const keyIn = (link: string) => /(?:^|#)([\w-]{16,})$/.exec(link.trim())?.[1] ?? null;

/** Takes a key out of the address, so that it is neither shown, shared nor come back to. */
export function takeOffer() {
  const offered = keyIn(location.hash);
  if (location.hash) history.replaceState(null, "", location.pathname);
  return offered;
}

type Answer = { kind: "paired"; session: Session } | { kind: "unpaired" } | { kind: "outage"; cause: ApiError | null };

export async function askSession(candidate = key): Promise<Answer> {
  if (candidate === null) return { kind: "unpaired" };
  try {
    const headers = { Authorization: `Bearer ${candidate}` };
    const reply = await fetch("/api/session", { headers, cache: "no-store", signal: AbortSignal.timeout(ASK_MS) });
    if (reply.ok) return { kind: "paired", session: await reply.json() };
    if (reply.status === 401) return { kind: "unpaired" };
    if (reply.status !== 403) return { kind: "outage", cause: null };
    const hint = (await reply.text()).slice(0, 300);
    return { kind: "outage", cause: { code: "forbidden", message: "This address is not allowed", hint } };
  } catch {
    return { kind: "outage", cause: null };
  }
}

/** Keeps a key only if the server knows it, or any link could unpair this browser. */
export async function offer(candidate: string) {
  const answer = await askSession(candidate);
  // With no key to lose, one that could not be checked is better than none.
  if (answer.kind === "paired" || (answer.kind === "outage" && storedKey() === null)) {
    key = candidate;
    storeKey(candidate);
  }
  return answer;
}

/** Finds the key to use: the one in the address, or else the one from before. */
export async function signIn() {
  const offered = takeOffer();
  const answer = offered === null ? null : await offer(offered);
  if (answer?.kind === "paired") return { ...answer, isNew: true };
  key ??= storedKey();
  return { ...(await askSession()), isNew: false };
}

/** A browser can add no header to a socket but its subprotocols. */
export const dial = (path: string) =>
  new WebSocket(`${location.origin.replace(/^http/, "ws")}${path}`, ["coppice", `key.${key}`]);
