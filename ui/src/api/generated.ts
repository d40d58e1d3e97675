// Generated from crates/api by `UPDATE=1 cargo test --workspace`. Do not edit.

export type Calls = {
  engine_status: { params: GetEngineStatus; reply: EngineStatus };
  engine_stop: { params: StopEngine; reply: null };
  agents: { params: ListAgents; reply: Array<AgentInfo> };
  set_up_agent: { params: SetUpAgent; reply: null };
  doctor: { params: Doctor; reply: Array<Finding> };
  projects: { params: ListProjects; reply: Array<Project> };
  open_project: { params: OpenProject; reply: Project };
  branches: { params: GetBranches; reply: Branches };
  overview: { params: GetOverview; reply: Overview };
  task: { params: GetTask; reply: TaskDetail };
  read: { params: Read; reply: Page };
  changes: { params: GetChanges; reply: Changes };
  patch: { params: GetPatch; reply: Page };
  await_changes: { params: AwaitChanges; reply: Changes };
  blob: { params: GetBlob; reply: string };
  mark_viewed: { params: MarkViewed; reply: null };
  save_comment: { params: SaveComment; reply: Array<Comment> };
  radar: { params: GetRadar; reply: Radar };
  revert: { params: Revert; reply: Task };
  settings: { params: GetSettings; reply: Settings };
  set_setting: { params: SetSetting; reply: null };
  trust: { params: Trust; reply: null };
  disk_use: { params: GetDiskUse; reply: DiskUse };
  clear_trash: { params: ClearTrash; reply: number };
  events: { params: GetEvents; reply: Array<Event> };
  new_task: { params: NewTask; reply: Task };
  preview_plans: { params: PreviewPlans; reply: PlanPreview };
  spawn: { params: Spawn; reply: Spawned };
  sample: { params: StartSample; reply: Project };
  stop: { params: Stop; reply: Array<Stopped> };
  stop_all: { params: StopAll; reply: Array<Stopped> };
  resume: { params: Resume; reply: Task };
  finish: { params: Finish; reply: Task };
  close: { params: Close; reply: Task };
  restore: { params: Restore; reply: Task };
  set_limits: { params: SetLimits; reply: null };
  adopt: { params: Adopt; reply: Array<Task> };
  approve: { params: Approve; reply: Task };
  request_changes: { params: RequestChanges; reply: Message };
  report: { params: Report; reply: Task };
  send: { params: SendMessage; reply: Message };
  deliver: { params: Deliver; reply: Message };
  withdraw: { params: Withdraw; reply: Message };
  converse: { params: Converse; reply: Conversation };
  await_reply: { params: AwaitReply; reply: Conversation };
  ask: { params: Ask; reply: Asked };
  await_answer: { params: AwaitAnswer; reply: Asked };
  answer: { params: Answer; reply: null };
  dismiss: { params: Dismiss; reply: null };
};

/**
 * What a task's agent is doing.
 */
export type Activity = "starting" | "working" | "idle" | "question" | "permission" | "rate_limited" | "parked" | "unknown";

/**
 * Makes a coordinator the parent of a batch's tasks.
 */
export type Adopt = { batch: string, 
/**
 * By default the calling coordinator.
 */
coordinator?: string, };

export type AgentInfo = { name: string, label: string, mode: Mode, 
/**
 * The one used when none is named.
 */
default: boolean, 
/**
 * Where its program is. Null if it was not found.
 */
path: string | null, problem: ApiError | null, };

export type AgentSettings = { command: Array<string>, args: Array<string>, env: { [key in string]: string }, mode: Mode, model: string | null, 
/**
 * The built-in agent that this one is a variant of.
 */
cli: string | null, };

export type Answer = { item: number, 
/**
 * One of the item's options, an option's number from 1, or free text for a question.
 */
answer: string, 
/**
 * For a question: also tell the other unfinished tasks of the batch.
 */
whole_batch?: boolean, };

export type ApiError = { code: ErrorCode, message: string, hint: string, };

