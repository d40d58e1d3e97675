//! Requests for reviewing a task's changes, and for the verdict.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Side;

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct GetChanges {
    pub task: String,
    /// Show the worktree as it is now, even if a submission waits.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub live: bool,
    /// Show only what has changed since this earlier submission, leaving out what came from the target.
    pub since: Option<u32>,
    /// Leave out the list of files, for a caller that only wants the patch.
    pub skip_files: Option<bool>,
}

/// Returns the worktree's changes once its files differ from `head`, or after 50 s.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct AwaitChanges {
    pub task: String,
    pub head: String,
}

/// The unified diff between two objects that `changes` named.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct GetPatch {
    pub task: String,
    pub base: String,
    pub head: String,
    /// Only these files. Give both names of a renamed one.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub paths: Vec<String>,
    pub offset: Option<usize>,
    /// All of it in one reply, and not 1 MiB at a time.
    pub whole: Option<bool>,
}

/// One version of a file, in base64; 8 MiB at most.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct GetBlob {
    pub task: String,
    pub id: String,
}

/// The mark lasts until the file's `version` changes.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct MarkViewed {
    pub task: String,
    pub path: String,
    pub version: String,
    pub viewed: bool,
}

/// Stores a line comment, to be sent with `request_changes`. Returns the task's unsent comments.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct SaveComment {
    pub task: String,
    /// Replaces this comment, or removes it if `text` is empty.
    pub id: Option<i64>,
    pub path: String,
    pub side: Side,
    pub line: u32,
    /// The line's text, which lets the agent find it after the numbers have moved.
    pub quote: String,
    pub text: String,
}

/// Takes a comment that was sent out of the diff, or puts it back.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct ResolveComment {
    pub task: String,
    pub id: i64,
    pub resolved: bool,
}

/// One of the files of the task's report, in base64.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct GetAttachment {
    pub task: String,
    pub name: String,
}

/// Starts the project's `run` command on a checkout of the task's work, and replies once its port takes connections.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct StartServer {
    pub task: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct StopServer {
    pub task: String,
}

/// Opens the task's worktree in the human's editor, on the engine's machine.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct OpenEditor {
    pub task: String,
}

/// Tries the merges of all open tasks, in memory.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct GetRadar {}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Approve {
    pub task: String,
    /// The submission that was reviewed. Refused if a newer one has replaced it.
    pub submission: Option<u32>,
    /// The commit message to land it with, in place of the submission's.
    pub message: Option<String>,
    /// Nothing lands for this long, up to 30 s, so that `stop` can still withdraw the approval.
    pub undo_ms: Option<u32>,
}

/// Approves several tasks in one step, so that they share a train. One that is refused does not hold up the rest.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct ApproveAll {
    pub approvals: Vec<Approve>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Approved {
    pub tasks: Vec<crate::Task>,
    pub refusals: Vec<coppice_core::Error>,
}

/// Has the project's held approvals looked at again. They are not `blocked` until that has been done.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct LookAgain {}

/// Sends `text` and the task's unsent line comments as one message. Either may be empty.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct RequestChanges {
    pub task: String,
    pub text: String,
}

/// Queues a commit that undoes a landed task. It is merged and checked like any landing.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct Revert {
    pub task: String,
}
