// What the page and its backend say to each other, whichever backend it is.

import type { ApiError, Calls, Changed, EngineStatus, HostSettings } from "./generated";
import type { Machine } from "./place";

export type Method = keyof Calls;
export type Params<M extends Method> = Calls[M]["params"];
export type Reply<M extends Method> = Calls[M]["reply"];

export type Standing = {
  /** Rises each time the engine is reached; 0 until it first is. */
  connection: number;
  away: ApiError | null;
};
export type Host = Standing & { name: string; settings: HostSettings };

export type News =
  | { kind: "connected" }
  | { kind: "away"; error: ApiError }
  | { kind: "hosts"; hosts: Host[]; problem: ApiError | null }
  | { kind: "changed"; host: Machine; changed: Changed }
  | { kind: "quit_requested"; status: EngineStatus }
  /** This browser has no key, or its key was revoked. */
  | { kind: "unpaired" };

export type Start = { path: string | null; home: string | null; remembered: unknown };
export type QuitChoice = "keep_running" | "stop_all" | "cancel";
export type Size = { cols: number; rows: number };

/** A task's agent, or the human's own shell in its worktree. `repo` is a place. */
export type Source = { task: string; repo: string; shell: boolean };

export type Port = {
  /** Calls may overtake one another: wait for each before making the next. */
  keys(keys: Uint8Array): Promise<void>;
  resize(size: Size): Promise<void>;
  /** Asks for the next batch. */
  ack(): Promise<void>;
  close(): Promise<void>;
};