export type Approve = { task: string, 
/**
 * The submission that was reviewed. Refused if a newer one has replaced it.
 */
submission?: number, };

/**
 * The calling agent asks a question. `await_answer` waits for the answer.
 */
export type Ask = { question: string, options?: Array<string>, 
/**
 * Ask the task's coordinator, if it has one.
 */
parent?: boolean, };

export type Asked = { item: number, 
/**
 * Null if nobody answered in time. The answer then arrives as a message.
 */
answer: string | null, };

export type AwaitAnswer = { item: number, timeout_s: number, };

/**
 * Returns the worktree's changes once its files differ from `head`, or after 50 s.
 */
export type AwaitChanges = { task: string, head: string, };

export type AwaitReply = { message: number, timeout_s: number, };

export type Batch = { id: BatchId, title: string, slots: Slots, usage: Usage, };

export type BatchId = string;

/**
 * Where new tasks would start from and land.
 */
export type Branches = { target: string, 
/**
 * The target's tip.
 */
commit: string, all: Array<string>, };

/**
 * Sent to subscribers after each commit. It says where to look, not what changed.
 */
export type Changed = { 
/**
 * Null: anything may have changed.
 */
project: ProjectId | null, };

export type Changes = { 
/**
 * The submission shown; null for the worktree as it is now.
 */
submission: number | null, 
/**
 * The submission that the human looked at before this one. Pass it as `since` for a second look.
 */
previous: number | null, 
/**
 * Set if only the changes since that submission are shown.
 */
since: number | null, base: string, head: string, files: Array<FileChange>, comments: Array<Comment>, };

export type CheckResult = { command: string, passed: boolean, duration_ms: number, };

export type Clash = { task: TaskId, files: Array<string>, };

/**
 * Deletes the folders of this project's closed tasks. All but their ignored files can still be restored.
 */
export type ClearTrash = { older_than_days: number, };

/**
 * Stops the task and puts its worktree away. `restore` undoes it.
 */
export type Close = { task: string, };

/**
 * A line comment that has not been sent yet.
 */
export type Comment = { id: number, path: string, side: Side, line: number, quote: string, text: string, };

export type Conflicts = { task: TaskId, 
/**
 * Files that conflict with its target as that is now.
 */
with_target: Array<string>, with_tasks: Array<Clash>, };

export type Conversation = { task: Task, message: Message, 
/**
 * Null until the agent has answered the message.
 */
reply: string | null, 
/**
 * There is nothing more to wait for.
 */
is_over: boolean, };

/**
 * Sends `spec.prompt` to the conversation called `name`, which is made on first use.
 */
export type Converse = { name: string, spec: TaskSpec, };

/**
 * The human vouches that a queued message can be typed now. Refused while a dialog is open.
 */
export type Deliver = { message: number, };

export type DiffStat = { files: number, additions: number, deletions: number, };

/**
 * In bytes, for one project.
 */
export type DiskUse = { worktrees: number, trash: number, scratch: number, logs: number, 
/**
 * The largest first.
 */
tasks: Array<TaskDiskUse>, };

/**
 * Clears an item that needs no answer.
 */
export type Dismiss = { item: number, };

export type Doctor = Record<symbol, never>;

export type EngineStatus = { pid: number, started_at: number, version: string, home: string, config: string, 
/**
 * Agents whose process is running, in all projects.
 */
agents: number, 
/**
 * Tasks that are queued, running, checking or landing, in all projects.
 */
busy: number, };

export type ErrorCode = "invalid_input" | "invalid_config" | "not_a_repository" | "no_commits" | "no_plans" | "unknown_agent" | "missing_agent" | "not_found" | "wrong_state" | "forbidden" | "untrusted" | "limit_exceeded" | "unsupported" | "timeout" | "git" | "storage" | "engine_unavailable";

/**
 * Something that happened to a task.
 */
export type Event = { 
/**
 * Rises by one with each event, across all projects.
 */
seq: number, task: TaskId, state: State, activity: Activity | null, 
/**
 * The task's coordinator should hear of this: it finished, failed, stopped or needs an answer.
 */
notable: boolean, at: number, };

