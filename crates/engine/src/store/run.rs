//! One start of a task's agent.

use coppice_core::permission::Request;
use coppice_core::{Activity, Result, TaskId};
use coppice_terminal::Status;
use coppice_terminal::tree::Ended;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use super::rows::table;
use super::{Db, failed};

table! {
    RunRow in "runs" by "task, number" of task {
        /// Counts from 1. A task that has never run has a run 0, which is not stored.
        number: u32,
        process: Process,
        /// Its agent is to be ended.
        ending: Option<Ending>,
        observed: Json<RunObservation>,
        activity: Option<Activity>,
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, sqlx::Type)]
#[sqlx(rename_all = "snake_case")]
pub enum Process {
    #[default]
    None,
    Starting,
    Live,
}

#[derive(Debug, Clone, Copy, PartialEq, sqlx::Type)]
#[sqlx(rename_all = "snake_case")]
pub enum Ending {
    Stop,
    Park,
}

/// What is known of a run, from its holder's record.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunObservation {
    /// How much of the record has been applied.
    pub offset: u64,
    pub started_at: i64,
    pub status: Status,
    pub status_since: i64,
    /// The agent has said that it is working.
    pub worked: bool,
    /// It was started with no prompt, to be typed one once it has loaded its conversation.
    pub loading: bool,
    pub loaded_at: Option<i64>,
    /// A turn has begun, and its end has not been dealt with.
    pub turn_open: bool,
    /// The holder refused to type over a draft.
    pub draft: bool,
    /// Messages that the next turn will confirm.
    pub awaiting: Vec<i64>,
    /// The human typed the last prompt.
    pub human_turn: bool,
    pub reminded: bool,
    /// The human has been told of this spell of idleness, or of this dialog.
    pub raised: bool,
    /// What it said before the reminder.
    pub said_before: Option<String>,
    /// The human refused it something in this turn, or may have.
    pub was_refused: bool,
    /// The dialog that the inbox has, as the screen showed it.
    pub dialog: Option<String>,
    /// Coppice has answered this dialog itself, by a grant.
    pub was_allowed: bool,
    /// What its hooks have said of the dialogs that are open or about to be.
    pub requests: Vec<Request>,
    /// What it was refused in print mode, where it cannot ask.
    pub refusals: Vec<String>,
    /// When its usage limit resets, if its CLI has said so exactly.
    pub resets_at: Option<i64>,
    /// The last turn left background work running.
    pub background: bool,
    /// The last turn ended in this error.
    pub error: Option<String>,
    pub exit: Option<Exit>,
    /// Words to follow "it", if it ran out of memory.
    pub out_of_memory: Option<String>,
    pub ended: Ended,
    /// How long the machine has slept while it ran. Its time limit leaves that out.
    pub slept_ms: i64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    NotStarted(String),
    Code(i32),
    Signal(Option<i32>),
}
