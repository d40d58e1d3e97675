//! Requests that make projects and tasks. Each is validated whole before anything is recorded.

use coppice_core::{Mode, Role};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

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
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub after: Vec<String>,
    /// A task whose conversation and files this one starts from.
    pub fork: Option<String>,
    /// Stop the agent after this many seconds.
    pub timeout_s: Option<u32>,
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
    /// Markdown files, or folders of them; absolute, or relative to the repository.
    pub plans: Vec<String>,
    /// `{plan}`, `{path}` and `{title}` are filled in.
    pub template: Option<String>,
}

/// Makes one batch of `tasks`, of `template` over `items`, or of `plans`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Spawn {
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub tasks: Vec<TaskSpec>,
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub items: Vec<String>,
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub plans: Vec<String>,
    pub template: Option<String>,
    pub agent: Option<String>,
    pub model: Option<String>,
    pub mode: Option<Mode>,
    pub timeout_s: Option<u32>,
    pub max_parallel: Option<u32>,
    pub target: Option<String>,
    pub check: Option<String>,
    /// Also start a coordinator that supervises the batch.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub coordinator: bool,
    /// The same key returns the same batch.
    pub key: Option<String>,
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
