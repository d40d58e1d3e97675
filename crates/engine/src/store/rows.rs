//! One type for each of the smaller tables.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use coppice_api::{CheckResult, Comment, DiffStat};
use coppice_core::evidence::Evidence;
use coppice_core::opinion::Opinion;
use coppice_core::permission::Permission;
use coppice_core::task::Cause;
use coppice_core::{
    Activity, Actor, BatchId, EventKind, InboxKind, Join, Occasion, ProjectId, Receipt, Result, Sender,
    State, TaskId,
};
use coppice_git::Repo;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use super::{Db, TaskRow, failed};

/// Declares a row type, and `put`, which inserts it or replaces the row with its key. A row that is `of` a task
/// is given that task's id. The fields after `with` are read from the same query, and stored by their own types.
macro_rules! table {
    (
        $(#[$doc:meta])* $name:ident in $table:literal by $key:literal $(of $owner:ident)? {
            $(#[$first_doc:meta])* $first:ident: $first_type:ty, $($(#[$field_doc:meta])* $field:ident: $type:ty,)+
        }
        $(with { $($joined:ident: $joined_type:ty),+ })?
    ) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Default, PartialEq, sqlx::FromRow)]
        pub struct $name {
            $(#[$first_doc])* pub $first: $first_type,
            $($(#[$field_doc])* pub $field: $type,)+
            $($(#[sqlx(flatten)] pub $joined: $joined_type,)+)?
        }

        impl $name {
            pub async fn put(&self, db: &mut Db $(, $owner: &TaskId)?) -> Result<()> {
                let upsert = concat!(
                    "INSERT INTO ", $table, " (", stringify!($first), $(", ", stringify!($field),)+ $(", ", stringify!($owner),)?
                    ") VALUES (?", $(table!(@parameter $field),)+ $(table!(@parameter $owner),)?
                    ") ON CONFLICT (", $key, ") DO UPDATE SET (", $(table!(@first $owner, stringify!($first)),)? stringify!($($field),+),
                    ") = (", $(table!(@first $owner, stringify!(excluded.$first)),)? stringify!($(excluded.$field),+), ")"
                );
                let query = sqlx::query(upsert).bind(&self.$first)$(.bind(&self.$field))+$(.bind($owner))?;
                query.execute(&mut *db.0).await.map(drop).map_err(failed)
            }
        }
    };
    (@parameter $field:ident) => { ", ?" };
    // Any other row's first column is its key, which is never set again.
    (@first $owner:ident, $column:expr) => { concat!($column, ", ") };
}
pub(super) use table;

table! {
    ProjectRow in "projects" by "id" {
        id: ProjectId,
        path: String,
        /// The shared `.git` folder.
        common: String,
        opened_at: i64,
    }
}

table! {
    BatchRow in "batches" by "id" {
        id: BatchId,
        project: ProjectId,
        title: String,
        /// The caller's idempotency key, after the caller's id and a colon.
        key: Option<String>,
        max_parallel: u32,
        /// The limit that the human set, which no agent may go above.
        ceiling: Option<u32>,
        paused: bool,
        /// It was the human who paused it.
        held: bool,
        rules: Json<Rules>,
        created_at: i64,
    }
}

/// What the engine sees to while a batch runs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rules {
    pub join: Join,
    pub winner: Option<TaskId>,
    pub budget_usd: Option<f64>,
    pub deadline_at: Option<i64>,
    /// An agent chose the budget and the deadline, so an agent may change them.
    pub is_agents_own: bool,
}

impl Rules {
    /// The batch is only a limit on how many run at once, so more tasks can join it.
    pub fn is_plain(&self) -> bool {
        self.join == Join::All && self.budget_usd.is_none() && self.deadline_at.is_none()
    }
}

table! {
    PromptRow in "prompts" by "task" {
        task: TaskId,
        text: String,
    }
}

table! {
    /// The plan that a task's prompt was made from.
    PlanRow in "plans" by "task" {
        task: TaskId,
        text: String,
        /// The instruction that was given with the import, in place of the project's.
        template: Option<String>,
        /// The file whose edits it follows, if it does.
        file: Option<String>,
        /// The latest text that the human has been offered to send.
        offered: Option<String>,
    }
}

table! {
    DecisionRow in "decisions" by "id" {
        id: i64,
        project: ProjectId,
        question: Option<String>,
        text: String,
        created_at: i64,
    }
}

table! {
    GrantRow in "grants" by "id" {
        id: i64,
        project: ProjectId,
        batch: BatchId,
        permission: Json<Permission>,
        created_at: i64,
    }
}

table! {
    TrashRow in "trash" by "task" {
        task: TaskId,
        bytes: i64,
    }
}

table! {
    SubmissionRow in "submissions" by "task, number" {
        task: TaskId,
        number: u32,
        /// The task's `finishes` when this was frozen.
        finish: u32,
        head: String,
        base: String,
        summary: Option<String>,
        /// The commit message that the user's hooks accepted for it.
        message: Option<String>,
        stat: Json<DiffStat>,
        checked: Json<Option<CheckResult>>,
        evidence: Option<Json<Evidence>>,
        opinion: Option<Json<Opinion>>,
        created_at: i64,
    }
}

table! {
    ApprovalRow in "approvals" by "id" {
        id: i64,
        task: TaskId,
        submission: u32,
        target: String,
        /// It is for undoing the task's landing.
        reverts: bool,
        /// The commit message, if the human wrote one.
        message: Option<String>,
        /// The target's tip and the commit to replace it, recorded before the target moves.
        onto: Option<String>,
        candidate: Option<String>,
        created_at: i64,
    }
}

table! {
    ReviewNotesRow in "review_notes" by "task" {
        task: TaskId,
        /// Each path, and the version of it that was viewed.
        viewed: Json<BTreeMap<String, String>>,
        comments: Json<Vec<Comment>>,
        sent: Json<Vec<SentNote>>,
    }
}

/// A line comment that has gone to the agent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SentNote {
    pub comment: Comment,
    pub submission: u32,
    /// The commit whose line it names.
    pub commit: String,
    pub is_resolved: bool,
}

#[derive(sqlx::FromRow)]
pub struct DeviceRow {
    pub id: i64,
    pub name: String,
    pub created_at: i64,
    pub last_seen_at: Option<i64>,
}

table! {
    TrustRow in "trust" by "project, fingerprint" {
        project: ProjectId,
        fingerprint: String,
        trusted: bool,
    }
}

table! {
    MessageRow in "messages" by "id" {
        id: i64,
        task: TaskId,
        sender: Sender,
        text: String,
        receipt: Receipt,
        reason: Option<String>,
        /// The human said that it is safe to type.
        vouched: bool,
        /// Recorded before it is handed over, so that it is never handed over twice.
        sent_at: Option<i64>,
        /// The inbox item that it answers.
        answers: Option<i64>,
        reply: Option<String>,
        created_at: i64,
    }
}

table! {
    InboxRow in "inbox" by "id" {
        id: i64,
        task: TaskId,
        kind: InboxKind,
        text: String,
        options: Json<Vec<String>>,
        details: Json<QuestionDetails>,
        for_parent: bool,
        answer: Option<String>,
        created_at: i64,
        closed_at: Option<i64>,
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct QuestionDetails {
    pub descriptions: Vec<String>,
    pub recommended: Vec<String>,
    pub multiple: bool,
    /// What a permission dialog asks for, if a batch can be allowed that.
    pub permission: Option<Permission>,
}

table! {
    EventRow in "events" by "seq" {
        seq: i64,
        project: ProjectId,
        task: TaskId,
        state: State,
        activity: Option<Activity>,
        notable: bool,
        at: i64,
        actor: Actor,
        kind: EventKind,
        cause: Option<Json<Cause>>,
    }
}

table! {
    /// One run of a check or of the setup command. Its output is in the task's folder.
    VerificationRow in "verifications" by "id" {
        id: i64,
        task: TaskId,
        occasion: Occasion,
        submission: Option<u32>,
        is_setup: bool,
        command: String,
        passed: bool,
        duration_ms: i64,
        created_at: i64,
    }
}

impl ProjectRow {
    /// A bare repository has no main checkout, and any of the user's worktrees may be removed.
    pub fn repo(&self) -> Repo {
        let mut repo = Repo { root: PathBuf::from(&self.path), common: PathBuf::from(&self.common) };
        if repo.root == repo.common || (!repo.root.exists() && repo.common.exists()) {
            let users = repo.linked_worktrees().into_iter().find(|worktree| !self.owns(worktree));
            repo.root = users.unwrap_or_else(|| repo.common.clone());
        }
        repo
    }

    /// The same, but that a bare repository's files are read from `checkout` if that is still there.
    pub fn repo_at(&self, checkout: Option<&str>) -> Repo {
        let repo = self.repo();
        let own =
            checkout.map(PathBuf::from).filter(|checkout| self.path == self.common && checkout.exists());
        Repo { root: own.unwrap_or(repo.root), ..repo }
    }

    /// Whether a worktree is one that Coppice made.
    pub fn owns(&self, worktree: &Path) -> bool {
        worktree.parent().is_some_and(|folder| folder.ends_with(&self.id.0))
    }

    /// `shop.git` and `shop/.bare` are both called shop.
    pub fn name(&self) -> String {
        let mut names = Path::new(&self.path).iter().rev().map(|name| name.to_string_lossy());
        if self.path != self.common {
            return names.next().unwrap_or_default().into_owned();
        }
        names.find(|name| !name.starts_with('.')).unwrap_or_default().trim_end_matches(".git").to_owned()
    }
}

impl MessageRow {
    /// An agent that has asked several things gets the answers together, so that it does not set to work on a part.
    pub fn is_held_for(&self, task: &TaskRow) -> bool {
        self.answers.is_some() && (task.asking.is_some() || task.is_interview())
    }

    pub fn is_unsent(&self) -> bool {
        self.receipt == Receipt::Queued && self.sent_at.is_none()
    }
}
