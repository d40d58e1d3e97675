// Generated from crates/api by `UPDATE=1 cargo test --workspace`. Do not edit.

export type Calls = {
  engine_status: { params: GetEngineStatus; reply: EngineStatus };
  engine_stop: { params: StopEngine; reply: null };
  agents: { params: ListAgents; reply: Array<AgentInfo> };
  set_up_agent: { params: SetUpAgent; reply: null };
  doctor: { params: Doctor; reply: Array<Finding> };
  bug_report: { params: GetBugReport; reply: string };
  projects: { params: ListProjects; reply: Array<Project> };
  open_project: { params: OpenProject; reply: Project };
  branches: { params: GetBranches; reply: Branches };
  overview: { params: GetOverview; reply: Overview };
  task: { params: GetTask; reply: TaskDetail };
  read: { params: Read; reply: Page };
  transcript: { params: GetTranscript; reply: Array<Turn> };
  changes: { params: GetChanges; reply: Changes };
  patch: { params: GetPatch; reply: Page };
  await_changes: { params: AwaitChanges; reply: Changes };
  blob: { params: GetBlob; reply: string };
  mark_viewed: { params: MarkViewed; reply: null };
  save_comment: { params: SaveComment; reply: Array<Comment> };
  resolve_comment: { params: ResolveComment; reply: null };
  attachment: { params: GetAttachment; reply: string };
  start_server: { params: StartServer; reply: Server };
  stop_server: { params: StopServer; reply: null };
  open_editor: { params: OpenEditor; reply: null };
  devices: { params: ListDevices; reply: Devices };
  pair_device: { params: PairDevice; reply: Pairing };
  check_device: { params: CheckDevice; reply: Device };
  revoke_device: { params: RevokeDevice; reply: null };
  radar: { params: GetRadar; reply: Radar };
  revert: { params: Revert; reply: Task };
  settings: { params: GetSettings; reply: Settings };
  set_setting: { params: SetSetting; reply: null };
  inspect: { params: Inspect; reply: Inspection };
  trust: { params: Trust; reply: null };
  disk_use: { params: GetDiskUse; reply: DiskUse };
  clear_trash: { params: ClearTrash; reply: number };
  events: { params: GetEvents; reply: Array<Event> };
  log: { params: GetLog; reply: Array<LogEntry> };
  new_task: { params: NewTask; reply: Task };
  preview_plans: { params: PreviewPlans; reply: PlanPreview };
  spawn: { params: Spawn; reply: Spawned };
  judge: { params: Judge; reply: Judged };
  run_pipeline: { params: RunPipeline; reply: PipelineRun };
  resume_pipeline: { params: ResumePipeline; reply: PipelineRun };
  pipeline: { params: GetPipeline; reply: PipelineRun };
  catalog: { params: GetCatalog; reply: Catalog };
  define: { params: Define; reply: null };
  share: { params: Share; reply: Shared };
  file_trust: { params: GetFileTrust; reply: TrustState | null };
  sample: { params: StartSample; reply: Project };
  stop: { params: Stop; reply: Array<Stopped> };
  stop_all: { params: StopAll; reply: Array<Stopped> };
  resume: { params: Resume; reply: Task };
  edit: { params: EditTask; reply: Task };
  redo: { params: Redo; reply: Task };
  finish: { params: Finish; reply: Task };
  close: { params: Close; reply: Task };
  restore: { params: Restore; reply: Task };
  set_limits: { params: SetLimits; reply: null };
  adopt: { params: Adopt; reply: Array<Task> };
  approve: { params: Approve; reply: Task };
  approve_all: { params: ApproveAll; reply: Approved };
  look_again: { params: LookAgain; reply: null };
  request_changes: { params: RequestChanges; reply: Message };
  report: { params: Report; reply: Task };
  send: { params: SendMessage; reply: Message };
  deliver: { params: Deliver; reply: Message };
  withdraw: { params: Withdraw; reply: Message };
  converse: { params: Converse; reply: Conversation };
  await_reply: { params: AwaitReply; reply: Conversation };
  ask: { params: Ask; reply: Asked };
  await_answer: { params: AwaitAnswer; reply: Asked };
  answer: { params: Answer; reply: Answered };
  grants: { params: ListGrants; reply: Array<Grant> };
  withdraw_grant: { params: WithdrawGrant; reply: Array<Grant> };
  accept_recommended: { params: AcceptRecommended; reply: Array<number> };
  decisions: { params: ListDecisions; reply: Array<ProjectDecision> };
  save_decision: { params: SaveDecision; reply: Array<ProjectDecision> };
  dismiss: { params: Dismiss; reply: null };
};

/**
 * Answers each of these questions as its agent recommends. Returns the items that it answered.
 */
export type AcceptRecommended = { items: Array<number>, };

/**
 * What a task's agent is doing.
 */
export type Activity = "starting" | "working" | "idle" | "question" | "permission" | "rate_limited" | "parked" | "unknown";

/**
 * Who did something. `coordinator` also stands for an outside MCP client.
 */
export type Actor = "coppice" | "human" | "coordinator" | "agent";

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
cli: string | null, 
/**
 * A custom agent always gives its cost with `coppice report --cost`, so it may have a budget.
 */
reports_cost?: boolean, };

export type Answer = { item: number, 
/**
 * One of the item's options, an option's number from 1, or free text for a question.
 */
answer: string, 
/**
 * Apply it to the other unfinished tasks of the batch. A command or an edit that it allows stays allowed for them.
 */
whole_batch?: boolean, 
/**
 * For a question: make the answer one of the project's decisions.
 */
general?: boolean, };

export type Answered = { 
/**
 * The items that the answer reached.
 */
items: Array<number>, 
/**
 * Those that showed the same dialog, and could not be answered.
 */
missed: Array<number>, 
/**
 * What is now allowed for the whole batch.
 */
allowed: Permission | null, };

export type ApiError = { code: ErrorCode, message: string, hint: string, };

