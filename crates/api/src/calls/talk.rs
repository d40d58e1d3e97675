//! Requests that carry words to and from agents.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::TaskSpec;
use crate::{Message, Task};

/// Stores a message, and returns when it is delivered or known to wait.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct SendMessage {
    pub task: String,
    pub text: String,
}

/// The human vouches that a queued message can be typed now. Refused while a dialog is open.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct Deliver {
    pub message: i64,
}

/// Takes back a queued message.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct Withdraw {
    pub message: i64,
}

/// Sends `spec.prompt` to the conversation called `name`, which is made on first use.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct Converse {
    pub name: String,
    pub spec: TaskSpec,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct AwaitReply {
    pub message: i64,
    pub timeout_s: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Conversation {
    pub task: Task,
    pub message: Message,
    /// Null until the agent has answered the message.
    pub reply: Option<String>,
    /// There is nothing more to wait for.
    pub is_over: bool,
}

/// The calling agent asks a question. `await_answer` waits for the answer.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Ask {
    pub question: String,
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub options: Vec<String>,
    /// Ask the task's coordinator, if it has one.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub parent: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct AwaitAnswer {
    pub item: i64,
    pub timeout_s: u32,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Answer {
    pub item: i64,
    /// One of the item's options, an option's number from 1, or free text for a question.
    pub answer: String,
    /// For a question: also tell the other unfinished tasks of the batch.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub whole_batch: bool,
}

/// Clears an item that needs no answer.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct Dismiss {
    pub item: i64,
}
