import {
  ChartGantt,
  Eye,
  House,
  Import,
  Inbox,
  Keyboard,
  LayoutGrid,
  ListTree,
  PanelLeftClose,
  PanelLeftOpen,
  Plus,
  Settings,
} from "lucide-react";
import { BINDINGS, type Binding, spell } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { Button, IconButton } from "../design/Button";
import { useEntries } from "../inbox/queue";
import { useOverview } from "../state/queries";
import { setSidebarWidth, showView, useRemembered } from "../state/remembered";
import { openDialog } from "../state/session";
import { Tree } from "../tree/Tree";
import { counts } from "./counts";
import { useSidebarFolded } from "./folding";

const withKey = (binding: Binding, label = binding.label) => `${label} (${spell(binding)})`;

function useLinks() {
  const { review } = counts(useOverview());
  const { entries } = useEntries();
  const isNeeded = entries.some(({ item }) => !item.for_parent && item.kind !== "notice");
  return [
    { name: "home", icon: House, count: 0, tone: "grey" },
    { name: "tasks", icon: ListTree, count: 0, tone: "grey" },
    { name: "inbox", icon: Inbox, count: entries.length, tone: isNeeded ? "amber" : "grey" },
    { name: "review", icon: Eye, count: review, tone: "violet" },
    { name: "grid", icon: LayoutGrid, count: 0, tone: "grey" },
    { name: "timeline", icon: ChartGantt, count: 0, tone: "grey" },
  ] as const;
}

export function Sidebar() {
  const [folded, setFolded] = useSidebarFolded();
  useCommands([{ ...BINDINGS.sidebar, run: () => setFolded(!folded) }]);
  return folded ? <Rail onUnfold={() => setFolded(false)} /> : <Unfolded onFold={() => setFolded(true)} />;
}

function Rail({ onUnfold }: { onUnfold(): void }) {
  const view = useRemembered((now) => now.view);
  return (
    <aside className="sidebar folded">
      <nav aria-label="Views">
        {useLinks().map(({ name, icon, count, tone }) => (
          <div key={name} className="row rail-link">
            <IconButton
              icon={icon}
              label={withKey(BINDINGS[name])}
              aria-current={view === name}
              onClick={() => showView(name)}
            />
            {count > 0 && (
              <span className="tag figure" data-tone={tone}>
                {count}
              </span>
            )}
          </div>
        ))}
        <IconButton icon={Plus} label={withKey(BINDINGS.new)} onClick={() => openDialog("new")} />
      </nav>
      <Tree folded />
      <Tools />
      <IconButton icon={PanelLeftOpen} label={withKey(BINDINGS.sidebar, "Unfold the sidebar")} onClick={onUnfold} />
    </aside>
  );
}

function Unfolded({ onFold }: { onFold(): void }) {
  const view = useRemembered((now) => now.view);
  const width = useRemembered((now) => now.sidebarWidth);
  // Here the tree itself leads to the tasks.
  const links = useLinks().filter(({ name }) => name !== "tasks");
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
        <Button kind="quiet" icon={Import} title={withKey(BINDINGS.import)} onClick={() => openDialog("import")}>
          Import
        </Button>
        <Button kind="quiet" icon={Plus} title={withKey(BINDINGS.new)} onClick={() => openDialog("new")}>
          New
        </Button>
      </div>
      <div className="pane">
        <Tree />
      </div>
      <div className="sidebar-line sidebar-foot">
        <IconButton icon={PanelLeftClose} label={withKey(BINDINGS.sidebar, "Fold the sidebar")} onClick={onFold} />
        <span className="grow" />
        <Tools />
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

function Tools() {
  const view = useRemembered((now) => now.view);
  return (
    <>
      <IconButton icon={Keyboard} label="Keys (?)" onClick={() => openDialog("keys")} />
      <IconButton
        icon={Settings}
        label={withKey(BINDINGS.settings)}
        aria-current={view === "settings"}
        onClick={() => showView("settings")}
      />
    </>
  );
}