export type Approve = { task: string, 
/**
 * The submission that was reviewed. Refused if a newer one has replaced it.
 */
submission?: number, 
/**
 * The commit message to land it with, in place of the submission's.
 */
message?: string, 
/**
 * Nothing lands for this long, up to 30 s, so that `stop` can still withdraw the approval.
 */
undo_ms?: number, };

/**
 * Approves several tasks in one step, so that they share a train. One that is refused does not hold up the rest.
 */
export type ApproveAll = { approvals: Array<Approve>, };

export type Approved = { tasks: Array<Task>, refusals: Array<ApiError>, };

/**
 * The calling agent asks `question`, `questions` or both. `await_answer` waits for an answer.
 */
export type Ask = { question?: string, options?: Array<Choice>, questions?: Array<Question>, 
/**
 * Ask the task's coordinator, if it has one.
 */
parent?: boolean, };

export type Asked = { 
/**
 * The first question's.
 */
item: number, 
/**
 * Null if nobody answered in time. The answer then arrives as a message.
 */
answer: string | null, 
/**
 * One for each question, in order.
 */
questions: Array<Exchange>, 
/**
 * The answers come when the task builds, so there is no use in waiting.
 */
is_interview: boolean, };

/**
 * `attachment` gives its content.
 */
export type Attachment = { name: string, media_type: string, bytes: number, };

export type AwaitAnswer = { item: number, timeout_s: number, };

/**
 * Returns the worktree's changes once its files differ from `head`, or after 50 s.
 */
export type AwaitChanges = { task: string, head: string, };

export type AwaitReply = { message: number, timeout_s: number, };

export type Batch = { id: BatchId, title: string, slots: Slots, usage: Usage, join: Join, winner: TaskId | null, budget_usd: number | null, deadline_at: number | null, 
/**
 * If it is a pipeline's run.
 */
pipeline: RunProgress | null, };

export type BatchId = string;

export type Behind = { upstream: string, commits: number, };

/**
 * Where new tasks would start from and land.
 */
export type Branches = { target: string, 
/**
 * The target's tip.
 */
commit: string, all: Array<string>, 
/**
 * Null unless the target lacks commits that its upstream had at the last fetch.
 */
behind: Behind | null, };

export type Catalog = { 
/**
 * Those that can run on this machine.
 */
agents: Array<string>, sandboxes: Array<string>, 
/**
 * Each name, and its summary.
 */
types: { [key in string]: string }, pipelines: { [key in string]: string }, checks: { [key in string]: string }, pools: { [key in string]: number }, };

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
since: number | null, base: string, head: string, files: Array<FileChange>, comments: Array<Comment>, 
/**
 * Those that went to the agent, and that the human has not resolved.
 */
sent_comments: Array<SentComment>, };

/**
 * Finds the device that a key belongs to, and notes that it was seen. An unknown key is `forbidden`.
 */
export type CheckDevice = { key: string, };

export type CheckResult = { command: string, passed: boolean, duration_ms: number, 
/**
 * The id of the verification that has its output. Null if that was not kept.
 */
verification: number | null, };

export type Choice = { label: string, description: string, recommended: boolean, };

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
export type Comment = { id: number, path: string, side: Side, line: number, quote: string, text: string, 
/**
 * The agent whose finding it is. It is not sent unless the human keeps it, by saving it again.
 */
suggested_by: string | null, };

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

export type Criterion = { criterion: string, met: boolean, feedback: string, };

export type Definable = "type" | "pipeline";

export type Define = { kind: Definable, name: string, 
/**
 * A type's summary line and criteria, or a pipeline's JSON.
 */
text: string, };

/**
 * The human vouches that a queued message can be typed now. Refused while a dialog is open.
 */
export type Deliver = { message: number, };

/**
 * A browser that has a key to `coppice web`.
 */
export type Device = { id: number, name: string, created_at: number, 
/**
 * To the minute. Null if its key has never been used.
 */
last_seen_at: number | null, };

export type Devices = { devices: Array<Device>, 
/**
 * Where `coppice web` is listening. Null if it is not running.
 */
port: number | null, };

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

export type Edge = { from: number, 
/**
 * Null for the end, and for a governor, which may choose any step.
 */
to: number | null, kind: EdgeKind, 
/**
 * The keyword of a `retry_if`.
 */
keyword: string | null, governor: string | null, };

export type EdgeKind = "success" | "failure" | "retry";

/**
 * Changes a task that has not finished. What is left out stays as it is.
 */
export type EditTask = { task: string, prompt?: string, 
/**
 * The new agent takes over the worktree, and is told what was said.
 */
agent?: string, 
/**
 * An empty one is the agent's usual model.
 */
model?: string, 
/**
 * All that it waits for. With none, it starts anyway.
 */
after?: Array<string>, 
/**
 * An empty one is none.
 */
check?: string, };

export type EngineStatus = { pid: number, started_at: number, version: string, home: string, config: string, 
/**
 * Agents whose process is running, in all projects.
 */
agents: number, 
/**
 * Tasks that are queued, running, checking or landing, in all projects.
 */
busy: number, };

export type ErrorCode = "invalid_input" | "invalid_config" | "not_a_repository" | "no_commits" | "no_plans" | "unknown_agent" | "missing_agent" | "not_found" | "wrong_state" | "forbidden" | "untrusted" | "limit_exceeded" | "unsupported" | "timeout" | "git" | "storage" | "engine_unavailable" | "host_unreachable" | "sandbox" | "internal";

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

/**
 * What happened to a task.
 */
export type EventKind = "activity" | "created" | "started" | "requeued" | "prioritized" | "limits_changed" | "adopted" | "edited" | "asked" | "interviewed" | "answered" | "messaged" | "needs_attention" | "dismissed" | "submitted" | "blocked" | "sent_back" | "passed" | "won" | "lost" | "failed" | "stopped" | "resumed" | "changes_requested" | "approved" | "held" | "withdrawn" | "not_landed" | "proposed" | "landed" | "revert_requested" | "reverted" | "undone" | "closed" | "restored" | "changed";

