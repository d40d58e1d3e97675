import { QueryClientProvider } from "@tanstack/react-query";
import { render } from "@testing-library/react";
import type { ReactNode } from "react";
import type { Batch, InboxItem, Overview, Submission, Task } from "../api/generated";
import { useKeyboard } from "../commands/registry";
import { queries } from "../state/queries";

const usage = { input_tokens: null, output_tokens: null, cost_usd: null };
const slots = { used: 0, limit: 5, paused: false };

export const task = (id: string, fields: Partial<Task> = {}): Task => ({
  id,
  name: id,
  title: id,
  project: "shop",
  batch: null,
  parent: null,
  role: "worker",
  agent: "claude",
  model: null,
  mode: "interactive",
  state: "running",
  interview: false,
  activity: null,
  reason: null,
  actions: [],
  blocked: false,
  sent_back: null,
  retry_at: null,
  purpose: "work",
  read_only: false,
  inputs: [],
  from: null,
  verdict: null,
  attempt: null,
  result_hash: null,
  sandbox: null,
  alive: false,
  run: 0,
  branch: id,
  worktree: null,
  folder: null,
  target: "main",
  base: null,
  plan: null,
  after: [],
  slots: null,
  summary: null,
  submission: null,
  evidence: null,
  landed: null,
  reverted: null,
  pull_request: null,
  flag: null,
  port: null,
  exit_code: null,
  usage,
  created_at: 0,
  started_at: null,
  finished_at: null,
  active_at: null,
  server: null,
  doing: null,
  run_started_at: null,
  ...fields,
});

export const batch = (id: string): Batch => ({
  id,
  title: id,
  slots,
  usage,
  join: "all",
  winner: null,
  budget_usd: null,
  deadline_at: null,
  pipeline: null,
});

export const submission = (number: number): Submission => ({
  number,
  commit: `commit-${number}`,
  base: "base",
  summary: `Summary ${number}`,
  message: `Subject ${number}\n\nBody ${number}`,
  stat: { files: 0, additions: 0, deletions: 0 },
  check: null,
  opinion: null,
  created_at: 0,
});

export const item = (id: number, fields: Partial<InboxItem> = {}): InboxItem => ({
  id,
  task: "a",
  kind: "question",
  text: "Which?",
  options: ["Red", "Blue"],
  permission: null,
  descriptions: [],
  recommended: [],
  multiple: false,
  for_parent: false,
  unblocks: 0,
  created_at: 0,
  ...fields,
});

export const overview = (tasks: Task[], fields: Partial<Overview> = {}): Overview => ({
  project: { id: "shop", name: "shop", path: "/shop" },
  tasks,
  batches: [],
  inbox: [],
  trains: [],
  machine: slots,
  cursor: 0,
  ...fields,
});

function Page({ children }: { children: ReactNode }) {
  useKeyboard();
  return <QueryClientProvider client={queries}>{children}</QueryClientProvider>;
}

export function show(part: ReactNode) {
  queries.clear();
  return render(part, { wrapper: Page });
}
