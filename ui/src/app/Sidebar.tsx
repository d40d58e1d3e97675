import { ChartGantt, Eye, Import, Inbox, Keyboard, LayoutGrid, Plus, Settings } from "lucide-react";
import { BINDINGS, spell } from "../commands/keys";
import { Button, IconButton } from "../design/Button";
import { useOverview } from "../state/queries";
import { setSidebarWidth, showView, useRemembered } from "../state/remembered";
import { openDialog } from "../state/session";
import { Tree } from "../tree/Tree";
import { counts } from "./counts";

export function Sidebar() {
  const overview = useOverview();
  const view = useRemembered((now) => now.view);
  const width = useRemembered((now) => now.sidebarWidth);
  const { needYou, review } = counts(overview);
  const { used, limit } = overview.machine;
  const links = [
    { name: "inbox", icon: Inbox, count: overview.inbox.length, tone: needYou > 0 ? "amber" : "grey" },
    { name: "review", icon: Eye, count: review, tone: "violet" },
    { name: "grid", icon: LayoutGrid, count: 0, tone: "grey" },
    { name: "timeline", icon: ChartGantt, count: 0, tone: "grey" },
  ] as const;
  return (
    <aside className="sidebar" style={{ width }}>
      <nav aria-label="Views">
        {links.map(({ name, icon: Icon, count, tone }) => (
          <button key={name} type="button" className="item" aria-current={view === name} onClick={() => showView(name)}>
            <Icon data-tone="grey" />
            <span className="grow">{BINDINGS[name].label}</span>
            {count > 0 && (
              <span className="tag figure" data-tone={tone}>
                {count}
              </span>
            )}
            <kbd aria-hidden>{spell(BINDINGS[name])}</kbd>
          </button>
        ))}
      </nav>
      <div className="sidebar-line">
        <h2 className="label grow">Tasks</h2>
        <Button
          kind="quiet"
          icon={Import}
          title={`Import plans (${spell(BINDINGS.import)})`}
          onClick={() => openDialog("import")}
        >
          Import
        </Button>
        <Button kind="quiet" icon={Plus} title={`New task (${spell(BINDINGS.new)})`} onClick={() => openDialog("new")}>
          New
        </Button>
      </div>
      <div className="pane">
        <Tree />
      </div>
      <div className="sidebar-line sidebar-foot">
        <span className="grow muted small" title="Across all projects on this project’s machine">
          {limit === null ? used : `${used} of ${limit}`} agent slots in use
        </span>
        <IconButton icon={Keyboard} label="Keys (?)" onClick={() => openDialog("keys")} />
        <IconButton
          icon={Settings}
          label={`Settings (${spell(BINDINGS.settings)})`}
          aria-current={view === "settings"}
          onClick={() => showView("settings")}
        />
      </div>
      <hr
        className="splitter"
        aria-label="Sidebar width"
        aria-orientation="vertical"
        aria-valuenow={width}
        tabIndex={0}
        onPointerDown={(event) => {
          event.preventDefault();
          event.currentTarget.setPointerCapture(event.pointerId);
        }}
        onPointerMove={(event) =>
          event.currentTarget.hasPointerCapture(event.pointerId) && setSidebarWidth(event.clientX)
        }
        onKeyDown={({ key }) => setSidebarWidth(width + (key === "ArrowRight" ? 16 : key === "ArrowLeft" ? -16 : 0))}
      />
    </aside>
  );
}
