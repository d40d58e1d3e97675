//! Requests that move a task, or the queue.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Ends the engine. Agents carry on under their holders.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct StopEngine {}

/// Ends the tasks' processes and keeps their work. Returns once that is confirmed. They stop
/// together, so that one's slot never starts another.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct Stop {
    /// Tasks or batches.
    pub tasks: Vec<String>,
}

/// Stops every agent and every queued task, in all projects.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct StopAll {}

/// Queues a stopped or failed task again, in the same worktree.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct Resume {
    pub task: String,
}

/// The human says that a task is finished: its work is submitted as it stands.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct Finish {
    pub task: String,
}

/// Stops the task and puts its worktree away. `restore` undoes it.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct Close {
    pub task: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct Restore {
    pub task: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct SetLimits {
    /// A batch's id or a coordinator; by default the calling coordinator.
    pub of: Option<String>,
    pub max_parallel: Option<u32>,
    pub paused: Option<bool>,
    /// A batch's new total.
    pub budget_usd: Option<f64>,
    /// A batch's new deadline, from now.
    pub deadline_s: Option<u32>,
    /// Tasks to move to the front of the queue, in this order.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub first: Vec<String>,
}

/// Makes a coordinator the parent of a batch's tasks.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Adopt {
    pub batch: String,
    /// By default the calling coordinator.
    pub coordinator: Option<String>,
}

/// The calling agent says that it is finished.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Report {
    pub summary: Option<String>,
    /// It could not do what was asked, or what it tested does not pass.
    /// If this is left out, the report is no verdict on a pipeline's step.
    pub failed: Option<bool>,
    /// What this run has cost, for an agent whose CLI does not say.
    pub cost_usd: Option<f64>,
}
