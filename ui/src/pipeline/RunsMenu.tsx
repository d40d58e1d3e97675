import { Plus, Workflow } from "lucide-react";
import { Button } from "../design/Button";
import { Menu, MenuItem } from "../design/overlays";
import { useOverview } from "../state/queries";
import { select } from "../state/remembered";
import { openDialog } from "../state/session";
import { batchKey } from "../tree/rows";
import { RUN_STATES } from "./states";

/** Leads to the graph of each of the project's runs. */
export function RunsMenu() {
  const runs = useOverview().batches.flatMap(({ id, title, pipeline }) =>
    pipeline ? { id, title, ...RUN_STATES[pipeline.state] } : [],
  );
  return (
    <Menu
      align="end"
      trigger={
        <Button kind="quiet" icon={Workflow}>
          Pipelines
        </Button>
      }
    >
      {runs.toReversed().map(({ id, title, icon, label, tone }) => (
        <MenuItem key={id} icon={icon} onSelect={() => select(batchKey(id))}>
          <span className="grow clip">{title}</span>
          <span className="small" data-tone={tone}>
            {label}
          </span>
        </MenuItem>
      ))}
      <MenuItem icon={Plus} onSelect={() => openDialog("pipeline")}>
        Run pipeline…
      </MenuItem>
    </Menu>
  );
}
