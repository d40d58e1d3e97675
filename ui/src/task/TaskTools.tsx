import { Ellipsis } from "lucide-react";
import type { ReactNode } from "react";
import type { Task } from "../api/generated";
import { spell } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { Button, IconButton } from "../design/Button";
import { Menu, MenuItem } from "../design/overlays";
import type { Action } from "./actions";
import { EditDialog } from "./EditDialog";
import { RedoDialog } from "./RedoDialog";
import { tryAction, worktreeActions } from "./worktreeActions";

/** The end of a task's header: Try it, the `children`, and a menu of the `more` actions and the worktree's. */
export function TaskTools({ task, more, children }: { task: Task; more: Action[]; children: ReactNode }) {
  const trying = tryAction(task);
  const inMenu = [...more, ...worktreeActions(task)];
  useCommands([trying, ...inMenu]);
  return (
    <>
      {trying.when && (
        <Button kind="quiet" icon={trying.icon} keys={spell(trying)} title={trying.label} onClick={trying.run}>
          {trying.short}
        </Button>
      )}
      {children}
      {inMenu.length > 0 && (
        <Menu align="end" trigger={<IconButton icon={Ellipsis} label="More actions" />}>
          {inMenu.map((action) => (
            <MenuItem key={action.label} icon={action.icon} onSelect={action.run}>
              <span className="grow">{action.label}</span>
              {spell(action) && <kbd aria-hidden>{spell(action)}</kbd>}
            </MenuItem>
          ))}
        </Menu>
      )}
      <EditDialog />
      <RedoDialog />
    </>
  );
}
