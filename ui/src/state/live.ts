// Keeps what is on screen current. Each engine says when to look again; nothing polls.

import type { Query } from "@tanstack/react-query";
import { type Method, setTitle, watch } from "../api/backend";
import type { Overview } from "../api/generated";
import { locate, type Machine } from "../api/place";
import { coalesce } from "./coalesce";
import { queries } from "./queries";
import { save } from "./remembered";
import { standingOf, useSession } from "./session";

type Test = (query: Query) => boolean;

/** A query's key is its name, then its place. */
const on = (host: Machine, test: Test) => ({
  predicate: (query: Query) => locate(query.queryKey[1]).host === host && test(query),
});

/** Each machine has its own pace, or a read that waits for a dead link would hold up the others. */
function refresher(gapMs: number, test: Test) {
  const paces = new Map<Machine, () => void>();
  return function again(host: Machine) {
    const pace =
      paces.get(host) ??
      coalesce(gapMs, async () => {
        // A read that is under way may have started before the change.
        if (queries.isFetching(on(host, test))) again(host);
        await queries.invalidateQueries(on(host, test), { cancelRefetch: false });
      });
    paces.set(host, pace);
    pace();
  };
}

const only =
  (...methods: Method[]): Test =>
  ({ queryKey }) =>
    methods.includes(queryKey[0] as Method);

const refreshTasks = refresher(60, only("overview", "task", "pipeline", "decisions", "grants"));
const refreshMachine = refresher(500, only("projects", "agents", "branches"));
const refreshHistory = refresher(500, only("events"));
const refreshSettings = refresher(1000, ({ queryKey, meta }) => queryKey[0] === "settings" && meta?.still !== true);
const refreshCostly = refresher(30_000, ({ meta }) => meta?.costly === true);
// Each look at a worktree runs git over all of it.
const refreshWorktrees = refresher(1500, ({ meta }) => meta?.worktree === true);
const refreshAll = (host: Machine) => void queries.invalidateQueries(on(host, ({ meta }) => meta?.still !== true));

const elsewhere = new Map<string | null, (host: Machine) => void>();

/** What waits for the human in a project that is not on screen; null is every project. */
function refreshNeeds(host: Machine, project: string | null) {
  const refresh =
    elsewhere.get(project) ??
    refresher(1000, ({ queryKey }) => queryKey[0] === "needs" && (project === null || queryKey[2] === project));
  elsewhere.set(project, refresh);
  refresh(host);
}

function onScreen(host: Machine, project: string | null) {
  const shown = queries.getQueriesData<Overview>({ ...on(host, only("overview")), type: "active" });
  return project === null || shown.some(([, overview]) => !overview || overview.project.id === project);
}

/** The human may have installed an agent or made a branch elsewhere. */
function lookAgain() {
  const reached = useSession.getState().hosts?.filter(({ away }) => !away) ?? [];
  for (const host of [null, ...reached.map(({ name }) => name)]) {
    refreshMachine(host);
    refreshSettings(host);
  }
}

export function followEngine() {
  window.addEventListener("focus", lookAgain);
  return watch((news) => {
    switch (news.kind) {
      case "connected":
        useSession.setState((now) => ({ connection: now.connection + 1, away: null }));
        return refreshAll(null);
      case "away":
        return useSession.setState({ away: news.error });
      case "unpaired":
        queries.clear();
        void setTitle("Coppice");
        return useSession.setState({ isUnpaired: true });
      case "hosts": {
        const before = useSession.getState();
        useSession.setState({ hosts: news.hosts, hostsProblem: news.problem });
        for (const { name, connection } of news.hosts)
          if (connection > (standingOf(before, name)?.connection ?? 0)) refreshAll(name);
        return;
      }
      case "quit_requested":
        void save();
        return useSession.setState({ quitting: news.status, dialog: null });
      case "changed": {
        const { host, changed } = news;
        refreshMachine(host);
        refreshNeeds(host, changed.project);
        if (!onScreen(host, changed.project)) return;
        refreshTasks(host);
        refreshHistory(host);
        refreshSettings(host);
        refreshCostly(host);
        return refreshWorktrees(host);
      }
    }
  });
}