export type FileChange = { path: string, 
/**
 * Set for a rename.
 */
old_path: string | null, status: FileStatus, binary: boolean, 
/**
 * For `blob`.
 */
old_blob: string | null, new_blob: string | null, 
/**
 * Changes whenever the file does.
 */
version: string, viewed: boolean, 
/**
 * A lock file or a generated one, which starts collapsed.
 */
generated: boolean, 
/**
 * How many fewer tests it declares than before; at least 1 for a deleted test file.
 */
tests_removed: number, additions: number, deletions: number, };

export type FileStatus = "added" | "modified" | "deleted" | "renamed";

/**
 * One line of `coppice doctor`.
 */
export type Finding = { subject: string, level: Level, text: string, fix: string | null, };

/**
 * The human says that a task is finished: its work is submitted as it stands.
 */
export type Finish = { task: string, };

/**
 * One version of a file, in base64; 8 MiB at most.
 */
export type GetBlob = { task: string, id: string, };

export type GetBranches = Record<symbol, never>;

export type GetChanges = { task: string, 
/**
 * Show the worktree as it is now, even if a submission waits.
 */
live?: boolean, 
/**
 * Show only what has changed since this earlier submission, leaving out what came from the target.
 */
since?: number, };

export type GetDiskUse = Record<symbol, never>;

export type GetEngineStatus = Record<symbol, never>;

/**
 * The caller's events after `cursor`, oldest first; at most 10,000.
 */
export type GetEvents = { cursor?: number, notable_only?: boolean, };

export type GetOverview = Record<symbol, never>;

/**
 * The unified diff between two objects that `changes` named.
 */
export type GetPatch = { task: string, base: string, head: string, 
/**
 * Only these files. Give both names of a renamed one.
 */
paths?: Array<string>, offset?: number, };

/**
 * Tries the merges of all open tasks, in memory.
 */
export type GetRadar = Record<symbol, never>;

export type GetSettings = { 
/**
 * The branch to read the repository's own settings from.
 */
target?: string, };

export type GetTask = { task: string, };

export type InboxItem = { id: number, task: TaskId, kind: InboxKind, text: string, 
/**
 * Answers to choose from. A `question` also takes free text; the CLIs' own dialogs take
 * only these, and with none must be answered in the terminal.
 */
options: Array<string>, 
/**
 * It was asked of the task's coordinator. The human may answer too.
 */
for_parent: boolean, 
/**
 * Queued tasks that wait on this one, or on its slot.
 */
unblocks: number, created_at: number, };

export type InboxKind = "question" | "dialog" | "permission" | "idle" | "undelivered" | "failed" | "paused" | "unapproved" | "notice";

export type LandMethod = "squash" | "merge" | "rebase" | "pull_request";

export type Level = "ok" | "warning" | "problem";

export type ListAgents = Record<symbol, never>;

export type ListProjects = Record<symbol, never>;

/**
 * The mark lasts until the file's `version` changes.
 */
export type MarkViewed = { task: string, path: string, version: string, viewed: boolean, };

export type Message = { id: number, task: TaskId, from: Sender, text: string, receipt: Receipt, 
/**
 * Why it is still queued, or unconfirmed.
 */
reason: string | null, created_at: number, };

/**
 * An `interactive` agent finishes by reporting; a `print` agent also by exiting 0.
 */
export type Mode = "interactive" | "print";

export type NewTask = { spec: TaskSpec, 
/**
 * For a coordinator: the most workers it may ever run at once.
 */
max_parallel?: number, 
/**
 * Adopt this existing branch. With an empty prompt no agent runs, and it goes straight to review.
 */
branch?: string, 
/**
 * The branch to start from and land on.
 */
target?: string, 
/**
 * A shell command that a submission must pass.
 */
check?: string, };

/**
 * Remembers the request's repository as a project.
 */
export type OpenProject = Record<symbol, never>;

/**
 * Everything about one project at one moment.
 */
