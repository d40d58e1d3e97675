import { Import, MousePointerClick, Plus, Sprout } from "lucide-react";
import { lazy, useEffect } from "react";
import { Chosen } from "../bulk/Chosen";
import { BINDINGS, spell } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { Button } from "../design/Button";
import { Boundary, Empty } from "../design/states";
import { GridView } from "../grid/GridView";
import { HomeView } from "../home/HomeView";
import { InboxView } from "../inbox/InboxView";
import { PhoneWorkspace } from "../phone/PhoneWorkspace";
import { usePhone } from "../phone/size";
import { useForgetLandedMessages } from "../review/commitMessage";
import { ReviewView } from "../review/ReviewView";
import { useOverview } from "../state/queries";
import { select, showView, useRemembered, useSelected } from "../state/remembered";
import { openDialog } from "../state/session";
import { TaskView } from "../task/TaskView";
import { BatchView } from "../tree/BatchView";
import { focusFilter } from "../tree/filter";
import { batchKey, treeRows } from "../tree/rows";
import { useSelection } from "../tree/selection";
import { Header } from "./Header";
import { Sidebar } from "./Sidebar";

const VIEWS = {
  home: HomeView,
  tasks: Tasks,
  inbox: InboxView,
  review: ReviewView,
  grid: GridView,
  timeline: lazy(() => import("../timeline/TimelineView")),
  settings: lazy(() => import("../settings/SettingsView")),
};

export function Workspace() {
  const view = useRemembered((now) => now.view);
  const View = VIEWS[view] ?? Tasks;
  const { tasks } = useOverview();
  const isPhone = usePhone();
  useForgetLandedMessages(tasks);
  useCommands([
    { ...BINDINGS.new, run: () => openDialog("new") },
    { ...BINDINGS.import, run: () => openDialog("import") },
    { ...BINDINGS.filter, when: tasks.length > 0, run: focusFilter },
    { label: "Run pipeline…", group: "Create", run: () => openDialog("pipeline") },
    ...(["home", "tasks", "inbox", "review", "grid", "timeline", "settings"] as const).map((name) => ({
      ...BINDINGS[name],
      run: () => showView(name),
    })),
  ]);
  const page = (
    <Boundary key={view} what="the view">
      <View />
    </Boundary>
  );
  if (isPhone) return <PhoneWorkspace>{page}</PhoneWorkspace>;
  return (
    <>
      <Header />
      <div className="workspace">
        <Sidebar />
        <main className="pane">{page}</main>
      </div>
    </>
  );
}

function Tasks() {
  const ids = useSelection((now) => now.ids);
  return ids ? <Chosen ids={ids} /> : <Shown />;
}

function Shown() {
  const overview = useOverview();
  const selected = useSelected();
  const first = selected ? undefined : treeRows(overview, {}).find(({ kind }) => kind !== "fold")?.key;
  useEffect(() => {
    if (first) select(first);
  }, [first]);

  const task = overview.tasks.find(({ id }) => id === selected);
  const batch = overview.batches.find(({ id }) => batchKey(id) === selected);
  if (task) return <TaskView key={task.id} task={task} />;
  if (batch) return <BatchView key={batch.id} batch={batch} />;
  if (overview.tasks.length > 0)
    return (
      <Empty icon={MousePointerClick} title="Choose a task" text="Its terminal, changes and messages appear here." />
    );
  return (
    <Empty
      icon={Sprout}
      title={`Start work in ${overview.project.name}`}
      text="Each task is one agent in its own worktree. Import a folder of Markdown plans to run them a few at a time."
    >
      <Button kind="primary" icon={Import} keys={spell(BINDINGS.import)} onClick={() => openDialog("import")}>
        Import plans
      </Button>
      <Button icon={Plus} keys={spell(BINDINGS.new)} onClick={() => openDialog("new")}>
        New task
      </Button>
    </Empty>
  );
}
