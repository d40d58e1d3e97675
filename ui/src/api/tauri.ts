// The desktop window's backend, and the only module that knows Tauri.

import { Channel, invoke, isTauri } from "@tauri-apps/api/core";
import { locate } from "./place";
import type { Method, News, Params, Port, QuitChoice, Reply, Source, Start } from "./types";

export const isPresent = isTauri();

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
