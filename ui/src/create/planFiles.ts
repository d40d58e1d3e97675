// Every file of an import, with what becomes of it.

import type { PlanEntry, PlanPreview, Skipped } from "../api/generated";
import { plural } from "../design/figures";

export type PlanFile = {
  path: string;
  /** Null for a file that was not read as a plan. */
  title: string | null;
  fate: "runs" | "done" | "skipped" | "unreadable";
  /** Why it is left out. */
  reason: string | null;
  after: string[];
  warnings: string[];
  /** It is left out only on a guess, which naming it overrules. */
  canRunAnyway: boolean;
};

const NAME_IT = /[;,]? name (the file|it) to run it$/;
const IS_DONE = /^(marked as done|done:)/;
const IS_BYSTANDER = /^it is (not a Markdown file|(in )?a subfolder|beside the specs)/;
const IS_FOLDER = /^it is a subfolder/;

const ofPlan = ({ path, title, skip, after, warnings }: PlanEntry): PlanFile => ({
  path,
  title,
  fate: skip === null ? "runs" : IS_DONE.test(skip) ? "done" : "skipped",
  reason: skip?.replace(NAME_IT, "") ?? null,
  after: skip === null ? after : [],
  warnings,
  canRunAnyway: skip !== null && NAME_IT.test(skip),
});

const ofOther = ({ path, reason }: Skipped): PlanFile => ({
  path,
  title: null,
  fate: IS_BYSTANDER.test(reason) ? "skipped" : "unreadable",
  reason,
  after: [],
  warnings: [],
  canRunAnyway: false,
});

/** A plan that cannot be read comes first, where hundreds of other files cannot bury it. */
export function planFiles({ plans, rejected }: PlanPreview) {
  const others = rejected.map(ofOther);
  const that = (fate: PlanFile["fate"]) => others.filter((file) => file.fate === fate);
  return [...that("unreadable"), ...plans.map(ofPlan), ...that("skipped")];
}

/** A very large subfolder is one entry, and is not a file. */
export function countFiles(entries: { reason: string | null }[]) {
  const folders = entries.filter(({ reason }) => IS_FOLDER.test(reason ?? "")).length;
  return plural(entries.length - folders, "file") + (folders > 0 ? ` and ${plural(folders, "folder")}` : "");
}

export const plansToRun = (preview?: PlanPreview) => preview?.plans.filter(({ skip }) => skip === null) ?? [];
