//! Messages to agents, and what waits for an answer.

use coppice_core::{InboxKind, Receipt, Sender, TaskId};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Message {
    pub id: i64,
    pub task: TaskId,
    pub from: Sender,
    pub text: String,
    pub receipt: Receipt,
    /// Why it is still queued, or unconfirmed.
    pub reason: Option<String>,
    pub created_at: i64,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct InboxItem {
    pub id: i64,
    pub task: TaskId,
    pub kind: InboxKind,
    pub text: String,
    /// Answers to choose from. A `question` also takes free text; the CLIs' own dialogs take
    /// only these, and with none must be answered in the terminal.
    pub options: Vec<String>,
    /// It was asked of the task's coordinator. The human may answer too.
    pub for_parent: bool,
    /// Queued tasks that wait on this one, or on its slot.
    pub unblocks: u32,
    pub created_at: i64,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Asked {
    pub item: i64,
    /// Null if nobody answered in time. The answer then arrives as a message.
    pub answer: Option<String>,
}