export type Overview = { project: Project, 
/**
 * In queue order.
 */
tasks: Array<Task>, batches: Array<Batch>, 
/**
 * Open items, the one that unblocks most first.
 */
inbox: Array<InboxItem>, 
/**
 * Across all projects.
 */
machine: Slots, 
/**
 * The last event that this overview includes.
 */
cursor: number, };

export type Page = { text: string, 
/**
 * The offset of the next page, if there is one.
 */
next: number | null, total_bytes: number, };

export type PlanEntry = { path: string, title: string, after: Array<string>, 
/**
 * Why importing would leave it out.
 */
skip: string | null, 
/**
 * The state of the task that an earlier import made of it.
 */
state: State | null, };

export type PlanPreview = { 
/**
 * In natural order.
 */
plans: Array<PlanEntry>, rejected: Array<Skipped>, 
/**
 * The template that was applied.
 */
template: string, 
/**
 * The prompt that the first plan would get.
 */
example: string, };

export type PreviewPlans = { 
/**
 * Markdown files, or folders of them; absolute, or relative to the repository.
 */
plans: Array<string>, 
/**
 * `{plan}`, `{path}` and `{title}` are filled in.
 */
template?: string, };

export type Project = { id: ProjectId, name: string, 
/**
 * The main checkout.
 */
path: string, };

export type ProjectId = string;

export type ProjectSettings = { 
/**
 * A shell command that makes a fresh worktree ready.
 */
setup: string | null, 
/**
 * A shell command that work must pass.
 */
check: string | null, land: LandMethod | null, 
/**
 * Where pull requests are pushed.
 */
remote: string | null, 
/**
 * Set `status: done` in a plan's file when its task lands.
 */
mark_done: boolean | null, };

export type Radar = { 
/**
 * Only the tasks that will conflict with something.
 */
conflicts: Array<Conflicts>, 
/**
 * The tasks in review, in the order that causes the least rework.
 */
order: Array<TaskId>, };

export type Read = { task: string, what: Readable, 
/**
 * For `file`: a path in the worktree.
 */
path?: string, offset?: number, 
/**
 * The page's size in bytes; 1 MiB at most.
 */
limit?: number, };

export type Readable = "result" | "screen" | "output" | "transcript" | "diff" | "files" | "file" | "prompt" | "check";

/**
 * `delivered`: the agent was seen to start a turn. `unconfirmed`: typed, with no such sign.
 */
export type Receipt = "queued" | "delivered" | "unconfirmed" | "withdrawn";

/**
 * The calling agent says that it is finished.
 */
export type Report = { summary?: string, };

/**
 * Sends `text` and the task's unsent line comments as one message. Either may be empty.
 */
export type RequestChanges = { task: string, text: string, };

export type Restore = { task: string, };

/**
 * Queues a stopped or failed task again, in the same worktree.
 */
export type Resume = { task: string, };

/**
 * Queues a commit that undoes a landed task. It is merged and checked like any landing.
 */
export type Revert = { task: string, };

export type Role = "worker" | "coordinator";

/**
 * Stores a line comment, to be sent with `request_changes`. Returns the task's unsent comments.
 */
export type SaveComment = { task: string, 
/**
 * Replaces this comment, or removes it if `text` is empty.
 */
id?: number, path: string, side: Side, line: number, 
/**
 * The line's text, which lets the agent find it after the numbers have moved.
 */
quote: string, text: string, };

/**
 * Stores a message, and returns when it is delivered or known to wait.
 */
export type SendMessage = { task: string, text: string, };

/**
 * `coordinator` also stands for an outside MCP client.
 */
export type Sender = "human" | "coordinator" | "coppice";

export type SetLimits = { 
/**
 * A batch's id or a coordinator; by default the calling coordinator.
 */
of?: string, max_parallel?: number, paused?: boolean, 
/**
 * Tasks to move to the front of the queue, in this order.
 */
first?: Array<string>, };

/**
 * Changes one key of `config.toml`, and keeps its comments. A change that would break the file is refused.
 */
