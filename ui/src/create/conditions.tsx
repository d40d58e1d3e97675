// What a task waits for, and what it must pass.

import { X } from "lucide-react";
import { IconButton } from "../design/Button";
import { Field, Input, Select } from "../design/fields";
import { useOverview, useRead } from "../state/queries";
import { isComplete, StatusIcon } from "../task/status";

type CheckProps = { target: string | undefined; value: string; onText(text: string): void };

export function CheckField({ target, value, onText }: CheckProps) {
  const settings = useRead("settings", { target }).data;
  const offered = settings?.trust?.trusted === false ? null : settings?.repository.check;
  const standing = settings?.project.check ?? offered;
  return (
    <Field label="Check that the work must pass">
      <Input
        className="input mono"
        placeholder={standing || "Optional, such as npm test"}
        value={value}
        onText={onText}
      />
    </Field>
  );
}

type AfterProps = { after: string[]; onChange(after: string[]): void };

export function AfterField({ after, onChange }: AfterProps) {
  const open = useOverview().tasks.filter(
    (task) => task.role === "worker" && task.state !== "closed" && !isComplete(task) && !after.includes(task.id),
  );
  return (
    <Field label="Start after">
      <Select value="" disabled={open.length === 0} onText={(id) => id && onChange([...after, id])}>
        <option value="">{after.length > 0 ? "Add another task…" : "No other task"}</option>
        {open.map(({ id, title }) => (
          <option key={id} value={id}>
            {title}
          </option>
        ))}
      </Select>
    </Field>
  );
}

export function AfterList({ after, onChange }: AfterProps) {
  const chosen = useOverview().tasks.filter(({ id }) => after.includes(id));
  if (chosen.length === 0) return null;
  return (
    <div className="row chips">
      <span className="muted small">Waits until these land:</span>
      {chosen.map((task) => (
        <span key={task.id} className="row chip small">
          <StatusIcon task={task} />
          <span className="clip">{task.title}</span>
          <IconButton
            icon={X}
            label={`Do not wait for ${task.title}`}
            onClick={() => onChange(after.filter((id) => id !== task.id))}
          />
        </span>
      ))}
    </div>
  );
}
