import { Plus, Users } from "lucide-react";
import type { Batch, Task } from "../api/generated";
import { useCommands } from "../commands/registry";
import { Button } from "../design/Button";
import { Menu, MenuItem } from "../design/overlays";
import { act, useOverview } from "../state/queries";
import { select } from "../state/remembered";
import { openDialog } from "../state/session";

/** Gives a batch to a coordinator, which supervises it from then on. */
export function HandOver({ batch }: { batch: Batch }) {
  const coordinators = useOverview().tasks.filter(({ role, state }) => role === "coordinator" && state !== "closed");
  const giveTo = (coordinator: Task) => async () => {
    if (await act("adopt", { batch: batch.id, coordinator: coordinator.id })) select(coordinator.id, "workers");
  };
  useCommands(
    coordinators.map((task) => ({ label: `Give this batch to ${task.title}`, group: "Queue", run: giveTo(task) })),
  );
  return (
    <Menu align="end" trigger={<Button icon={Users}>Give to a coordinator</Button>}>
      {coordinators.map((task) => (
        <MenuItem key={task.id} icon={Users} onSelect={giveTo(task)}>
          <span className="clip">{task.title}</span>
        </MenuItem>
      ))}
      <MenuItem icon={Plus} onSelect={() => openDialog("coordinator")}>
        {coordinators.length > 0 ? "Start another coordinator…" : "Start a coordinator first…"}
      </MenuItem>
    </Menu>
  );
}
