//! A project, its batches and its plans.

use coppice_core::{BatchId, ProjectId, State, TaskId};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{InboxItem, Slots, Task, Usage};

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Project {
    pub id: ProjectId,
    pub name: String,
    /// The main checkout.
    pub path: String,
}

/// Where new tasks would start from and land.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Branches {
    pub target: String,
    /// The target's tip.
    pub commit: String,
    pub all: Vec<String>,
}

/// Everything about one project at one moment.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Overview {
    pub project: Project,
    /// In queue order.
    pub tasks: Vec<Task>,
    pub batches: Vec<Batch>,
    /// Open items, the one that unblocks most first.
    pub inbox: Vec<InboxItem>,
    /// Across all projects.
    pub machine: Slots,
    /// The last event that this overview includes.
    pub cursor: i64,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Batch {
    pub id: BatchId,
    pub title: String,
    pub slots: Slots,
    pub usage: Usage,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct PlanPreview {
    /// In natural order.
    pub plans: Vec<PlanEntry>,
    pub rejected: Vec<Skipped>,
    /// The template that was applied.
    pub template: String,
    /// The prompt that the first plan would get.
    pub example: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct PlanEntry {
    pub path: String,
    pub title: String,
    pub after: Vec<String>,
    /// Why importing would leave it out.
    pub skip: Option<String>,
    /// The state of the task that an earlier import made of it.
    pub state: Option<State>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS, schemars::JsonSchema)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
    /// The task that an earlier import made of it.
    pub task: Option<TaskId>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Spawned {
    /// Null when every plan was skipped.
    pub batch: Option<Batch>,
    pub coordinator: Option<Task>,
    pub tasks: Vec<Task>,
    pub skipped: Vec<Skipped>,
}
