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

/// Changes a task that has not finished. What is left out stays as it is.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct EditTask {
    pub task: String,
    pub prompt: Option<String>,
    /// The new agent takes over the worktree, and is told what was said.
    pub agent: Option<String>,
    /// An empty one is the agent's usual model.
    pub model: Option<String>,
    /// All that it waits for. With none, it starts anyway.
    pub after: Option<Vec<String>>,
    /// An empty one is none.
    pub check: Option<String>,
}

/// Starts a new task for the work of one that was reverted or closed unfinished. It takes over the dependants.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Redo {
    pub task: String,
    /// What was wrong the first time.
    pub feedback: Option<String>,
}

/// Queues a stopped or failed task again, in the same worktree and with today's settings.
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
    /// Images and recordings for the reviewer.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub attachments: Vec<crate::Upload>,
}