export type SetSetting = { 
/**
 * Such as `["max_agents"]` or `["agents", "claude", "args"]`. A leading `"project"` stands for this project's table.
 */
key: Array<string>, 
/**
 * Null removes the key.
 */
value: string | number | boolean | string[] | Record<string, string | string[]> | null, };

/**
 * Does the one-time step that an agent needs. Ask the human first.
 */
export type SetUpAgent = { agent: string, };

export type Settings = { config_file: string, max_agents: number, max_waiting: number, max_unreviewed: number | null, default_agent: string, park_after_s: number, check_retries: number, agents: { [key in string]: AgentSettings }, 
/**
 * The user's own for this project. They outrank the repository's.
 */
project: ProjectSettings, 
/**
 * From `.coppice/project.toml` on the target.
 */
repository: ProjectSettings, 
/**
 * Null if the repository asks to run nothing.
 */
trust: TrustState | null, };

export type Side = "old" | "new";

export type Skipped = { path: string, reason: string, 
/**
 * The task that an earlier import made of it.
 */
task: TaskId | null, };

export type Slots = { used: number, limit: number | null, paused: boolean, };

/**
 * Makes one batch of `tasks`, of `template` over `items`, or of `plans`.
 */
export type Spawn = { tasks?: Array<TaskSpec>, items?: Array<string>, plans?: Array<string>, template?: string, agent?: string, model?: string, mode?: Mode, timeout_s?: number, max_parallel?: number, target?: string, check?: string, 
/**
 * Also start a coordinator that supervises the batch.
 */
coordinator?: boolean, 
/**
 * The same key returns the same batch.
 */
key?: string, };

export type Spawned = { 
/**
 * Null when every plan was skipped.
 */
batch: Batch | null, coordinator: Task | null, tasks: Array<Task>, skipped: Array<Skipped>, };

/**
 * Makes a new copy of the sample project and starts its scripted coordinator.
 */
export type StartSample = { 
/**
 * Be quick, and ask the human nothing.
 */
unattended?: boolean, };

/**
 * Where a task is in its life.
 */
export type State = "queued" | "running" | "checking" | "review" | "landing" | "landed" | "done" | "failed" | "stopped" | "closed";

/**
 * Ends the tasks' processes and keeps their work. Returns once that is confirmed. They stop
 * together, so that one's slot never starts another.
 */
export type Stop = { tasks: Array<string>, };

/**
 * Stops every agent and every queued task, in all projects.
 */
export type StopAll = Record<symbol, never>;

/**
 * Ends the engine. Agents carry on under their holders.
 */
export type StopEngine = Record<symbol, never>;

/**
 * What a stop was confirmed to have done.
 */
export type Stopped = { id: TaskId, state: State, 
/**
 * Processes that were running and are now gone.
 */
ended: number, 
/**
 * Process ids that outlived SIGKILL.
 */
survivors: Array<number>, };

/**
 * The commit frozen when a task said it was finished.
 */
export type Submission = { 
/**
 * Counts from 1 within its task.
 */
number: number, commit: string, 
/**
 * The task's own changes are those from here to `commit`.
 */
base: string, summary: string | null, stat: DiffStat, check: CheckResult | null, created_at: number, };

