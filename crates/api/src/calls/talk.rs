//! Requests that carry words to and from agents.

use coppice_core::questions::{self, Choice, Question};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::TaskSpec;
use crate::{Message, Task};

/// Stores a message, and returns when it is delivered or known to wait.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct SendMessage {
    pub task: String,
    pub text: String,
    /// It leaves the task's open question open.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub is_no_answer: bool,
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

/// The calling agent asks `question`, `questions` or both. `await_answer` waits for an answer.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Ask {
    pub question: Option<String>,
    #[serde(default, deserialize_with = "questions::choices")]
    #[ts(as = "Option<_>", optional)]
    pub options: Vec<Choice>,
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub questions: Vec<Question>,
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
    /// Apply it to the other unfinished tasks of the batch. A command or an edit that it allows stays allowed for them.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub whole_batch: bool,
    /// For a question: make the answer one of the project's decisions.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub general: bool,
}

/// Answers each of these questions as its agent recommends. Returns the items that it answered.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct AcceptRecommended {
    pub items: Vec<i64>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct ListDecisions {}

/// Returns the project's decisions.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct SaveDecision {
    /// The decision to change. Without it, one is added.
    pub id: Option<i64>,
    /// Without it, the decision is dropped.
    pub text: Option<String>,
}

/// Clears an item that needs no answer.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct Dismiss {
    pub item: i64,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct ListGrants {}

/// Returns the grants that the project has left.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct WithdrawGrant {
    pub id: i64,
}

/// Returns the task's conversation, or the end of a very long one.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct GetTranscript {
    pub task: String,
}
