//! A write transaction: saving rows, messages and inbox items, and announcing them once they are committed.

use std::collections::HashSet;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use coppice_core::{
    Actor, Checkout, EventKind, InboxKind, ProjectId, Receipt, Result, Sender, State, TaskId,
};
use sqlx::types::Json;
use tokio::sync::broadcast;

use super::rows::*;
use super::task::*;
use super::{Db, Touched, failed, now};

pub struct Tx {
    db: Db,
    projects: HashSet<ProjectId>,
    tasks: Vec<TaskId>,
    environments: HashSet<String>,
    has_finished: bool,
    has_review_news: bool,
    commits: broadcast::Sender<Arc<Touched>>,
}

impl Deref for Tx {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.db
    }
}

impl DerefMut for Tx {
    fn deref_mut(&mut self) -> &mut Db {
        &mut self.db
    }
}

impl Tx {
    pub(super) fn new(db: Db, commits: broadcast::Sender<Arc<Touched>>) -> Self {
        Self {
            db,
            projects: HashSet::new(),
            tasks: Vec::new(),
            environments: HashSet::new(),
            has_finished: false,
            has_review_news: false,
            commits,
        }
    }

    pub async fn commit(self) -> Result<()> {
        self.db.0.commit().await.map_err(failed)?;
        if !self.projects.is_empty() {
            let project = self.projects.iter().next().filter(|_| self.projects.len() == 1).cloned();
            let environments = self.environments.into_iter().collect();
            let touched = Touched {
                project,
                tasks: self.tasks,
                environments,
                has_finished: self.has_finished,
                has_review_news: self.has_review_news,
            };
            // It fails only when nobody is listening.
            self.commits.send(Arc::new(touched)).ok();
        }
        Ok(())
    }

    /// Grows with each change to a task.
    pub fn writes(&self) -> usize {
        self.tasks.len()
    }

    pub fn touch_project(&mut self, project: &ProjectId) {
        self.projects.insert(project.clone());
    }

    pub fn touch(&mut self, task: &TaskRow) {
        self.touch_project(&task.project);
        self.tasks.push(task.id.clone());
    }

    /// Saves all of a task but its lifecycle, which is read back as it is stored.
    pub async fn save(&mut self, task: &mut TaskRow) -> Result<()> {
        let stored = self.task(&task.id).await?;
        task.life = stored.life.clone();
        self.write(task, Some(&stored)).await?;
        if stored.shown_activity() != task.shown_activity() {
            self.record(task, Actor::Coppice, EventKind::Activity, None).await?;
        }
        Ok(())
    }

    pub(super) async fn write(&mut self, task: &mut TaskRow, stored: Option<&TaskRow>) -> Result<()> {
        task.version = stored.map_or(0, |stored| stored.version);
        task.workspace.is_closing =
            task.state() == State::Closed && task.workspace.checkout == Checkout::Ready;
        if stored == Some(task) {
            return Ok(());
        }
        task.version = self.db.1.next_version();
        task.put(self).await?;
        if stored.is_none_or(|stored| stored.workspace != task.workspace) {
            task.workspace.put(self, &task.id).await?;
        }
        if task.run.number > 0 && stored.is_none_or(|stored| stored.run != task.run) {
            task.run.put(self, &task.id).await?;
        }
        self.touch(task);
        let standing = |task: &TaskRow| {
            matches!(task.state(), State::Review | State::Landing).then(|| (task.state(), task.reviewed))
        };
        self.has_review_news |= stored.and_then(standing) != standing(task);
        if matches!(task.state(), State::Landed | State::Closed | State::Done) {
            self.environments.extend(task.environment.clone());
            self.has_finished = true;
        }
        Ok(())
    }

    /// Stores a message. The caller sees to it that the task is, or will be, running.
    pub async fn post(&mut self, task: &TaskRow, sender: Sender, text: &str) -> Result<MessageRow> {
        let id = self.next_message().await?;
        let message = MessageRow {
            id,
            task: task.id.clone(),
            sender,
            text: text.into(),
            created_at: now(),
            ..Default::default()
        };
        message.put(self).await?;
        self.touch(task);
        Ok(message)
    }

    pub async fn receipt(
        &mut self,
        task: &TaskRow,
        message: &mut MessageRow,
        receipt: Receipt,
        reason: Option<&str>,
    ) -> Result<()> {
        message.receipt = receipt;
        message.reason = reason.map(str::to_owned);
        message.put(self).await?;
        self.touch(task);
        if matches!(receipt, Receipt::Delivered | Receipt::Withdrawn) {
            self.clear(task, |kind| kind == InboxKind::Undelivered).await?;
        }
        Ok(())
    }

    /// Opens an inbox item with the answers that its kind takes, or updates the task's open one of that kind.
    pub async fn raise(&mut self, task: &TaskRow, kind: InboxKind, text: &str) -> Result<InboxRow> {
        let options: &[&str] = match kind {
            InboxKind::Failed => &["Try again"],
            InboxKind::Idle => &["Tell it to carry on", "Send its work to review"],
            InboxKind::Undelivered => &["Send it now", "Withdraw it"],
            InboxKind::Comment => &["Send it to the agent"],
            InboxKind::Paused => &["Resume the batch"],
            InboxKind::PlanChanged => &["Send it the difference", "Leave it"],
            _ => &[],
        };
        self.raise_with(task, kind, text, options.iter().map(|option| (*option).into()).collect()).await
    }

    /// The same, for a question that has answers of its own.
    pub async fn raise_with(
        &mut self,
        task: &TaskRow,
        kind: InboxKind,
        text: &str,
        options: Vec<String>,
    ) -> Result<InboxRow> {
        let open = self.open_items(&task.id).await?.into_iter().find(|item| item.kind == kind);
        let (id, created_at) = match &open {
            Some(item) => (item.id, item.created_at),
            None => (self.next_item().await?, now()),
        };
        let item = InboxRow {
            id,
            task: task.id.clone(),
            kind,
            text: text.into(),
            options: Json(options),
            created_at,
            ..Default::default()
        };
        if open.as_ref() != Some(&item) {
            item.put(self).await?;
            self.touch(task);
        }
        Ok(item)
    }

    /// Closes the task's open inbox items of some kinds.
    pub async fn clear(&mut self, task: &TaskRow, which: impl Fn(InboxKind) -> bool) -> Result<()> {
        for item in self.open_items(&task.id).await?.into_iter().filter(|item| which(item.kind)) {
            InboxRow { closed_at: Some(now()), ..item }.put(self).await?;
            self.touch(task);
        }
        Ok(())
    }

    /// Closes these items, which are open.
    pub async fn close_items(&mut self, items: Vec<InboxRow>) -> Result<()> {
        for item in items {
            let task = self.task(&item.task).await?;
            InboxRow { closed_at: Some(now()), ..item }.put(self).await?;
            self.touch(&task);
        }
        Ok(())
    }

    /// Until [`Self::end_savepoint`], changes can be taken back without ending the transaction.
    pub async fn savepoint(&mut self) -> Result<()> {
        self.execute("SAVEPOINT step").await
    }

    pub async fn end_savepoint(&mut self, keep: bool) -> Result<()> {
        if !keep {
            self.execute("ROLLBACK TO step").await?;
        }
        self.execute("RELEASE step").await
    }

    async fn execute(&mut self, sql: &'static str) -> Result<()> {
        sqlx::query(sql).execute(&mut *self.db.0).await.map(drop).map_err(failed)
    }
}
