import "./commands.css";
import { Command } from "cmdk";
import { Workflow } from "lucide-react";
import { use, useState } from "react";
import { Modal } from "../design/overlays";
import { HostTag } from "../hosts/standing";
import { useProjects } from "../state/projects";
import { OverviewContext } from "../state/queries";
import { select, showProject, useRemembered } from "../state/remembered";
import { closeDialog } from "../state/session";
import { StatusIcon } from "../task/status";
import { batchKey } from "../tree/rows";
import { BINDINGS, spell } from "./keys";
import { available } from "./registry";

const MOST_TASKS = 30;
const MOST_RUNS = 10;
/** The first entry is one Enter away, so it must not be one that approves or answers. */
const ORDER = ["Create", "Go to", "Inbox", "Review", "Task", "Queue", "Terminal", "Anywhere"];
const rank = (group: string) => (ORDER.includes(group) ? ORDER.indexOf(group) : ORDER.length);

export function Palette() {
  const [search, setSearch] = useState("");
  const overview = use(OverviewContext);
  const projects = useProjects();
  const shown = useRemembered((now) => now.repo);
  const words = search.toLowerCase().split(/\s+/);
  const found = (text: string) => words.every((word) => text.toLowerCase().includes(word));

  const commands = available().filter(
    ({ group, label, repeats }) => !repeats && label !== BINDINGS.palette.label && found(`${group} ${label}`),
  );
  const groups = [...new Set(commands.map(({ group }) => group))].sort((a, b) => rank(a) - rank(b));
  const tasks =
    overview?.tasks.filter((task) => found(task.title) || task.id.startsWith(search)).slice(0, MOST_TASKS) ?? [];
  const runs = overview?.batches.filter(({ pipeline, title }) => pipeline && found(title)).slice(-MOST_RUNS) ?? [];
  const others = projects.filter(({ place, host, path }) => place !== shown && found(`${host ?? ""} ${path}`));

  const choose = (run: () => unknown) => () => {
    closeDialog();
    // Once the dialog has let go of the focus.
    setTimeout(run);
  };

  return (
    <Modal bare title="Command palette" onClose={closeDialog}>
      <Command className="palette pane" label="Command palette" shouldFilter={false} vimBindings={false} loop>
        <Command.Input value={search} onValueChange={setSearch} placeholder="Run a command, or find a task…" />
        <Command.List className="scroll">
          <Command.Empty>Nothing matches.</Command.Empty>
          {groups.map((group) => (
            <Command.Group key={group} heading={group}>
              {commands
                .filter((command) => command.group === group)
                .map((command) => (
                  <Command.Item
                    key={command.label}
                    value={`${group} ${command.label}`}
                    className="item"
                    onSelect={choose(command.run)}
                  >
                    <span className="grow clip">{command.label}</span>
                    {spell(command) && <kbd>{spell(command)}</kbd>}
                  </Command.Item>
                ))}
            </Command.Group>
          ))}
          {runs.length > 0 && (
            <Command.Group heading="Pipeline runs">
              {runs.toReversed().map(({ id, title, pipeline }) => (
                <Command.Item key={id} value={id} className="item" onSelect={choose(() => select(batchKey(id)))}>
                  <Workflow data-tone="grey" />
                  <span className="grow clip">{title}</span>
                  <span className="muted small">{pipeline?.state}</span>
                </Command.Item>
              ))}
            </Command.Group>
          )}
          {tasks.length > 0 && (
            <Command.Group heading="Tasks">
              {tasks.map((task) => (
                <Command.Item key={task.id} value={task.id} className="item" onSelect={choose(() => select(task.id))}>
                  <StatusIcon task={task} />
                  <span className="clip">{task.title}</span>
                </Command.Item>
              ))}
            </Command.Group>
          )}
          {others.length > 0 && (
            <Command.Group heading="Projects">
              {others.map(({ place, host, name, path }) => (
                <Command.Item key={place} value={place} className="item" onSelect={choose(() => showProject(place))}>
                  {name}
                  <HostTag host={host} />
                  <span className="grow clip muted small">{path}</span>
                </Command.Item>
              ))}
            </Command.Group>
          )}
        </Command.List>
      </Command>
    </Modal>
  );
}
