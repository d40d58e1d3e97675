// What the human chose and typed. It outlives the window; nothing here comes from the engine.

import { useMemo } from "react";
import { create } from "zustand";
import { remember } from "../api/backend";
import { locate, type Machine, placeOfMachine } from "../api/place";
import type { Theme } from "../design/theme";

export type View = "home" | "tasks" | "inbox" | "review" | "grid" | "timeline" | "settings";
export type Tab = "terminal" | "changes" | "plan" | "messages" | "checks" | "shell" | "workers";

type Remembered = {
  /** The place of the project on screen. */
  repo: string | null;
  view: View;
  tab: Tab;
  sidebarWidth: number;
  /** Where the human folded or unfolded the sidebar. Review has a choice of its own. */
  folded: { review?: boolean; elsewhere?: boolean };
  /** The size of a diff's text, in percent. */
  reviewZoom: number;
  theme: Theme;
  /** When the human last pressed a key or clicked, and when their last absence began. 0 is never. */
  seenAt: number;
  leftAt: number;
  /** The key of the selected tree row, by place. */
  selected: Record<string, string>;
  /** Tree rows that the human opened or shut. */
  open: Record<string, boolean>;
  drafts: Record<string, string>;
};

const SAVE_AFTER_MS = 200;

export const useRemembered = create<Remembered>(() => ({
  repo: null,
  view: "tasks",
  tab: "terminal",
  sidebarWidth: 288,
  folded: {},
  reviewZoom: 100,
  theme: "system",
  seenAt: 0,
  leftAt: 0,
  selected: {},
  open: {},
  drafts: {},
}));

const set = useRemembered.setState;

export function restore(saved: unknown) {
  const defaults = useRemembered.getInitialState();
  const fits = ([key, value]: [string, unknown]) =>
    value !== null && typeof value === (key === "repo" ? "string" : typeof defaults[key as keyof Remembered]);
  set(Object.fromEntries(Object.entries(saved ?? {}).filter(fits)));
  let timer: number | undefined;
  useRemembered.subscribe(() => {
    clearTimeout(timer);
    timer = window.setTimeout(save, SAVE_AFTER_MS);
  });
}

/** A layout that cannot be saved is not worth interrupting the human for. */
export const save = () => remember(useRemembered.getState()).catch(console.warn);

export const showProject = (repo: string | null) => set((now) => (now.repo === repo ? now : { repo, view: "tasks" }));
export const showView = (view: View) => set({ view });
export const showTab = (tab: Tab) => set({ tab });
export const setSidebarWidth = (width: number) =>
  set({ sidebarWidth: Math.round(Math.min(480, Math.max(220, width))) });
export const setOpen = (key: string, open: boolean) => set((now) => ({ open: { ...now.open, [key]: open } }));

export const select = (key: string, tab?: Tab) =>
  set((now) => ({ view: "tasks", tab: tab ?? now.tab, selected: { ...now.selected, [now.repo ?? ""]: key } }));

export const useHost = () => useRemembered((now) => locate(now.repo).host);

/** Rows are keyed by ids, which two machines may share. */
const rowPrefix = (host: Machine) => placeOfMachine(host) ?? "";

export const setRowOpen = (key: string, open: boolean) =>
  setOpen(rowPrefix(locate(useRemembered.getState().repo).host) + key, open);

export function useOpenRows() {
  const open = useRemembered((now) => now.open);
  const prefix = rowPrefix(useHost());
  return useMemo(() => {
    const own = Object.entries(open).filter(([key]) => key.startsWith(prefix));
    return Object.fromEntries(own.map(([key, value]) => [key.slice(prefix.length), value]));
  }, [open, prefix]);
}

export const useSelected = () => useRemembered((now) => now.selected[now.repo ?? ""]);

/** Like `useState("")`, but the text survives closing the dialog, the engine and the window. */
export function useDraft(name: string) {
  const key = useRemembered((now) => `${now.repo}:${name}`);
  const text = useRemembered((now) => now.drafts[key] ?? "");
  const setText = (next: string) =>
    set(({ drafts: { [key]: _, ...others } }) => ({ drafts: next ? { ...others, [key]: next } : others }));
  return [text, setText] as const;
}

export function forgetDrafts(names: string[]) {
  const { repo, drafts } = useRemembered.getState();
  const gone = new Set(names.map((name) => `${repo}:${name}`).filter((key) => key in drafts));
  if (gone.size > 0) set({ drafts: Object.fromEntries(Object.entries(drafts).filter(([key]) => !gone.has(key))) });
}