export type Evidence = { new_tests: NewTests, old_tests: OldTests, 
/**
 * The command that ran the tests.
 */
command: string | null, 
/**
 * Why something is unknown.
 */
note: string | null, 
/**
 * The verifications that have the output of each run.
 */
new_tests_run: number | null, old_tests_run: number | null, };

/**
 * A question of a task's, with its answer once it has one.
 */
export type Exchange = { item: number, question: string, answer: string | null, };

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

export type Forge = "github" | "gitlab";

/**
 * Each part that is given must pass.
 */
export type Gate = { 
/**
 * A check's name, from `catalog`.
 */
check?: string, 
/**
 * A JSON Schema for the result.
 */
schema?: unknown, 
/**
 * A type's name: prose criteria that another agent judges.
 */
type?: string, 
/**
 * Or the criteria themselves.
 */
criteria?: string, 
/**
 * The judge.
 */
agent?: string, model?: string, };

/**
 * One of the files of the task's report, in base64.
 */
export type GetAttachment = { task: string, name: string, };

/**
 * One version of a file, in base64; 8 MiB at most.
 */
export type GetBlob = { task: string, id: string, };

export type GetBranches = { 
/**
 * The branch to describe, in place of the usual one.
 */
target?: string, };

/**
 * What a bug report needs, as text with no secrets in it.
 */
export type GetBugReport = Record<symbol, never>;

export type GetCatalog = Record<symbol, never>;

export type GetChanges = { task: string, 
/**
 * Show the worktree as it is now, even if a submission waits.
 */
live?: boolean, 
/**
 * Show only what has changed since this earlier submission, leaving out what came from the target.
 */
since?: number, 
/**
 * Leave out the list of files, for a caller that only wants the patch.
 */
skip_files?: boolean, };

export type GetDiskUse = Record<symbol, never>;

export type GetEngineStatus = Record<symbol, never>;

/**
 * The caller's events after `cursor`, oldest first; at most 10,000.
 */
export type GetEvents = { cursor?: number, notable_only?: boolean, };

/**
 * What a pipeline's or a sandbox's file asks to do on this machine. `trust` takes the fingerprint.
 */
export type GetFileTrust = { file: string, };

/**
 * Who did what to the caller's tasks, oldest first; at most 10,000 entries.
 */
export type GetLog = { 
/**
 * Only this task or batch.
 */
task?: string, 
/**
 * Only what happened at this time or later.
 */
since?: number, 
/**
 * Only the entries whose `seq` is higher.
 */
after?: number, };

export type GetOverview = { 
/**
 * Of the closed tasks, only this many of the latest. Default: all.
 */
closed?: number, };

/**
 * The unified diff between two objects that `changes` named.
 */
export type GetPatch = { task: string, base: string, head: string, 
/**
 * Only these files. Give both names of a renamed one.
 */
paths?: Array<string>, offset?: number, 
/**
 * All of it in one reply, and not 1 MiB at a time.
 */
whole?: boolean, };

export type GetPipeline = { run: string, };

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

/**
 * Returns the task's conversation, or the end of a very long one.
 */
export type GetTranscript = { task: string, };

/**
 * `unknown`: the judge failed, or gave no verdict.
 */
export type Grade = "unknown" | "invalid" | "partial" | "valid";

/**
 * Something that the tasks of a batch may do without asking.
 */
export type Grant = { id: number, batch: BatchId, batch_title: string, permission: Permission, created_at: number, };

export type HostSettings = { 
/**
 * Runs a program there, as `ssh box` does. `coppice bridge` is added unless it ends in `bridge`.
 */
command: Array<string>, 
/**
 * The repository there that `--host` acts on when `--repo` is not given.
 */
repo: string | null, };

export type InboxItem = { id: number, task: TaskId, kind: InboxKind, text: string, 
/**
 * Answers to choose from. A `question` also takes free text, and a `permission` takes "No" with a reason.
 * A CLI's dialog with none must be answered in the terminal.
 */
options: Array<string>, 
/**
 * What each of a question's options means, in their order. It may be empty.
 */
descriptions: Array<string>, 
/**
 * The options that the agent would choose.
 */
recommended: Array<string>, 
/**
 * Several options may be chosen, as in `1,3`.
 */
multiple: boolean, 
/**
 * What allowing it for the whole batch would allow from then on.
 */
permission: Permission | null, 
/**
 * It was asked of the task's coordinator. The human may answer too.
 */
for_parent: boolean, 
/**
 * How many tasks that have yet to build depend on this one.
 */
unblocks: number, created_at: number, };

export type InboxKind = "question" | "comment" | "dialog" | "permission" | "idle" | "undelivered" | "failed" | "paused" | "unapproved" | "stuck" | "stalled" | "held" | "plan_changed" | "limit" | "notice";

/**
 * Finds the project's setup, check and test commands. It saves nothing.
 */
export type Inspect = { target?: string, 
/**
 * Also run them, on a clean checkout of the target.
 */
try_them?: boolean, 
/**
 * These stand in for what is found. An empty one is none.
 */
setup?: string, check?: string, test?: string, };

/**
 * A project's commands, as its own files and its settings give them.
 */
export type Inspection = { target: string, 
/**
 * The user or the repository has commands or a workflow for it already.
 */
is_set_up: boolean, setup: string | null, 
/**
 * The commands that together make the check.
 */
checks: Array<string>, test: string | null, 
/**
 * Null until they have been tried. The commands above are then the ones that are fit to be saved.
 */
trials: Array<Trial> | null, agent: string, max_parallel: number, instruction: string, 
/**
 * Null if nobody has chosen.
 */
interview: boolean | null, second_opinion: string | null, };

/**
 * `all` keeps every result, `any` the first to pass, and `best` the one that is judged highest.
 */
export type Join = "all" | "any" | "best";

