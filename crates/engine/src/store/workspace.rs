//! A task's branch and worktree.

use coppice_api::Usage;
use coppice_core::{Checkout, Result, TaskId};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use super::rows::table;
use super::{Db, failed};

table! {
    WorkspaceRow in "workspaces" by "task" of task {
        branch: String,
        path: String,
        checkout: Checkout,
        target: String,
        base: Option<String>,
        fork: Json<Option<Fork>>,
        /// The first of its ports. Unless it holds them, they are only the ones that it last had.
        port: Option<u16>,
        holds_port: bool,
        /// Files may have been checked out at its path, ahead of its start.
        is_prewarmed: bool,
        /// Its task is closed, and it has yet to be put away. The store keeps this true, for an index.
        is_closing: bool,
        /// Why it could not be put away or brought back. It is forgotten when the task next moves.
        problem: Option<String>,
    }
}

/// Where a forked task starts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fork {
    /// The other task's HEAD, and a snapshot of its files.
    pub head: String,
    pub files: String,
    /// What the conversation had used by then.
    pub usage: Usage,
    pub session: Option<String>,
    pub transcript: Option<String>,
}
