//! Requests about settings, trust and disk space.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct GetSettings {
    /// The branch to read the repository's own settings from.
    pub target: Option<String>,
}

/// Changes one key of `config.toml`, and keeps its comments. A change that would break the file is refused.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct SetSetting {
    /// Such as `["max_agents"]` or `["agents", "claude", "args"]`. A leading `"project"` stands for this project's table.
    pub key: Vec<String>,
    /// Null removes the key.
    #[ts(type = "string | number | boolean | object | null")]
    pub value: serde_json::Value,
}

/// The human's decision on the commands in the repository's `.coppice/project.toml`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct Trust {
    /// From `settings`, so that the decision covers exactly the commands that were shown.
    pub fingerprint: String,
    /// False: carry on without them.
    pub trusted: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct GetDiskUse {}

/// Deletes the folders of this project's closed tasks. All but their ignored files can still be restored.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct ClearTrash {
    pub older_than_days: u32,
}

/// Finds the project's setup, check and test commands. It saves nothing.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Inspect {
    pub target: Option<String>,
    /// Also run them, on a clean checkout of the target.
    pub try_them: Option<bool>,
    /// These stand in for what is found. An empty one is none.
    pub setup: Option<String>,
    pub check: Option<String>,
    pub test: Option<String>,
}
