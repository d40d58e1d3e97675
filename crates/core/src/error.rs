//! The one error that every surface shows: what kind, what happened, and what to do next.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, thiserror::Error)]
#[error("{message}")]
#[ts(rename = "ApiError")]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    pub hint: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    InvalidInput,
    InvalidConfig,
    NotARepository,
    NoCommits,
    NoPlans,
    UnknownAgent,
    MissingAgent,
    NotFound,
    /// The task is in a state where the request makes no sense.
    WrongState,
    /// The caller is an agent, and the request is the human's or outside the agent's subtree.
    Forbidden,
    /// The repository asks to run commands, and the human has not decided on them.
    Untrusted,
    LimitExceeded,
    Unsupported,
    Timeout,
    Git,
    Storage,
    EngineUnavailable,
    /// The link to a remote host is down.
    HostUnreachable,
    /// A sandbox cannot be made, or cannot enforce one of its settings.
    Sandbox,
    /// A fault in Coppice itself.
    Internal,
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: hint.into() }
    }

    pub fn invalid(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidInput, message, hint)
    }

    pub fn storage(what: impl std::fmt::Display, cause: impl std::fmt::Display) -> Self {
        let hint = "Check that the disk has space and that Coppice's data folder is writable.";
        Self::new(ErrorCode::Storage, format!("Could not {what}: {cause}"), hint)
    }

    /// Message and hint as one text, for places with room for only one.
    pub fn sentence(&self) -> String {
        // Such a message ends in some program's output.
        if self.message.trim_end().contains('\n') {
            return format!("{}\n{}", self.message.trim_end(), self.hint);
        }
        format!("{}. {}", self.message.trim_end().trim_end_matches('.'), self.hint)
    }
}
