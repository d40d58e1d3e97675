//! Requests that judge results, run pipelines, and name things for others to use.

use coppice_core::Mode;
use coppice_core::gate::Gate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

/// Puts finished tasks' results through a gate, and changes no task. One result is judged by one gate only once.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct Judge {
    /// Tasks or batches.
    pub tasks: Vec<String>,
    pub gate: Gate,
    /// Judge afresh those whose judge gave no verdict.
    #[serde(default)]
    pub again: bool,
    /// How long to wait for the verdicts.
    pub timeout_s: u32,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct RunPipeline {
    /// A pipeline's name, or the path of its file.
    pub pipeline: Option<String>,
    /// Or the pipeline itself.
    #[ts(optional, type = "unknown")]
    pub definition: Option<Value>,
    /// Fills `{input}` in its prompts.
    pub input: Option<String>,
    /// For the steps that name none.
    pub agent: Option<String>,
    pub model: Option<String>,
    pub mode: Option<Mode>,
    pub sandbox: Option<String>,
    pub budget_usd: Option<f64>,
    pub deadline_s: Option<u32>,
    pub target: Option<String>,
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub dry_run: bool,
    /// The same key returns the same run.
    pub key: Option<String>,
}

/// Goes on with a run that has ended, with its spend and its retries as they were.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct ResumePipeline {
    pub run: String,
    /// A step, by default the one that it ended on. `end` sends its work to review as it is.
    pub from: Option<String>,
    /// A new total.
    pub budget_usd: Option<f64>,
    /// From now.
    pub deadline_s: Option<u32>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct GetPipeline {
    pub run: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct GetCatalog {}

#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Define {
    pub kind: Definable,
    pub name: String,
    /// A type's summary line and criteria, or a pipeline's JSON.
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Definable {
    Type,
    Pipeline,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Share {
    pub text: Option<String>,
    /// Or a file in your worktree.
    pub path: Option<String>,
}

/// What a pipeline's or a sandbox's file asks to do on this machine. `trust` takes the fingerprint.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct GetFileTrust {
    pub file: String,
}