/**
 * Puts finished tasks' results through a gate, and changes no task. One result is judged by one gate only once.
 */
export type Judge = { 
/**
 * Tasks or batches.
 */
tasks: Array<string>, gate: Gate, 
/**
 * Judge afresh those whose judge gave no verdict.
 */
again: boolean, 
/**
 * How long to wait for the verdicts.
 */
timeout_s: number, };

export type Judged = { 
/**
 * The best first, as is `rejected`.
 */
passed: Array<Ranked>, rejected: Array<Ranked>, 
/**
 * Still being judged. The same request collects their verdicts.
 */
pending: Array<TaskId>, };

export type LandMethod = "squash" | "merge" | "rebase" | "pull_request";

export type Level = "ok" | "warning" | "problem";

export type ListAgents = Record<symbol, never>;

export type ListDecisions = Record<symbol, never>;

export type ListDevices = Record<symbol, never>;

export type ListGrants = Record<symbol, never>;

export type ListProjects = Record<symbol, never>;

/**
 * One line of a task's history.
 */
export type LogEntry = { seq: number, at: number, task: TaskId, name: string, actor: Actor, kind: EventKind, 
/**
 * The task's state afterwards.
 */
state: State, 
/**
 * Why, or what was said.
 */
reason: string | null, };

/**
 * Has the project's held approvals looked at again. They are not `blocked` until that has been done.
 */
export type LookAgain = Record<symbol, never>;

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
 * An agent finishes by reporting; a `print` agent also by exiting 0.
 */
export type Mode = "interactive" | "print" | "acp";

export type Mount = { host_path: string, 
/**
 * By default the same path.
 */
container_path?: string, 
/**
 * Default: true.
 */
readonly?: boolean, };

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
 * How a submission's new and changed tests fare on the code from before it.
 */
export type NewTests = "unknown" | "fail_without_change" | "pass_without_change" | "do_not_build" | "none";

/**
 * What a command was run for.
 */
export type Occasion = "worktree" | "submission" | "gate" | "landing" | "new_tests" | "old_tests" | "baseline" | "trial";

/**
 * How the tests that a submission changed or removed fare, as they were, on its code.
 */
export type OldTests = "unknown" | "pass" | "fail" | "unchanged";

/**
 * Opens the task's worktree in the human's editor, on the engine's machine.
 */
export type OpenEditor = { task: string, };

/**
 * Remembers the request's repository as a project.
 */
export type OpenProject = Record<symbol, never>;

export type Opinion = { agent: string, 
/**
 * Why there is no opinion, if the agent gave none that could be read.
 */
problem: string | null, summary: string, findings: Array<OpinionFinding>, };

export type OpinionFinding = { 
/**
 * Empty if it is about no one file.
 */
path: string, 
/**
 * In the submission's version of the file. 0 if it names none.
 */
line: number, text: string, };

/**
 * Everything about one project at one moment.
 */
