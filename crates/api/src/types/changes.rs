//! What a task changed.

use coppice_core::{TaskId, text};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct DiffStat {
    pub files: u32,
    pub additions: u32,
    pub deletions: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Changes {
    /// The submission shown; null for the worktree as it is now.
    pub submission: Option<u32>,
    /// The submission that the human looked at before this one. Pass it as `since` for a second look.
    pub previous: Option<u32>,
    /// Set if only the changes since that submission are shown.
    pub since: Option<u32>,
    pub base: String,
    pub head: String,
    pub files: Vec<FileChange>,
    pub comments: Vec<Comment>,
    /// Those that went to the agent, and that the human has not resolved.
    #[serde(default)]
    pub sent_comments: Vec<SentComment>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct FileChange {
    pub path: String,
    /// Set for a rename.
    pub old_path: Option<String>,
    pub status: FileStatus,
    pub binary: bool,
    /// For `blob`.
    pub old_blob: Option<String>,
    pub new_blob: Option<String>,
    /// Changes whenever the file does.
    pub version: String,
    pub viewed: bool,
    /// A lock file or a generated one, which starts collapsed.
    pub generated: bool,
    /// How many fewer tests it declares than before; at least 1 for a deleted test file.
    pub tests_removed: u32,
    pub additions: u32,
    pub deletions: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FileStatus {
    Added,
    Modified,
    Deleted,
    Renamed,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Old,
    #[default]
    New,
}

/// A line comment that has not been sent yet.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Comment {
    pub id: i64,
    pub path: String,
    pub side: Side,
    pub line: u32,
    pub quote: String,
    pub text: String,
    /// The agent whose finding it is. It is not sent unless the human keeps it, by saving it again.
    #[serde(default)]
    pub suggested_by: Option<String>,
}

/// A comment on an earlier submission, placed in the diff that is shown now.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct SentComment {
    pub id: i64,
    pub path: String,
    pub side: Side,
    /// Null if the file has gone. 0 is the file as a whole.
    pub line: Option<u32>,
    pub quote: String,
    pub text: String,
    /// The submission that it was made on.
    pub submission: u32,
    /// The quoted line has been rewritten or removed, and `line` is what is there now.
    pub line_changed: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Radar {
    /// Only the tasks that will conflict with something.
    pub conflicts: Vec<Conflicts>,
    /// The tasks in review, in the order that causes the least rework.
    pub order: Vec<TaskId>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Conflicts {
    pub task: TaskId,
    /// Files that conflict with its target as that is now.
    pub with_target: Vec<String>,
    pub with_tasks: Vec<Clash>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Clash {
    pub task: TaskId,
    pub files: Vec<String>,
}

/// One line, such as `renamed  a.rs -> b.rs (+1 -0, viewed)`.
impl std::fmt::Display for FileChange {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let from = self.old_path.as_ref().map(|old| format!("{old} -> ")).unwrap_or_default();
        let notes = [
            Some(if self.binary {
                "binary".into()
            } else {
                format!("+{} -{}", self.additions, self.deletions)
            }),
            (self.tests_removed > 0)
                .then(|| format!("{} removed", text::count(self.tests_removed as usize, "test"))),
            self.generated.then(|| "generated".into()),
            self.viewed.then(|| "viewed".into()),
        ];
        let status = format!("{:?}", self.status).to_lowercase();
        let notes = notes.into_iter().flatten().collect::<Vec<_>>();
        write!(
            f,
            "{status:<8} {} ({})",
            text::one_line(&format!("{from}{}", self.path), 1000),
            notes.join(", ")
        )
    }
}
