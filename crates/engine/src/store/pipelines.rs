//! The rows of a pipeline's run, and of a result that is put through a gate.

use std::collections::BTreeMap;

use coppice_api::Visit;
use coppice_core::gate::{Gate, Verdict};
use coppice_core::pipeline::{Cursor, Graph};
use coppice_core::{BatchId, Mode, Result, RunState, TaskId};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use super::rows::table;
use super::{Composition, Db, failed};

table! {
    JudgingRow in "judgings" by "task, finish, key" {
        task: TaskId,
        finish: u32,
        /// A hash of the gate.
        key: String,
        gate: Json<Gate>,
        /// It is the task's own gate, so the task waits for it.
        is_own: bool,
        judge: Option<TaskId>,
        verdict: Option<Json<Verdict>>,
    }
}

table! {
    PipelineRunRow in "pipeline_runs" by "batch" {
        batch: BatchId,
        state: RunState,
        progress: Json<Progress>,
    }
}

table! {
    ScriptRow in "scripts" by "batch" {
        batch: BatchId,
        script: Json<Script>,
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    pub cursor: Cursor,
    /// The id of the cursor's step.
    pub step: String,
    /// The last is the one that the run waits for.
    pub visits: Vec<Visit>,
    /// The task that has the worktree, and the last commit frozen there.
    pub keeper: Option<TaskId>,
    pub commit: String,
    pub result: Option<TaskId>,
    pub reason: Option<String>,
}

/// A pipeline with every name resolved, as it was when its run began.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Script {
    pub name: String,
    pub description: String,
    pub graph: Graph,
    pub steps: Vec<Blueprint>,
    pub governors: BTreeMap<String, Blueprint>,
    pub warnings: Vec<String>,
}

/// A task that the engine makes later, by itself.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Blueprint {
    pub prompt: String,
    pub agent: String,
    pub model: Option<String>,
    pub mode: Mode,
    pub timeout_s: Option<u32>,
    #[serde(rename = "part")]
    pub composition: Composition,
}
