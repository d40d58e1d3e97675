//! Settings, and disk use.

use std::collections::BTreeMap;

use coppice_core::sandbox::Sandbox;
use coppice_core::{Forge, LandMethod, Mode, TaskId};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Settings {
    pub config_file: String,
    pub max_agents: u32,
    pub max_waiting: u32,
    pub max_unreviewed: Option<u32>,
    pub default_agent: String,
    pub park_after_s: u32,
    pub start_gap_ms: u32,
    pub rate_limit_wait_s: u32,
    pub max_checks: u32,
    pub check_retries: u32,
    pub check_timeout_s: u32,
    pub max_trash_gb: f64,
    #[serde(default)]
    pub editor: Vec<String>,
    #[serde(default)]
    pub notify: Vec<String>,
    #[serde(default)]
    pub web_hosts: Vec<String>,
    pub agents: BTreeMap<String, AgentSettings>,
    pub sandboxes: BTreeMap<String, Sandbox>,
    pub pools: BTreeMap<String, u32>,
    pub hosts: BTreeMap<String, HostSettings>,
    /// The user's own for this project. They outrank the repository's.
    pub project: ProjectSettings,
    /// From `.coppice/project.toml` on the target.
    pub repository: ProjectSettings,
    /// Null if the repository asks to run nothing.
    pub trust: Option<TrustState>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AgentSettings {
    pub command: Vec<String>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub mode: Mode,
    pub model: Option<String>,
    /// The built-in agent that this one is a variant of.
    pub cli: Option<String>,
    /// A custom agent always gives its cost with `coppice report --cost`, so it may have a budget.
    #[ts(as = "Option<_>", optional)]
    pub reports_cost: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectSettings {
    /// A shell command that makes a fresh worktree ready.
    pub setup: Option<String>,
    /// The tracked files that setup reads, as paths or patterns. It then runs once for each version of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub setup_inputs: Option<Vec<String>>,
    /// A shell command that work must pass.
    pub check: Option<String>,
    /// A shell command that runs only the tests, for evidence. Without one, the check is used.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub test: Option<String>,
    /// A shell command that only builds the tests, to tell a failed build from a failed test.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub build: Option<String>,
    /// A shell command that starts the project on `$PORT`, for "Try it" in the window.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub run: Option<String>,
    /// Patterns, as in `.gitignore`, for the files that are tests. They replace the usual names.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub test_paths: Option<Vec<String>>,
    /// Send work back once if its tests do not prove its change.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub require_evidence: Option<bool>,
    /// The agent when none is named.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub agent: Option<String>,
    /// How many tasks of a batch run at once, when no limit is given.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub max_parallel: Option<u32>,
    /// What each plan's agent is told. `{plan}`, `{path}` and `{title}` are filled in.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub instruction: Option<String>,
    /// Each plan's agent first asks its questions, in a run that changes nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub interview: Option<bool>,
    /// The agent that reads each submission before you do.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub second_opinion: Option<String>,
    /// Its findings go back to the author once, before you see the work.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub second_opinion_sends_back: Option<bool>,
    /// Commands that a gate may name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[ts(as = "Option<_>", optional)]
    pub checks: BTreeMap<String, String>,
    pub land: Option<LandMethod>,
    /// Check each task's commit as it lands, and not only the last of those that land together.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub check_each_commit: Option<bool>,
    /// Where pull requests are pushed.
    pub remote: Option<String>,
    /// Where the repository is hosted. It is GitHub, unless the remote's host has "gitlab" in its name.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub forge: Option<Forge>,
    /// Open pull requests as drafts.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub draft: Option<bool>,
    /// Have the forge merge a pull request once its rules allow. It counts only in your own `config.toml`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub auto_merge: Option<bool>,
    /// Mark a plan as done in its file when its task lands. It is, unless this is false.
    pub mark_done: Option<bool>,
    /// Further files and folders that setup, checks and hooks may write to.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub writable: Option<Vec<String>>,
    /// Setup, checks and hooks run with all your rights. It counts only in your own `config.toml`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub unconfined: Option<bool>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct HostSettings {
    /// Runs a program there, as `ssh box` does. `coppice bridge` is added unless it ends in `bridge`.
    pub command: Vec<String>,
    /// The repository there that `--host` acts on when `--repo` is not given.
    pub repo: Option<String>,
}

impl ProjectSettings {
    /// The names that a gate may give as its check. `check` is the project's own.
    pub fn check_names(&self) -> Vec<&str> {
        self.check.iter().map(|_| "check").chain(self.checks.keys().map(String::as_str)).collect()
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct TrustState {
    pub fingerprint: String,
    /// Each thing that it asks to do, as a line to show the human.
    pub asks: Vec<String>,
    /// Null until the human has decided. Until then, creating a task fails with `untrusted`.
    pub trusted: Option<bool>,
}

/// In bytes, for one project.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct DiskUse {
    pub worktrees: u64,
    pub trash: u64,
    pub scratch: u64,
    pub logs: u64,
    /// The largest first.
    pub tasks: Vec<TaskDiskUse>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct TaskDiskUse {
    pub task: TaskId,
    pub bytes: u64,
}

/// A project's commands, as its own files and its settings give them.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct Inspection {
    pub target: String,
    /// The user or the repository has commands or a workflow for it already.
    pub is_set_up: bool,
    pub setup: Option<String>,
    /// The commands that together make the check.
    pub checks: Vec<String>,
    pub test: Option<String>,
    /// Null until they have been tried. The commands above are then the ones that are fit to be saved.
    pub trials: Option<Vec<Trial>>,
    pub agent: String,
    pub max_parallel: u32,
    pub instruction: String,
    /// Null if nobody has chosen.
    pub interview: Option<bool>,
    pub second_opinion: Option<String>,
}

/// One run of a command on a clean checkout of the target.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Trial {
    pub command: String,
    pub outcome: TrialOutcome,
    pub duration_ms: i64,
    /// The end of its output, unless it passed.
    pub log: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TrialOutcome {
    Passed,
    Failed,
    CannotRun,
}