export type Task = { id: TaskId, 
/**
 * Unique in its project, and accepted wherever an id is.
 */
name: string, title: string, project: ProjectId, batch: BatchId | null, parent: TaskId | null, role: Role, agent: string, model: string | null, mode: Mode, state: State, 
/**
 * Null when the task has no agent.
 */
activity: Activity | null, 
/**
 * Why it is queued, what it is blocked on, or why it failed or came back.
 */
reason: string | null, 
/**
 * Its agent's process is running.
 */
alive: boolean, 
/**
 * How many times its agent has been started. Each run has its own terminal.
 */
run: number, branch: string, 
/**
 * The folder is made when the task starts. Null once the task is closed.
 */
worktree: string | null, target: string, 
/**
 * The commit it started from.
 */
base: string | null, 
/**
 * The plan file it was imported from.
 */
plan: string | null, after: Array<TaskId>, 
/**
 * For a coordinator: the slots that its workers share.
 */
slots: Slots | null, 
/**
 * What it said when it last finished.
 */
summary: string | null, 
/**
 * The latest one.
 */
submission: Submission | null, 
/**
 * The commit on the target that holds its work.
 */
landed: string | null, 
/**
 * The commit that undid it.
 */
reverted: string | null, 
/**
 * It was landed by opening this pull request. `landed` is set once the target has its work.
 */
pull_request: string | null, 
/**
 * Commits of it reached the target without an approval.
 */
flag: string | null, 
/**
 * The first of the ten ports that are its own.
 */
port: number | null, exit_code: number | null, usage: Usage, created_at: number, started_at: number | null, finished_at: number | null, 
/**
 * When its agent last printed or reported anything.
 */
active_at: number | null, };

export type TaskDetail = { 
/**
 * As captured when the task was created, with the plan's text in it.
 */
prompt: string, messages: Array<Message>, 
/**
 * Oldest first.
 */
submissions: Array<Submission>, id: TaskId, 
/**
 * Unique in its project, and accepted wherever an id is.
 */
name: string, title: string, project: ProjectId, batch: BatchId | null, parent: TaskId | null, role: Role, agent: string, model: string | null, mode: Mode, state: State, 
/**
 * Null when the task has no agent.
 */
activity: Activity | null, 
/**
 * Why it is queued, what it is blocked on, or why it failed or came back.
 */
reason: string | null, 
/**
 * Its agent's process is running.
 */
alive: boolean, 
/**
 * How many times its agent has been started. Each run has its own terminal.
 */
run: number, branch: string, 
/**
 * The folder is made when the task starts. Null once the task is closed.
 */
worktree: string | null, target: string, 
/**
 * The commit it started from.
 */
base: string | null, 
/**
 * The plan file it was imported from.
 */
plan: string | null, after: Array<TaskId>, 
/**
 * For a coordinator: the slots that its workers share.
 */
slots: Slots | null, 
/**
 * What it said when it last finished.
 */
summary: string | null, 
/**
 * The latest one.
 */
submission: Submission | null, 
/**
 * The commit on the target that holds its work.
 */
landed: string | null, 
/**
 * The commit that undid it.
 */
reverted: string | null, 
/**
 * It was landed by opening this pull request. `landed` is set once the target has its work.
 */
pull_request: string | null, 
/**
 * Commits of it reached the target without an approval.
 */
flag: string | null, 
/**
 * The first of the ten ports that are its own.
 */
port: number | null, exit_code: number | null, usage: Usage, created_at: number, started_at: number | null, finished_at: number | null, 
/**
 * When its agent last printed or reported anything.
 */
active_at: number | null, };

export type TaskDiskUse = { task: TaskId, bytes: number, };

export type TaskId = string;

export type TaskSpec = { 
/**
 * The whole instruction. The agent sees nothing else.
 */
prompt: string, title?: string, agent?: string, model?: string, mode?: Mode, role?: Role, 
/**
 * Ids or titles of tasks that must land first.
 */
after?: Array<string>, 
/**
 * A task whose conversation and files this one starts from.
 */
fork?: string, 
/**
 * Stop the agent after this many seconds.
 */
timeout_s?: number, };

/**
 * The human's decision on the commands in the repository's `.coppice/project.toml`.
 */
export type Trust = { 
/**
 * From `settings`, so that the decision covers exactly the commands that were shown.
 */
fingerprint: string, 
/**
 * False: carry on without them.
 */
trusted: boolean, };

export type TrustState = { fingerprint: string, 
/**
 * Null until the human has decided. Until then, creating a task fails with `untrusted`.
 */
trusted: boolean | null, };

/**
 * As the agent's CLI reported it. Null where it reported nothing.
 */
export type Usage = { input_tokens: number | null, output_tokens: number | null, cost_usd: number | null, };

/**
 * Takes back a queued message.
 */
export type Withdraw = { message: number, };
