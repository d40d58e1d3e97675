import { Trash2 } from "lucide-react";
import { useState } from "react";
import { Button } from "../design/Button";
import { Select } from "../design/fields";
import { bytes } from "../design/figures";
import { Pending, Refusal } from "../design/states";
import { useOverview, useRead, useRequest } from "../state/queries";
import { select } from "../state/remembered";
import { StatusIcon } from "../task/status";
import { Group, Options, Row } from "./rows";

const PARTS = [
  ["worktrees", "Worktrees", "blue"],
  ["trash", "Trash", "amber"],
  ["scratch", "Checks and landing", "violet"],
  ["logs", "Logs", "green"],
] as const;
const AGES = { 0: "All of it", 1: "Older than a day", 7: "Older than a week", 30: "Older than 30 days" };
const LARGEST = 8;

export function Storage() {
  const { project, tasks } = useOverview();
  const read = useRead("disk_use", {});
  const [days, setDays] = useState("7");
  const clearing = useRequest("clear_trash", () => read.refetch());
  const use = read.data;
  if (!use) return <Pending read={read} what="the disk use" />;
  const total = PARTS.reduce((sum, [part]) => sum + use[part], 0);
  const largest = use.tasks.slice(0, LARGEST).flatMap(({ task: id, bytes }) => {
    const task = tasks.find((task) => task.id === id);
    return task ? [{ task, size: bytes }] : [];
  });
  return (
    <>
      <Group title="Disk use" text={`${bytes(total)} for ${project.name}`}>
        <div className="setting-note stack">
          <div className="progress disk">
            {PARTS.map(([part, , tone]) => (
              <span key={part} data-tone={tone} style={{ width: `${(100 * use[part]) / (total || 1)}%` }} />
            ))}
          </div>
          <ul className="legend">
            {PARTS.map(([part, label, tone]) => (
              <li key={part} className="row">
                <i className="swatch" data-tone={tone} />
                {label} <span className="muted figure">{bytes(use[part])}</span>
              </li>
            ))}
          </ul>
        </div>
        <Row
          label="Trash to clear"
          detail="Landed and closed tasks can still be restored afterwards, without their ignored files"
        >
          {(id) => (
            <>
              <Select id={id} value={days} onText={setDays}>
                <Options of={AGES} />
              </Select>
              <Button
                icon={Trash2}
                disabled={use.trash === 0 || clearing.isPending}
                onClick={() => clearing.mutate({ older_than_days: Number(days) })}
              >
                Clear
              </Button>
            </>
          )}
        </Row>
        {clearing.isSuccess && (
          <p className="setting-note muted" role="status">
            {clearing.data === 0 ? "Nothing in the trash is that old." : `Freed ${bytes(clearing.data)}.`}
          </p>
        )}
        <Refusal error={clearing.error} />
      </Group>
      {largest.length > 0 && (
        <Group title="Largest tasks">
          {largest.map(({ task, size }) => (
            <button key={task.id} type="button" className="item" onClick={() => select(task.id)}>
              <StatusIcon task={task} />
              <span className="grow clip">{task.title}</span>
              <span className="muted figure">{bytes(size)}</span>
            </button>
          ))}
        </Group>
      )}
    </>
  );
}
