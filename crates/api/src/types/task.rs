//! A task, and what it submitted.

use coppice_core::evidence::Evidence;
use coppice_core::gate::Verdict;
use coppice_core::opinion::Opinion;
use coppice_core::task::Action;
use coppice_core::{
    Activity, Actor, BatchId, EventKind, Mode, Occasion, ProjectId, Purpose, Role, State, TaskId,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Attachment, DiffStat, Exchange, Message};

/// How many ports each task has to itself.
pub const PORTS_EACH: u16 = 10;

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Task {
    pub id: TaskId,
    /// Unique in its project, and accepted wherever an id is.
    pub name: String,
    pub title: String,
    pub project: ProjectId,
    pub batch: Option<BatchId>,
    pub parent: Option<TaskId>,
    pub role: Role,
    pub agent: String,
    pub model: Option<String>,
    pub mode: Mode,
    pub state: State,
    /// It has yet to build: its interview is to come, is running, or waits for answers.
    pub interview: bool,
    /// Null when the task has no agent.
    pub activity: Option<Activity>,
    /// Why it is queued, what it is blocked on, or why it failed or came back.
    pub reason: Option<String>,
    /// What the caller may do to it now.
    pub actions: Vec<Action>,
    /// It cannot go on until someone acts: it is queued behind a task that failed, its check cannot run, or its
    /// approval is held.
    pub blocked: bool,
    /// Why Coppice sent it back to its agent, until that is dealt with.
    pub sent_back: Option<String>,
    /// When it tries again after a rate limit.
    pub retry_at: Option<i64>,
    /// Its agent's process is running.
    pub alive: bool,
    /// How many times its agent has been started. Each run has its own terminal.
    pub run: u32,
    pub branch: String,
    /// The folder is made when the task starts. Null once it is closed, put away or handed on.
    pub worktree: Option<String>,
    /// The folder, below the top of the worktree, that its agent starts in.
    pub folder: Option<String>,
    pub target: String,
    /// The commit it started from.
    pub base: Option<String>,
    /// The plan file it was imported from.
    pub plan: Option<String>,
    pub after: Vec<TaskId>,
    pub purpose: Purpose,
    /// Nothing that it changes reaches review.
    pub read_only: bool,
    /// The tasks and shares whose results it is given.
    pub inputs: Vec<String>,
    /// The task whose files it starts from.
    pub from: Option<TaskId>,
    /// Of its own gate.
    pub verdict: Option<Verdict>,
    /// Counts from 1. Null unless it may retry.
    pub attempt: Option<u32>,
    /// The SHA-256 of its result's text.
    pub result_hash: Option<String>,
    /// The sandbox that it runs in.
    pub sandbox: Option<String>,
    /// For a coordinator: the slots that its workers share.
    pub slots: Option<Slots>,
    /// What it said when it last finished.
    pub summary: Option<String>,
    /// The latest one.
    pub submission: Option<Submission>,
    /// Of its latest submission.
    pub evidence: Option<Evidence>,
    /// The commit on the target that holds its work.
    pub landed: Option<String>,
    /// The commit that undid it.
    pub reverted: Option<String>,
    /// The pull request that was opened for it. It is `proposed` until the target has its work.
    pub pull_request: Option<String>,
    /// Commits of it reached the target without an approval.
    pub flag: Option<String>,
    /// The first of the ten ports that are its own.
    pub port: Option<u16>,
    pub exit_code: Option<i32>,
    pub usage: Usage,
    pub created_at: i64,
    pub started_at: Option<i64>,
    pub finished_at: Option<i64>,
    /// When its agent last printed or reported anything.
    pub active_at: Option<i64>,
    /// When its agent's process started. Null if it has none.
    pub run_started_at: Option<i64>,
    /// Its working agent's latest step, in one line. It is followed only while a window is open.
    pub doing: Option<String>,
    /// The project's `run` command, while it is running on this task's work.
    pub server: Option<Server>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Server {
    pub url: String,
    pub command: String,
    pub started_at: i64,
    /// Its port has taken a connection.
    pub is_listening: bool,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, TS, schemars::JsonSchema)]
pub struct Slots {
    pub used: u32,
    pub limit: Option<u32>,
    pub paused: bool,
}

/// As the agent's CLI reported it. Null where it reported nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Usage {
    pub input_tokens: Option<i64>,
    pub output_tokens: Option<i64>,
    pub cost_usd: Option<f64>,
}

impl std::iter::Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        fn add<T: std::ops::Add<Output = T>>(left: Option<T>, right: Option<T>) -> Option<T> {
            left.into_iter().chain(right).reduce(T::add)
        }
        parts.fold(Self::default(), |sum, part| Self {
            input_tokens: add(sum.input_tokens, part.input_tokens),
            output_tokens: add(sum.output_tokens, part.output_tokens),
            cost_usd: add(sum.cost_usd, part.cost_usd),
        })
    }
}

/// The commit frozen when a task said it was finished.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Submission {
    /// Counts from 1 within its task.
    pub number: u32,
    pub commit: String,
    /// The task's own changes are those from here to `commit`.
    pub base: String,
    pub summary: Option<String>,
    /// The commit message that it lands with, unless the approval gives another. Null if its own commits land.
    pub message: Option<String>,
    pub stat: DiffStat,
    pub check: Option<CheckResult>,
    pub opinion: Option<Opinion>,
    pub created_at: i64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct CheckResult {
    pub command: String,
    pub passed: bool,
    pub duration_ms: i64,
    /// The id of the verification that has its output. Null if that was not kept.
    #[serde(default)]
    pub verification: Option<i64>,
}

/// One run of a check or of the setup command. `read` gives its output.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Verification {
    pub id: i64,
    pub occasion: Occasion,
    /// The task's latest at the time.
    pub submission: Option<u32>,
    pub is_setup: bool,
    pub command: String,
    pub passed: bool,
    pub duration_ms: i64,
    pub created_at: i64,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct TaskDetail {
    #[serde(flatten)]
    pub task: Task,
    /// With the plan's text in it.
    pub prompt: String,
    /// The plan alone, if it has one.
    pub plan_text: Option<String>,
    /// Those that are open or were answered, oldest first.
    pub questions: Vec<Exchange>,
    pub messages: Vec<Message>,
    /// Of its latest run's report.
    #[serde(default)]
    pub attachments: Vec<Attachment>,
    /// Oldest first.
    pub submissions: Vec<Submission>,
    /// Oldest first.
    pub verifications: Vec<Verification>,
}

/// One line of a task's history.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct LogEntry {
    pub seq: i64,
    pub at: i64,
    pub task: TaskId,
    pub name: String,
    pub actor: Actor,
    pub kind: EventKind,
    /// The task's state afterwards.
    pub state: State,
    /// Why, or what was said.
    pub reason: Option<String>,
}

/// Something that happened to a task.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Event {
    /// Rises by one with each event, across all projects.
    pub seq: i64,
    pub task: TaskId,
    pub state: State,
    pub activity: Option<Activity>,
    /// The task's coordinator should hear of this: it finished, failed, stopped or needs an answer.
    pub notable: bool,
    pub at: i64,
}

/// What a stop was confirmed to have done.
#[derive(Debug, Clone, Serialize, Deserialize, TS, schemars::JsonSchema)]
pub struct Stopped {
    pub id: TaskId,
    pub state: State,
    /// Processes that were running and are now gone.
    pub ended: u32,
    /// Process ids that outlived SIGKILL.
    pub survivors: Vec<u32>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Page {
    pub text: String,
    /// The offset of the next page, if there is one.
    pub next: Option<usize>,
    pub total_bytes: usize,
}
