// Keeps what is on screen current. The engine says when to look again; nothing polls.

import type { QueryFilters } from "@tanstack/react-query";
import type { Overview } from "../api/generated";
import { type Method, watch } from "../api/tauri";
import { coalesce } from "./coalesce";
import { queries } from "./queries";
import { save } from "./remembered";
import { useSession } from "./session";

function refresher(gapMs: number, filters: QueryFilters) {
  const again = coalesce(gapMs, async () => {
    // A read that is under way may have started before the change.
    if (queries.isFetching(filters)) again();
    await queries.invalidateQueries(filters, { cancelRefetch: false });
  });
  return again;
}

const only = (...methods: Method[]): QueryFilters => ({
  predicate: ({ queryKey }) => methods.includes(queryKey[0] as Method),
});

const refreshTasks = refresher(60, only("overview", "task", "pipeline"));
const refreshMachine = refresher(500, only("projects", "agents", "branches"));
const refreshHistory = refresher(500, only("events"));
const refreshSettings = refresher(1000, {
  predicate: ({ queryKey, meta }) => queryKey[0] === "settings" && meta?.still !== true,
});
const refreshCostly = refresher(30_000, { predicate: ({ meta }) => meta?.costly === true });
// Each look at a worktree runs git over all of it.
const refreshWorktrees = refresher(1500, { predicate: ({ meta }) => meta?.worktree === true });

const elsewhere = new Map<string | null, () => void>();

/** What waits for the human in a project that is not on screen; null is every project. */
function refreshNeeds(project: string | null) {
  const refresh = elsewhere.get(project) ?? refresher(1000, { queryKey: project ? ["needs", project] : ["needs"] });
  elsewhere.set(project, refresh);
  refresh();
}

function onScreen(project: string | null) {
  const shown = queries.getQueriesData<Overview>({ queryKey: ["overview"], type: "active" });
  return project === null || shown.some(([, overview]) => !overview || overview.project.id === project);
}

export function followEngine() {
  // The human may have installed an agent or made a branch elsewhere.
  window.addEventListener("focus", refreshMachine);
  window.addEventListener("focus", refreshSettings);
  return watch((news) => {
    switch (news.kind) {
      case "connected":
        useSession.setState((now) => ({ connection: now.connection + 1, away: null }));
        return void queries.invalidateQueries({ predicate: ({ meta }) => meta?.still !== true });
      case "away":
        return useSession.setState({ away: news.error });
      case "quit_requested":
        void save();
        return useSession.setState({ quitting: news.status, dialog: null });
      case "changed":
        refreshMachine();
        refreshNeeds(news.project);
        if (!onScreen(news.project)) return;
        refreshTasks();
        refreshHistory();
        refreshSettings();
        refreshCostly();
        return refreshWorktrees();
    }
  });
}
