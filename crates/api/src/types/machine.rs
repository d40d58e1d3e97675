//! The engine and the machine it runs on.

use coppice_core::{Error, Mode, ProjectId};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct EngineStatus {
    pub pid: u32,
    pub started_at: i64,
    pub version: String,
    pub home: String,
    pub config: String,
    /// Agents whose process is running, in all projects.
    pub agents: u32,
    /// Tasks that are queued, running, checking or landing, in all projects.
    pub busy: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct AgentInfo {
    pub name: String,
    pub label: String,
    pub mode: Mode,
    /// The one used when none is named.
    pub default: bool,
    /// Where its program is. Null if it was not found.
    pub path: Option<String>,
    pub problem: Option<Error>,
}

/// One line of `coppice doctor`.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Finding {
    pub subject: String,
    pub level: Level,
    pub text: String,
    pub fix: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Ok,
    Warning,
    Problem,
}

/// Sent to subscribers after each commit. It says where to look, not what changed.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Changed {
    /// Null: anything may have changed.
    pub project: Option<ProjectId>,
}

/// A browser that has a key to `coppice web`.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Device {
    pub id: i64,
    pub name: String,
    pub created_at: i64,
    /// To the minute. Null if its key has never been used.
    pub last_seen_at: Option<i64>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Devices {
    pub devices: Vec<Device>,
    /// Where `coppice web` is listening. Null if it is not running.
    pub port: Option<u16>,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct Pairing {
    pub device: Device,
    /// It is not stored, so it cannot be shown again.
    pub key: String,
}
