// A phone shows one thing at a time, and has its navigation under the thumb.

import { Eye, House, Import, Inbox, ListTree, Plus, Settings } from "lucide-react";
import type { ReactNode } from "react";
import { counts } from "../app/counts";
import { useEverywhere } from "../app/everywhere";
import { Header } from "../app/Header";
import { BINDINGS } from "../commands/keys";
import { Button } from "../design/Button";
import { useOverview } from "../state/queries";
import { showView, useRemembered } from "../state/remembered";
import { openDialog } from "../state/session";
import { useSelecting } from "../tree/selection";
import { Tree } from "../tree/Tree";
import { showTaskList, useListing } from "./listing";

/** `children` is the view's page. */
export function PhoneWorkspace({ children }: { children: ReactNode }) {
  const view = useRemembered((now) => now.view);
  const isListing = useListing();
  const isSelecting = useSelecting();
  const hasTasks = useOverview().tasks.length > 0;
  const showsList = view === "tasks" && hasTasks && (isListing || isSelecting);
  // These have a title of their own, and need the height.
  const isClose = view === "inbox" || view === "review" || (view === "tasks" && hasTasks && !showsList);
  return (
    <>
      {!isClose && <Header />}
      <main className="pane phone-page">
        {showsList && (
          <div className="pane phone-tasks">
            <Tree />
          </div>
        )}
        {showsList && !isSelecting ? <Create /> : children}
      </main>
      <Navigation />
    </>
  );
}

const Create = () => (
  <div className="footer row phone-create">
    <Button icon={Import} onClick={() => openDialog("import")}>
      Import plans
    </Button>
    <Button icon={Plus} onClick={() => openDialog("new")}>
      New task
    </Button>
  </div>
);

function Navigation() {
  const view = useRemembered((now) => now.view);
  const { review } = counts(useOverview());
  const overviews = useEverywhere().sites.map(({ overview }) => overview);
  const items = overviews.reduce((sum, { inbox }) => sum + inbox.length, 0);
  const isNeeded = overviews.some((overview) => counts(overview).needYou > 0);
  const links = [
    { name: "home", icon: House, count: 0, tone: "grey" },
    { name: "inbox", icon: Inbox, count: items, tone: isNeeded ? "amber" : "grey" },
    { name: "review", icon: Eye, count: review, tone: "violet" },
    { name: "tasks", icon: ListTree, count: 0, tone: "grey" },
    { name: "settings", icon: Settings, count: 0, tone: "grey" },
  ] as const;
  return (
    <nav className="phone-nav" aria-label="Views">
      {links.map(({ name, icon: Icon, count, tone }) => (
        <button
          key={name}
          type="button"
          aria-current={view === name}
          onClick={() => (name === "tasks" ? showTaskList() : showView(name))}
        >
          <Icon />
          {BINDINGS[name].label}
          {count > 0 && (
            <span className="tag figure" data-tone={tone}>
              {count}
            </span>
          )}
        </button>
      ))}
    </nav>
  );
}
