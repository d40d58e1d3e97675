// What the human should know before deciding.

import { FlaskConicalOff, GitCompareArrows, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { explain } from "../api/errors";
import type { FileChange, Task } from "../api/generated";
import { plural } from "../design/figures";
import { Notice } from "../design/states";
import { useOverview } from "../state/queries";
import { select } from "../state/remembered";
import { headline, sentence } from "../task/status";
import { useRadar } from "./useRadar";

type Props = { icon: LucideIcon; grave: boolean; label: string; children: ReactNode };

const Warning = ({ icon: Icon, grave, label, children }: Props) => (
  <section className={grave ? "notice error warning" : "notice warning"} aria-label={label}>
    <Icon />
    <div className="grow">{children}</div>
  </section>
);

const Paths = ({ paths }: { paths: string[] }) => <code className="verbatim">{paths.join(", ")}</code>;

export function TestsRemoved({ files }: { files: FileChange[] }) {
  const losing = files.filter((file) => file.tests_removed > 0);
  if (losing.length === 0) return null;
  const count = losing.reduce((sum, file) => sum + file.tests_removed, 0);
  return (
    <Warning icon={FlaskConicalOff} grave label="Tests removed">
      <strong>{plural(count, "test")} removed</strong> from <Paths paths={losing.map(({ path }) => path)} />
    </Warning>
  );
}

/** `head` names the work on screen, if that can change. */
export function Conflicts({ task, head }: { task: Task; head?: string }) {
  const { tasks } = useOverview();
  const radar = useRadar(head);
  if (radar.error) return <Notice title="Conflicts could not be looked for" text={explain(radar.error).message} />;
  const conflicts = radar.data?.conflicts.find((its) => its.task === task.id);
  if (!conflicts) return null;
  const { with_target, with_tasks } = conflicts;
  return (
    <Warning icon={GitCompareArrows} grave={with_target.length > 0} label="Conflicts">
      {with_target.length > 0 && (
        <p>
          <strong>Conflicts with {task.target}</strong> in <Paths paths={with_target} />
        </p>
      )}
      {with_tasks.map((clash) => (
        <p key={clash.task}>
          Will conflict with{" "}
          <button type="button" className="task-link" onClick={() => select(clash.task, "changes")}>
            {tasks.find(({ id }) => id === clash.task)?.title ?? clash.task}
          </button>{" "}
          in <Paths paths={clash.files} />
        </p>
      ))}
    </Warning>
  );
}

export const Flag = ({ task }: { task: Task }) =>
  task.flag && <Notice error title={`Unapproved commits are on ${task.target}`} text={sentence(task.flag)} />;

export const CameBack = ({ task }: { task: Task }) =>
  task.sent_back && <Notice title="This went back to its agent, and has been fixed" text={headline(task.sent_back)} />;
