// The only module that knows Tauri. Everything else knows the API's types and these functions.

import { Channel, invoke } from "@tauri-apps/api/core";
import type { ApiError, Calls, Changed, EngineStatus, HostSettings } from "./generated";
import { locate, type Machine } from "./place";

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
  | { kind: "quit_requested"; status: EngineStatus };

export type Start = { path: string | null; home: string | null; remembered: unknown };
export type QuitChoice = "keep_running" | "stop_all" | "cancel";
export type Size = { cols: number; rows: number };

export const call = <M extends Method>(method: M, params: Params<M>, place: string | null) =>
  invoke<Reply<M>>("call", { method, params, ...locate(place) });

export const watch = (hear: (news: News) => void) => invoke<void>("watch", { channel: new Channel(hear) });
export const launch = () => invoke<Start>("launch");
export const remember = (state: unknown) => invoke<void>("remember", { state });
export const pickFolder = (title: string, start?: string) => invoke<string | null>("pick_folder", { title, start });
export const openLink = (url: string) => invoke<void>("open_link", { url });
export const setTitle = (title: string) => invoke<void>("set_title", { title });
export const notify = (title: string, body: string) => invoke<void>("notify", { title, body });
export const requestQuit = () => invoke<void>("request_quit");
export const quit = (choice: QuitChoice) => invoke<void>("quit", { choice });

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

/** `receive` gets one batch of frames for each `ack`, and an empty batch when the connection closes. */
export async function openTerminal(source: Source, receive: (batch: Uint8Array, port: Port) => void): Promise<Port> {
  const channel = new Channel<ArrayBuffer>((batch) => receive(new Uint8Array(batch), port));
  const { id } = channel;
  const port: Port = {
    keys: (keys) => invoke("terminal_keys", { id, keys }),
    resize: (size) => invoke("terminal_resize", { id, size }),
    ack: () => invoke("terminal_ack", { id }),
    close: () => invoke("terminal_close", { id }),
  };
  await invoke("terminal_open", { ...source, ...locate(source.repo), channel });
  return port;
}
