//! Pipelines' runs, verdicts on many results, and what there is to compose with.

use std::collections::BTreeMap;

use coppice_core::gate::Verdict;
use coppice_core::pipeline::Edge;
use coppice_core::{BatchId, RunState, TaskId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Usage;

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct PipelineRun {
    /// The batch that holds its tasks. Null for a dry run, as is `progress`.
    pub id: Option<BatchId>,
    pub name: String,
    pub description: String,
    pub progress: Option<RunProgress>,
    pub steps: Vec<RunStep>,
    pub edges: Vec<Edge>,
    /// Each task that has run, in order.
    pub visits: Vec<Visit>,
    pub usage: Usage,
    pub budget_usd: Option<f64>,
    pub deadline_at: Option<i64>,
    /// Fields that are ignored. In a dry run, also what this machine lacks.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
pub struct RunProgress {
    pub state: RunState,
    /// The live step, or the one that it ended on.
    pub step: String,
    /// Why it is broken, stopped or halted.
    pub reason: Option<String>,
    /// The task that brings its work to review.
    pub result: Option<TaskId>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct RunStep {
    pub id: String,
    /// Null if it only runs its check.
    pub agent: Option<String>,
    /// The start of its prompt, or its check.
    pub about: String,
    /// It runs only when a failure jumps to it.
    pub is_handler: bool,
    pub retries: u32,
    pub max_retries: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Visit {
    pub task: TaskId,
    /// An index into `steps`.
    pub step: usize,
    /// The task is this governor, consulted after the step.
    pub governor: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct Judged {
    /// The best first, as is `rejected`.
    pub passed: Vec<Ranked>,
    pub rejected: Vec<Ranked>,
    /// Still being judged. The same request collects their verdicts.
    pub pending: Vec<TaskId>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Ranked {
    pub id: TaskId,
    pub title: String,
    pub verdict: Verdict,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS, JsonSchema)]
pub struct Catalog {
    /// Those that can run on this machine.
    pub agents: Vec<String>,
    pub sandboxes: Vec<String>,
    /// Each name, and its summary.
    pub types: BTreeMap<String, String>,
    pub pipelines: BTreeMap<String, String>,
    pub checks: BTreeMap<String, String>,
    pub pools: BTreeMap<String, u32>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
pub struct Shared {
    /// Goes in a task's `inputs`, or to `read`.
    pub id: String,
    pub bytes: usize,
}
