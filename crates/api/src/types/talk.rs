//! Messages to agents, and what waits for an answer.

use coppice_core::permission::Permission;
use coppice_core::{BatchId, InboxKind, Receipt, Sender, Speaker, TaskId};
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
    /// Answers to choose from. A `question` also takes free text, and a `permission` takes "No" with a reason.
    /// A CLI's dialog with none must be answered in the terminal.
    pub options: Vec<String>,
    /// What each of a question's options means, in their order. It may be empty.
    pub descriptions: Vec<String>,
    /// The options that the agent would choose.
    pub recommended: Vec<String>,
    /// Several options may be chosen, as in `1,3`.
    pub multiple: bool,
    /// What allowing it for the whole batch would allow from then on.
    pub permission: Option<Permission>,
    /// It was asked of the task's coordinator. The human may answer too.
    pub for_parent: bool,
    /// How many tasks that have yet to build depend on this one.
    pub unblocks: u32,
    pub created_at: i64,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Asked {
    /// The first question's.
    pub item: i64,
    /// Null if nobody answered in time. The answer then arrives as a message.
    pub answer: Option<String>,
    /// One for each question, in order.
    #[serde(default)]
    pub questions: Vec<Exchange>,
    /// The answers come when the task builds, so there is no use in waiting.
    #[serde(default)]
    pub is_interview: bool,
}

/// A question of a task's, with its answer once it has one.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Exchange {
    pub item: i64,
    pub question: String,
    pub answer: Option<String>,
}

/// Something that the human has settled for a whole project. Every task that starts later is given it.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[ts(rename = "ProjectDecision")]
pub struct Decision {
    pub id: i64,
    /// The question that it answered, if any.
    pub question: Option<String>,
    pub text: String,
    pub created_at: i64,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct Answered {
    /// The items that the answer reached.
    pub items: Vec<i64>,
    /// Those that showed the same dialog, and could not be answered.
    pub missed: Vec<i64>,
    /// What is now allowed for the whole batch.
    pub allowed: Option<Permission>,
}

/// Something that the tasks of a batch may do without asking.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Grant {
    pub id: i64,
    pub batch: BatchId,
    pub batch_title: String,
    pub permission: Permission,
    pub created_at: i64,
}

/// One part of a task's conversation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Turn {
    pub from: Speaker,
    pub text: String,
}

impl std::fmt::Display for Turn {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.from {
            Speaker::Tool => write!(f, "● {}", self.text),
            Speaker::User => write!(f, "## User\n\n{}", self.text),
            Speaker::Agent => write!(f, "## Agent\n\n{}", self.text),
        }
    }
}