export type Overview = { project: Project, 
/**
 * In the order that they were created or moved to, with the queued ones in the order that they will start.
 */
tasks: Array<Task>, batches: Array<Batch>, 
/**
 * Open items, the one that unblocks most first.
 */
inbox: Array<InboxItem>, 
/**
 * One for each target that has approvals waiting, or a check running ahead of them.
 */
trains: Array<Train>, 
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

/**
 * Makes a key that acts as the human. It is void unless it is first used within an hour. It replaces any key
 * of the same name that was never used.
 */
export type PairDevice = { name: string, };

export type Pairing = { device: Device, 
/**
 * It is not stored, so it cannot be shown again.
 */
key: string, };

/**
 * What the human can allow for a whole batch.
 */
export type Permission = { "kind": "command", command: string, } | { "kind": "edits" };

export type PipelineRun = { 
/**
 * The batch that holds its tasks. Null for a dry run, as is `progress`.
 */
id: BatchId | null, name: string, description: string, progress: RunProgress | null, steps: Array<RunStep>, edges: Array<Edge>, 
/**
 * Each task that has run, in order.
 */
visits: Array<Visit>, usage: Usage, budget_usd: number | null, deadline_at: number | null, 
/**
 * Fields that are ignored. In a dry run, also what this machine lacks.
 */
warnings: Array<string>, };

export type PlanEntry = { path: string, title: string, 
/**
 * The plans and tasks that it waits for.
 */
after: Array<string>, 
/**
 * What is doubtful about a plan that will run.
 */
warnings: Array<string>, 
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
plans: Array<PlanEntry>, 
/**
 * The other files: those that cannot be read, are not Markdown, or are in a subfolder.
 */
rejected: Array<Skipped>, 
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
 * Plans or backlogs; absolute, or relative to the repository.
 */
plans: Array<string>, split?: Split, 
/**
 * `{plan}`, `{path}` and `{title}` are filled in.
 */
template?: string, };

export type Project = { id: ProjectId, name: string, 
/**
 * The main checkout, or a bare repository's own folder.
 */
path: string, };

/**
 * Something that the human has settled for a whole project. Every task that starts later is given it.
 */
export type ProjectDecision = { id: number, 
/**
 * The question that it answered, if any.
 */
question: string | null, text: string, created_at: number, };

export type ProjectId = string;

export type ProjectSettings = { 
/**
 * A shell command that makes a fresh worktree ready.
 */
setup: string | null, 
/**
 * The tracked files that setup reads, as paths or patterns. It then runs once for each version of them.
 */
setup_inputs?: Array<string>, 
/**
 * A shell command that work must pass.
 */
check: string | null, 
/**
 * A shell command that runs only the tests, for evidence. Without one, the check is used.
 */
test?: string, 
/**
 * A shell command that only builds the tests, to tell a failed build from a failed test.
 */
build?: string, 
/**
 * A shell command that starts the project on `$PORT`, for "Try it" in the window.
 */
run?: string, 
/**
 * Patterns, as in `.gitignore`, for the files that are tests. They replace the usual names.
 */
test_paths?: Array<string>, 
/**
 * Send work back once if its tests do not prove its change.
 */
require_evidence?: boolean, 
/**
 * The agent when none is named.
 */
agent?: string, 
/**
 * How many tasks of a batch run at once, when no limit is given.
 */
max_parallel?: number, 
/**
 * What each plan's agent is told. `{plan}`, `{path}` and `{title}` are filled in.
 */
instruction?: string, 
/**
 * Each plan's agent first asks its questions, in a run that changes nothing.
 */
interview?: boolean, 
/**
 * The agent that reads each submission before you do.
 */
second_opinion?: string, 
/**
 * Its findings go back to the author once, before you see the work.
 */
second_opinion_sends_back?: boolean, 
/**
 * Commands that a gate may name.
 */
checks?: { [key in string]: string }, land: LandMethod | null, 
/**
 * Check each task's commit as it lands, and not only the last of those that land together.
 */
check_each_commit?: boolean, 
/**
 * Where pull requests are pushed.
 */
remote: string | null, 
/**
 * Where the repository is hosted. It is GitHub, unless the remote's host has "gitlab" in its name.
 */
forge?: Forge, 
/**
 * Open pull requests as drafts.
 */
draft?: boolean, 
/**
 * Have the forge merge a pull request once its rules allow. It counts only in your own `config.toml`.
 */
auto_merge?: boolean, 
/**
 * Mark a plan as done in its file when its task lands. It is, unless this is false.
 */
mark_done: boolean | null, 
/**
 * Further files and folders that setup, checks and hooks may write to.
 */
writable?: Array<string>, 
/**
 * Setup, checks and hooks run with all your rights. It counts only in your own `config.toml`.
 */
unconfined?: boolean, };

/**
 * What becomes of a task's work.
 */
export type Purpose = "work" | "entrant" | "loser" | "link" | "piece" | "step" | "judge" | "gather";

export type Question = { question: string, options: Array<Choice>, 
/**
 * Several options may be chosen.
 */
multiple: boolean, };

export type Radar = { 
/**
 * Only the tasks that will conflict with something.
 */
conflicts: Array<Conflicts>, 
/**
 * The tasks in review, in the order that causes the least rework.
 */
order: Array<TaskId>, };

export type Ranked = { id: TaskId, title: string, verdict: Verdict, };

export type Read = { 
/**
 * Also a share, or a batch for its results in order.
 */
task: string, what: Readable, 
/**
 * For `file`: a path in the worktree.
 */
path?: string, 
/**
 * For `check`: the id of one verification, for its output alone.
 */
verification?: number, offset?: number, 
/**
 * The page's size in bytes; 1 MiB at most.
 */
limit?: number, };

export type Readable = "result" | "screen" | "output" | "transcript" | "diff" | "files" | "file" | "prompt" | "check" | "evidence";

/**
 * `delivered`: the agent was seen to start a turn. `unconfirmed`: typed, with no such sign.
 */
export type Receipt = "queued" | "delivered" | "unconfirmed" | "withdrawn";

/**
 * Starts a new task for the work of one that was reverted or closed unfinished. It takes over the dependants.
 */
export type Redo = { task: string, 
/**
 * What was wrong the first time.
 */
feedback?: string, };

/**
 * The calling agent says that it is finished.
 */
export type Report = { summary?: string, 
/**
 * It could not do what was asked, or what it tested does not pass.
 * If this is left out, the report is no verdict on a pipeline's step.
 */
failed?: boolean, 
/**
 * What this run has cost, for an agent whose CLI does not say.
 */
cost_usd?: number, 
/**
 * Images and recordings for the reviewer.
 */
attachments?: Array<Upload>, };

/**
 * Sends `text` and the task's unsent line comments as one message. Either may be empty.
 */
export type RequestChanges = { task: string, text: string, };

/**
 * Takes a comment that was sent out of the diff, or puts it back.
 */
export type ResolveComment = { task: string, id: number, resolved: boolean, };

export type Restore = { task: string, };

/**
 * Queues a stopped or failed task again, in the same worktree and with today's settings.
 */
export type Resume = { task: string, };

/**
 * Goes on with a run that has ended, with its spend and its retries as they were.
 */
export type ResumePipeline = { run: string, 
/**
 * A step, by default the one that it ended on. `end` sends its work to review as it is.
 */
from?: string, 
/**
 * A new total.
 */
budget_usd?: number, 
/**
 * From now.
 */
deadline_s?: number, };

/**
 * Queues a commit that undoes a landed task. It is merged and checked like any landing.
 */
export type Revert = { task: string, };

export type RevokeDevice = { id: number, };

export type Role = "worker" | "coordinator";

export type RunPipeline = { 
/**
 * A pipeline's name, or the path of its file.
 */
pipeline?: string, 
/**
 * Or the pipeline itself.
 */
definition?: unknown, 
/**
 * Fills `{input}` in its prompts.
 */
input?: string, 
/**
 * For the steps that name none.
 */
agent?: string, model?: string, mode?: Mode, sandbox?: string, budget_usd?: number, deadline_s?: number, target?: string, dry_run?: boolean, 
/**
 * The same key returns the same run.
 */
key?: string, };

export type RunProgress = { state: RunState, 
/**
 * The live step, or the one that it ended on.
 */
step: string, 
/**
 * Why it is broken, stopped or halted.
 */
reason: string | null, 
/**
 * The task that brings its work to review.
 */
result: TaskId | null, };

/**
 * `halted`: a governor ended it early, with its work kept.
 */
export type RunState = "running" | "finished" | "halted" | "broken" | "stopped";

export type RunStep = { id: string, 
/**
 * Null if it only runs its check.
 */
agent: string | null, 
/**
 * The start of its prompt, or its check.
 */
about: string, 
/**
 * It runs only when a failure jumps to it.
 */
is_handler: boolean, retries: number, max_retries: number, };

export type Sandbox = { 
/**
 * By default bubblewrap on Linux and, if `unattended`, Seatbelt on macOS. Otherwise, or if a setting needs one, a container engine.
 */
engine?: SandboxEngine, image?: string, mounts?: Array<Mount>, 
/**
 * Default: true.
 */
network?: boolean, 
/**
 * `host` shares your network, your local services included. A container may name any of its engine's.
 */
network_mode?: string, 
/**
 * Such as `2g`.
 */
memory?: string, cpus?: number, 
/**
 * The most processes and threads.
 */
pids?: number, gpu?: boolean, 
/**
 * Kubernetes only. By default the current context of your `kubectl`, as it is when the task is created.
 */
context?: string, 
/**
 * Kubernetes only. By default the context's.
 */
namespace?: string, 
/**
 * Kubernetes only. Each key of these Secrets becomes a variable.
 */
secrets?: Array<string>, 
/**
 * Kubernetes only. Part of a Pod, to be merged into Coppice's: a table, or the path of a YAML or JSON file.
 */
pod_template?: string | Record<string, unknown>, 
/**
 * Turns the agent's permission prompts off. Under bubblewrap or Seatbelt it also gets your toolchains and package caches.
 */
unattended?: boolean, env?: { [key in string]: string }, timeout_s?: number, 
/**
 * The only built-in tools that the agent gets.
 */
tools?: Array<string>, 
/**
 * Those of the user's own MCP servers that it gets.
 */
mcps?: Array<string>, 
/**
 * Named pools.
 */
resources?: Array<string>, model?: string, effort?: string, 
/**
 * Dollars for each run of the agent.
 */
max_budget?: number, 
/**
 * Goes before the prompt.
 */
system_prompt?: string, 
/**
 * Goes before the prompt.
 */
claude_md?: string, 
/**
 * The result must be JSON that fits this.
 */
output_schema?: Record<string, unknown>, 
/**
 * A type that is described to the agent.
 */
input_type?: string, 
/**
 * A type that is described to the agent. To have it judged, use a gate.
 */
output_type?: string, 
/**
 * Paths that the prompt mentions, and the text of each.
 */
input_files?: { [key in string]: string }, 
/**
 * Ignored: an agent always starts in its worktree.
 */
workdir?: string, };

export type SandboxEngine = "bubblewrap" | "podman" | "docker" | "kubernetes" | "seatbelt";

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
 * Returns the project's decisions.
 */
export type SaveDecision = { 
/**
 * The decision to change. Without it, one is added.
 */
id?: number, 
/**
 * Without it, the decision is dropped.
 */
text?: string, };

/**
 * Stores a message, and returns when it is delivered or known to wait.
 */
export type SendMessage = { task: string, text: string, 
/**
 * It leaves the task's open question open.
 */
is_no_answer?: boolean, };

/**
 * `coordinator` also stands for an outside MCP client.
 */
export type Sender = "human" | "coordinator" | "coppice";

/**
 * A comment on an earlier submission, placed in the diff that is shown now.
 */
export type SentComment = { id: number, path: string, side: Side, 
/**
 * Null if the file has gone. 0 is the file as a whole.
 */
line: number | null, quote: string, text: string, 
/**
 * The submission that it was made on.
 */
submission: number, 
/**
 * The quoted line has been rewritten or removed, and `line` is what is there now.
 */
line_changed: boolean, };

export type Server = { url: string, command: string, started_at: number, 
/**
 * Its port has taken a connection.
 */
is_listening: boolean, };

export type SetLimits = { 
/**
 * A batch's id or a coordinator; by default the calling coordinator.
 */
of?: string, max_parallel?: number, paused?: boolean, 
/**
 * A batch's new total.
 */
budget_usd?: number, 
/**
 * A batch's new deadline, from now.
 */
deadline_s?: number, 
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
value: string | number | boolean | object | null, };

/**
 * Does the one-time step that an agent needs. Ask the human first.
 */
export type SetUpAgent = { agent: string, };

export type Settings = { config_file: string, max_agents: number, max_waiting: number, max_unreviewed: number | null, default_agent: string, park_after_s: number, start_gap_ms: number, rate_limit_wait_s: number, max_checks: number, check_retries: number, check_timeout_s: number, max_trash_gb: number, editor: Array<string>, notify: Array<string>, web_hosts: Array<string>, agents: { [key in string]: AgentSettings }, sandboxes: { [key in string]: Sandbox }, pools: { [key in string]: number }, hosts: { [key in string]: HostSettings }, 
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

export type Share = { text?: string, 
/**
 * Or a file in your worktree.
 */
path?: string, };

export type Shared = { 
/**
 * Goes in a task's `inputs`, or to `read`.
 */
id: string, bytes: number, };

export type Side = "old" | "new";

export type Skipped = { path: string, reason: string, 
/**
 * The task that an earlier import made of it.
 */
task: TaskId | null, 
/**
 * The file has changed since then.
 */
changed: boolean, };

export type Slots = { used: number, limit: number | null, paused: boolean, };

/**
 * Makes one batch of `tasks`, of `template` over `items` or `files`, or of `plans`.
 */
export type Spawn = { 
/**
 * Markdown plans, a spec, Task Master, beads or CSV backlog, or "issues:label:bug". Any already imported is skipped.
 */
plans?: Array<string>, 
/**
 * How much of a plan's file is one task.
 */
split?: Split, tasks?: Array<TaskSpec>, 
/**
 * One task for each.
 */
items?: Array<string>, 
/**
 * Globs. The tracked files that match are the items.
 */
files?: Array<string>, 
/**
 * The prompt, with {item}; for plans, with {plan}, {path} and {title}.
 */
template?: string, 
/**
 * Items to a task.
 */
chunk?: number, 
/**
 * Run the one task this many times.
 */
copies?: number, 
/**
 * Each task continues the one before, and only the last is reviewed.
 */
chain?: boolean, 
/**
 * any: the first to pass wins and the rest stop. best: a judge ranks them.
 */
join?: Join, 
/**
 * Merge all their changes into one submission.
 */
gather?: boolean, 
/**
 * The prompt of a last task, which gets every result.
 */
reduce?: TaskSpec, 
/**
 * The most that run at once. Default 5.
 */
max_parallel?: number, budget_usd?: number, deadline_s?: number, 
/**
 * The same key returns the same batch.
 */
key?: string, title?: string, 
/**
 * Default: your own. This and what follows are defaults for each task.
 */
agent?: string, model?: string, mode?: Mode, 
/**
 * Each task first asks the human its questions.
 */
interview?: boolean, 
/**
 * What a result must pass.
 */
gate?: Gate, 
/**
 * Tries, each with the last one's feedback. Default 1.
 */
attempts?: number, inputs?: Array<string>, from?: string, 
/**
 * May use {item}.
 */
writes?: Array<string>, timeout_s?: number, sandbox?: string, 
/**
 * Named pools, such as gpu.
 */
resources?: Array<string>, target?: string, check?: string, 
/**
 * Also start a coordinator that supervises the batch.
 */
coordinator?: boolean, 
/**
 * Refuse what a real request would, and create nothing.
 */
dry_run?: boolean, };

export type Spawned = { 
/**
 * Null when every plan was skipped.
 */
batch: Batch | null, coordinator: Task | null, tasks: Array<Task>, skipped: Array<Skipped>, warnings: Array<string>, };

export type Speaker = "user" | "agent" | "tool";

/**
 * How much of a Markdown file, a spec or a Task Master task becomes one task: all of it, a section, or an item.
 */
export type Split = "none" | "section" | "item";

/**
 * Makes a new copy of the sample project and starts its scripted coordinator.
 */
export type StartSample = { 
/**
 * Be quick, and ask the human nothing.
 */
unattended?: boolean, };

/**
 * Starts the project's `run` command on a checkout of the task's work, and replies once its port takes connections.
 */
export type StartServer = { task: string, };

/**
 * Where a task is in its life. `interviewing`: it has asked its questions, and waits for the answers with no agent.
 */
export type State = "interviewing" | "queued" | "running" | "checking" | "review" | "landing" | "proposed" | "landed" | "done" | "failed" | "stopped" | "closed";

/**
 * Ends the tasks' processes and keeps their work. Returns once that is confirmed. They stop
 * together, so that one's slot never starts another.
 */
export type Stop = { 
/**
 * Tasks or batches.
 */
tasks: Array<string>, };

/**
 * Stops every agent and every queued task, in all projects.
 */
export type StopAll = Record<symbol, never>;

/**
 * Ends the engine. Agents carry on under their holders.
 */
export type StopEngine = Record<symbol, never>;

export type StopServer = { task: string, };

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
base: string, summary: string | null, 
/**
 * The commit message that it lands with, unless the approval gives another. Null if its own commits land.
 */
message: string | null, stat: DiffStat, check: CheckResult | null, opinion: Opinion | null, created_at: number, };

export type Task = { id: TaskId, 
/**
 * Unique in its project, and accepted wherever an id is.
 */
name: string, title: string, project: ProjectId, batch: BatchId | null, parent: TaskId | null, role: Role, agent: string, model: string | null, mode: Mode, state: State, 
/**
 * It has yet to build: its interview is to come, is running, or waits for answers.
 */
interview: boolean, 
/**
 * Null when the task has no agent.
 */
activity: Activity | null, 
/**
 * Why it is queued, what it is blocked on, or why it failed or came back.
 */
reason: string | null, 
/**
 * What the caller may do to it now.
 */
actions: Array<TaskAction>, 
/**
 * It cannot go on until someone acts: it is queued behind a task that failed, its check cannot run, or its
 * approval is held.
 */
blocked: boolean, 
/**
 * Why Coppice sent it back to its agent, until that is dealt with.
 */
sent_back: string | null, 
/**
 * When it tries again after a rate limit.
 */
retry_at: number | null, 
/**
 * Its agent's process is running.
 */
alive: boolean, 
/**
 * How many times its agent has been started. Each run has its own terminal.
 */
run: number, branch: string, 
/**
 * The folder is made when the task starts. Null once it is closed, put away or handed on.
 */
worktree: string | null, 
/**
 * The folder, below the top of the worktree, that its agent starts in.
 */
folder: string | null, target: string, 
/**
 * The commit it started from.
 */
base: string | null, 
/**
 * The plan file it was imported from.
 */
plan: string | null, after: Array<TaskId>, purpose: Purpose, 
/**
 * Nothing that it changes reaches review.
 */
read_only: boolean, 
/**
 * The tasks and shares whose results it is given.
 */
inputs: Array<string>, 
/**
 * The task whose files it starts from.
 */
from: TaskId | null, 
/**
 * Of its own gate.
 */
verdict: Verdict | null, 
/**
 * Counts from 1. Null unless it may retry.
 */
attempt: number | null, 
/**
 * The SHA-256 of its result's text.
 */
result_hash: string | null, 
/**
 * The sandbox that it runs in.
 */
sandbox: string | null, 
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
 * Of its latest submission.
 */
evidence: Evidence | null, 
/**
 * The commit on the target that holds its work.
 */
landed: string | null, 
/**
 * The commit that undid it.
 */
reverted: string | null, 
/**
 * The pull request that was opened for it. It is `proposed` until the target has its work.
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
active_at: number | null, 
/**
 * When its agent's process started. Null if it has none.
 */
run_started_at: number | null, 
/**
 * Its working agent's latest step, in one line. It is followed only while a window is open.
 */
doing: string | null, 
/**
 * The project's `run` command, while it is running on this task's work.
 */
server: Server | null, };

export type TaskAction = "approve" | "request_changes" | "withdraw" | "revert" | "send" | "edit" | "prioritize" | "resume" | "stop" | "finish" | "close" | "restore" | "report" | "ask";

export type TaskDetail = { 
/**
 * With the plan's text in it.
 */
prompt: string, 
/**
 * The plan alone, if it has one.
 */
plan_text: string | null, 
/**
 * Those that are open or were answered, oldest first.
 */
questions: Array<Exchange>, messages: Array<Message>, 
/**
 * Of its latest run's report.
 */
attachments: Array<Attachment>, 
/**
 * Oldest first.
 */
submissions: Array<Submission>, 
/**
 * Oldest first.
 */
verifications: Array<Verification>, id: TaskId, 
/**
 * Unique in its project, and accepted wherever an id is.
 */
name: string, title: string, project: ProjectId, batch: BatchId | null, parent: TaskId | null, role: Role, agent: string, model: string | null, mode: Mode, state: State, 
/**
 * It has yet to build: its interview is to come, is running, or waits for answers.
 */
interview: boolean, 
/**
 * Null when the task has no agent.
 */
activity: Activity | null, 
/**
 * Why it is queued, what it is blocked on, or why it failed or came back.
 */
reason: string | null, 
/**
 * What the caller may do to it now.
 */
actions: Array<TaskAction>, 
/**
 * It cannot go on until someone acts: it is queued behind a task that failed, its check cannot run, or its
 * approval is held.
 */
blocked: boolean, 
/**
 * Why Coppice sent it back to its agent, until that is dealt with.
 */
sent_back: string | null, 
/**
 * When it tries again after a rate limit.
 */
retry_at: number | null, 
/**
 * Its agent's process is running.
 */
alive: boolean, 
/**
 * How many times its agent has been started. Each run has its own terminal.
 */
run: number, branch: string, 
/**
 * The folder is made when the task starts. Null once it is closed, put away or handed on.
 */
worktree: string | null, 
/**
 * The folder, below the top of the worktree, that its agent starts in.
 */
folder: string | null, target: string, 
/**
 * The commit it started from.
 */
base: string | null, 
/**
 * The plan file it was imported from.
 */
plan: string | null, after: Array<TaskId>, purpose: Purpose, 
/**
 * Nothing that it changes reaches review.
 */
read_only: boolean, 
/**
 * The tasks and shares whose results it is given.
 */
inputs: Array<string>, 
/**
 * The task whose files it starts from.
 */
from: TaskId | null, 
/**
 * Of its own gate.
 */
verdict: Verdict | null, 
/**
 * Counts from 1. Null unless it may retry.
 */
attempt: number | null, 
/**
 * The SHA-256 of its result's text.
 */
result_hash: string | null, 
/**
 * The sandbox that it runs in.
 */
sandbox: string | null, 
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
 * Of its latest submission.
 */
evidence: Evidence | null, 
/**
 * The commit on the target that holds its work.
 */
landed: string | null, 
/**
 * The commit that undid it.
 */
reverted: string | null, 
/**
 * The pull request that was opened for it. It is `proposed` until the target has its work.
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
active_at: number | null, 
/**
 * When its agent's process started. Null if it has none.
 */
run_started_at: number | null, 
/**
 * Its working agent's latest step, in one line. It is followed only while a window is open.
 */
doing: string | null, 
/**
 * The project's `run` command, while it is running on this task's work.
 */
server: Server | null, };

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
 * Tasks or shares whose results it gets, as files. It waits for them.
 */
inputs?: Array<string>, 
/**
 * A task whose finished work it continues, before that lands.
 */
from?: string, 
/**
 * A task whose conversation and files it copies.
 */
fork?: string, 
/**
 * Paths that it changes; tasks that overlap take turns. [] is read-only: no review.
 */
writes?: Array<string>, 
/**
 * Such tasks run one at a time.
 */
needs_human?: boolean, 
/**
 * As the batch's.
 */
gate?: Gate, attempts?: number, timeout_s?: number, sandbox?: string, resources?: Array<string>, };

