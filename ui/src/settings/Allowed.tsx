import { Button } from "../design/Button";
import { Refusal } from "../design/states";
import { act, useRead } from "../state/queries";
import { Group } from "./rows";

export function Allowed() {
  const read = useRead("grants", {});
  return (
    <Group title="Allowed for a batch" text="What you have let every task of a batch do without asking.">
      {read.data?.map(({ id, permission, batch_title }) => (
        <div key={id} className="setting-note row">
          {permission.kind === "command" ? (
            <code className="grow verbatim">{permission.command}</code>
          ) : (
            <span className="grow">Edits in the worktree</span>
          )}
          <span className="clip muted small">{batch_title}</span>
          <Button onClick={() => act("withdraw_grant", { id })}>Withdraw</Button>
        </div>
      ))}
      {read.data?.length === 0 && (
        <p className="setting-note muted">Nothing yet. A permission request in the inbox offers this.</p>
      )}
      <Refusal error={read.error} />
    </Group>
  );
}
