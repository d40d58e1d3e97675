// The part that a task plays in a composition, and what follows from it for the human.

import type { Purpose, Task } from "../api/generated";

export const PURPOSES: Record<Purpose, string | null> = {
  work: null,
  entrant: "One of several tries",
  loser: "A try that did not win",
  link: "A link in a chain",
  piece: "A piece of a larger change",
  step: "A pipeline’s step",
  judge: "A judge",
  gather: "Brings other tasks’ work to review",
};

/** Its work is an end in itself. Any other task serves one that is, and is never reviewed by itself. */
export const standsAlone = ({ purpose }: Pick<Task, "purpose">) => purpose === "work" || purpose === "gather";

/** Its failure is an outcome that its composition deals with. If that cannot go on, the inbox says so. */
export const mayFail = ({ purpose }: Pick<Task, "purpose">) => ["entrant", "loser", "step", "judge"].includes(purpose);

/** A step that only checks, or a task that only gathers. It names an agent, and never starts it. */
export const ranNoAgent = ({ purpose, run, submission }: Task) =>
  (purpose === "step" || purpose === "gather") && run === 0 && submission !== null;

/** It has played its part. */
export const isSpent = (task: Task) =>
  !standsAlone(task) && (task.state === "done" || (mayFail(task) && ["failed", "stopped"].includes(task.state)));

/** Why a task that is not closed has no worktree, and the task that has it now, if any. */
export function whereItWent(task: Task, tasks: Task[]) {
  if (task.worktree !== null || task.state === "closed") return null;
  if (task.landed)
    return { text: "Its worktree was put away when it landed. Restore brings it back.", heir: undefined };
  const handsOn = ["step", "link", "gather"].includes(task.purpose);
  const heirOf = (giver: Task) => tasks.findLast(({ from, batch }) => from === giver.id && batch === giver.batch);
  let heir = handsOn ? heirOf(task) : undefined;
  while (heir && heir.worktree === null && heirOf(heir)) heir = heirOf(heir);
  return heir?.worktree
    ? { text: `Its worktree was handed on, and is now with “${heir.title}”.`, heir }
    : { text: "Its worktree was cleared away once it had played its part.", heir: undefined };
}