export type Train = { target: string, 
/**
 * The approved tasks, the oldest approval first.
 */
tasks: Array<TaskId>, check: TrainCheck | null, };

/**
 * A check that is running on a target with some tasks merged into it.
 */
export type TrainCheck = { command: string, 
/**
 * Empty when it is the target by itself that is checked.
 */
tasks: Array<TaskId>, 
/**
 * Those tasks are in review, and are checked ahead of their approval.
 */
is_ahead: boolean, started_at: number, };

/**
 * One run of a command on a clean checkout of the target.
 */
export type Trial = { command: string, outcome: TrialOutcome, duration_ms: number, 
/**
 * The end of its output, unless it passed.
 */
log: string, };

export type TrialOutcome = "passed" | "failed" | "cannot_run";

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
 * Each thing that it asks to do, as a line to show the human.
 */
asks: Array<string>, 
/**
 * Null until the human has decided. Until then, creating a task fails with `untrusted`.
 */
trusted: boolean | null, };

/**
 * One part of a task's conversation.
 */
export type Turn = { from: Speaker, text: string, };

/**
 * The agent's side reads the file, so that the engine opens no path that an agent has named.
 */
export type Upload = { name: string, base64: string, };

/**
 * As the agent's CLI reported it. Null where it reported nothing.
 */
export type Usage = { input_tokens: number | null, output_tokens: number | null, cost_usd: number | null, };

export type Verdict = { grade: Grade, 
/**
 * From 0 to 1, if a judge gave one.
 */
score: number | null, feedback: string, criteria: Array<Criterion>, };

/**
 * One run of a check or of the setup command. `read` gives its output.
 */
export type Verification = { id: number, occasion: Occasion, 
/**
 * The task's latest at the time.
 */
submission: number | null, is_setup: boolean, command: string, passed: boolean, duration_ms: number, created_at: number, };

export type Visit = { task: TaskId, 
/**
 * An index into `steps`.
 */
step: number, 
/**
 * The task is this governor, consulted after the step.
 */
governor: string | null, };

/**
 * Takes back a queued message.
 */
export type Withdraw = { message: number, };

/**
 * Returns the grants that the project has left.
 */
export type WithdrawGrant = { id: number, };
