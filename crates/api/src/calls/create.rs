//! Requests that make projects and tasks. Each is validated whole before anything is recorded.

use coppice_core::gate::Gate;
use coppice_core::{Join, Mode, Role, Split};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::lenient;

/// Remembers the request's repository as a project.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct OpenProject {}

/// Does the one-time step that an agent needs. Ask the human first.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct SetUpAgent {
    pub agent: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct TaskSpec {
    /// The whole instruction. The agent sees nothing else.
    pub prompt: String,
    pub title: Option<String>,
    pub agent: Option<String>,
    pub model: Option<String>,
    pub mode: Option<Mode>,
    pub role: Option<Role>,
    /// Ids or titles of tasks that must land first.
    #[serde(default, deserialize_with = "lenient::strings")]
    #[ts(as = "Option<_>", optional)]
    pub after: Vec<String>,
    /// Tasks or shares whose results it gets, as files. It waits for them.
    #[serde(default, deserialize_with = "lenient::strings")]
    #[ts(as = "Option<_>", optional)]
    pub inputs: Vec<String>,
    /// A task whose finished work it continues, before that lands.
    pub from: Option<String>,
    /// A task whose conversation and files it copies.
    pub fork: Option<String>,
    /// Paths that it changes; tasks that overlap take turns. [] is read-only: no review.
    pub writes: Option<Vec<String>>,
    /// Such tasks run one at a time.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub needs_human: bool,
    /// As the batch's.
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    pub gate: Option<Gate>,
    pub attempts: Option<u32>,
    pub timeout_s: Option<u32>,
    pub sandbox: Option<String>,
    #[serde(default, deserialize_with = "lenient::strings")]
    #[ts(as = "Option<_>", optional)]
    pub resources: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct NewTask {
    pub spec: TaskSpec,
    /// For a coordinator: the most workers it may ever run at once.
    pub max_parallel: Option<u32>,
    /// Adopt this existing branch. With an empty prompt no agent runs, and it goes straight to review.
    pub branch: Option<String>,
    /// The branch to start from and land on.
    pub target: Option<String>,
    /// A shell command that a submission must pass.
    pub check: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct PreviewPlans {
    /// Plans or backlogs; absolute, or relative to the repository.
    pub plans: Vec<String>,
    pub split: Option<Split>,
    /// `{plan}`, `{path}` and `{title}` are filled in.
    pub template: Option<String>,
}

/// Makes one batch of `tasks`, of `template` over `items` or `files`, or of `plans`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS, JsonSchema)]
#[ts(optional_fields)]
pub struct Spawn {
    /// Markdown plans, a spec, Task Master, beads or CSV backlog, or "issues:label:bug". Any already imported is skipped.
    #[serde(default, deserialize_with = "lenient::strings")]
    #[ts(as = "Option<_>", optional)]
    pub plans: Vec<String>,
    /// How much of a plan's file is one task.
    pub split: Option<Split>,
    #[serde(default, deserialize_with = "lenient::tasks")]
    #[ts(as = "Option<_>", optional)]
    pub tasks: Vec<TaskSpec>,
    /// One task for each.
    #[serde(default, deserialize_with = "lenient::strings")]
    #[ts(as = "Option<_>", optional)]
    pub items: Vec<String>,
    /// Globs. The tracked files that match are the items.
    #[serde(default, deserialize_with = "lenient::strings")]
    #[ts(as = "Option<_>", optional)]
    pub files: Vec<String>,
    /// The prompt, with {item}; for plans, with {plan}, {path} and {title}.
    pub template: Option<String>,
    /// Items to a task.
    pub chunk: Option<u32>,
    /// Run the one task this many times.
    pub copies: Option<u32>,
    /// Each task continues the one before, and only the last is reviewed.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub chain: bool,
    /// any: the first to pass wins and the rest stop. best: a judge ranks them.
    pub join: Option<Join>,
    /// Merge all their changes into one submission.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub gather: bool,
    /// The prompt of a last task, which gets every result.
    #[serde(default, deserialize_with = "lenient::optional_task")]
    #[schemars(with = "Option<String>")]
    pub reduce: Option<TaskSpec>,
    /// The most that run at once. Default 5.
    pub max_parallel: Option<u32>,
    pub budget_usd: Option<f64>,
    pub deadline_s: Option<u32>,
    /// The same key returns the same batch.
    pub key: Option<String>,
    pub title: Option<String>,

    /// Default: your own. This and what follows are defaults for each task.
    pub agent: Option<String>,
    pub model: Option<String>,
    #[schemars(skip)]
    pub mode: Option<Mode>,
    /// Each task first asks the human its questions.
    pub interview: Option<bool>,
    /// What a result must pass.
    pub gate: Option<Gate>,
    /// Tries, each with the last one's feedback. Default 1.
    pub attempts: Option<u32>,
    #[serde(default, deserialize_with = "lenient::strings")]
    #[ts(as = "Option<_>", optional)]
    pub inputs: Vec<String>,
    pub from: Option<String>,
    /// May use {item}.
    pub writes: Option<Vec<String>>,
    pub timeout_s: Option<u32>,
    pub sandbox: Option<String>,
    /// Named pools, such as gpu.
    #[serde(default, deserialize_with = "lenient::strings")]
    #[ts(as = "Option<_>", optional)]
    pub resources: Vec<String>,

    #[schemars(skip)]
    pub target: Option<String>,
    #[schemars(skip)]
    pub check: Option<String>,
    /// Also start a coordinator that supervises the batch.
    #[schemars(skip)]
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub coordinator: bool,
    /// Refuse what a real request would, and create nothing.
    #[schemars(skip)]
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub dry_run: bool,
}

/// Makes a new copy of the sample project and starts its scripted coordinator.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct StartSample {
    /// Be quick, and ask the human nothing.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub unattended: bool,
}
