//! Requests that change nothing.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct GetEngineStatus {}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct ListAgents {}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct Doctor {}

/// What a bug report needs, as text with no secrets in it.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct GetBugReport {}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct ListProjects {}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct GetBranches {
    /// The branch to describe, in place of the usual one.
    pub target: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct GetOverview {
    /// Of the closed tasks, only this many of the latest. Default: all.
    pub closed: Option<u32>,
}

impl GetOverview {
    /// Enough for whoever follows open work, however long the project's history.
    pub const RECENT: Self = Self { closed: Some(50) };
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct GetTask {
    pub task: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Read {
    /// Also a share, or a batch for its results in order.
    pub task: String,
    pub what: Readable,
    /// For `file`: a path in the worktree.
    pub path: Option<String>,
    /// For `check`: the id of one verification, for its output alone.
    pub verification: Option<i64>,
    pub offset: Option<usize>,
    /// The page's size in bytes; 1 MiB at most.
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Readable {
    #[default]
    Result,
    Screen,
    #[schemars(skip)]
    Output,
    Transcript,
    Diff,
    Files,
    File,
    Prompt,
    Check,
    Evidence,
}

/// The caller's events after `cursor`, oldest first; at most 10,000.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct GetEvents {
    pub cursor: Option<i64>,
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub notable_only: bool,
}

/// Who did what to the caller's tasks, oldest first; at most 10,000 entries.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct GetLog {
    /// Only this task or batch.
    pub task: Option<String>,
    /// Only what happened at this time or later.
    pub since: Option<i64>,
    /// Only the entries whose `seq` is higher.
    pub after: Option<i64>,
}
