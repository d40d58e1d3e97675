//! A write transaction. Saving a task also records its event, clears the inbox items that no
//! longer hold and wakes its coordinator, so none of those can be forgotten or lost.

use std::collections::HashSet;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use coppice_core::{InboxKind, Mode, ProjectId, Purpose, Receipt, Result, Sender, State, TaskId};
use sqlx::types::Json;
use tokio::sync::broadcast;

use super::rows::*;
use super::task::*;
use super::{Db, Touched, failed, now};

/// The only words that a child's doings ever put in its coordinator's terminal. A child's own
/// words there would carry the user's authority.
pub const WAKE_UP: &str = "Your child tasks have news. Call the Coppice status tool and act on it.";

pub struct Tx {
    db: Db,
    projects: HashSet<ProjectId>,
    tasks: Vec<TaskId>,
    environments: HashSet<String>,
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
        Self { db, projects: HashSet::new(), tasks: Vec::new(), environments: HashSet::new(), commits }
    }

    pub async fn commit(self) -> Result<()> {
        self.db.0.commit().await.map_err(failed)?;
        if !self.projects.is_empty() {
            let project = self.projects.iter().next().filter(|_| self.projects.len() == 1).cloned();
            let environments = self.environments.into_iter().collect();
            let _ = self.commits.send(Arc::new(Touched { project, tasks: self.tasks, environments }));
        }
        Ok(())
    }

    pub fn touch_project(&mut self, project: &ProjectId) {
        self.projects.insert(project.clone());
    }

    pub fn touch(&mut self, task: &TaskRow) {
        self.touch_project(&task.project);
        self.tasks.push(task.id.clone());
    }

    pub async fn save(&mut self, task: &mut TaskRow) -> Result<()> {
        let old = self.find_task(&task.id).await?;
        task.version = old.as_ref().map_or(0, |old| old.version);
        if old.as_ref() == Some(task) {
            return Ok(());
        }
        task.version = self.db.1.next_version();
        task.put(self).await?;
        self.touch(task);
        if matches!(task.state, State::Landed | State::Closed | State::Done) {
            self.environments.extend(task.environment.clone());
        }
        let moved = old.as_ref().is_none_or(|old| old.state != task.state);
        if moved && old.is_some() {
            let busy = matches!(task.state, State::Queued | State::Running);
            self.clear(task, |kind| match kind {
                InboxKind::Question => !busy,
                InboxKind::Idle | InboxKind::Failed | InboxKind::Undelivered => true,
                InboxKind::Notice => matches!(task.state, State::Queued | State::Landing | State::Closed),
                InboxKind::Dialog | InboxKind::Permission | InboxKind::Paused | InboxKind::Unapproved => {
                    false
                }
            })
            .await?;
        }
        if moved || old.is_some_and(|old| old.shown_activity() != task.shown_activity()) {
            let cut_short = task.state == State::Closed && task.closed_from.is_some_and(State::is_busy);
            let notable = cut_short
                || matches!(task.state, State::Review | State::Done | State::Failed | State::Stopped);
            self.event(task, moved && notable && !task.part.is_backstage()).await?;
        }
        Ok(())
    }

    pub async fn event(&mut self, task: &TaskRow, notable: bool) -> Result<()> {
        let (seq, project, activity) =
            (self.cursor().await? + 1, task.project.clone(), task.shown_activity());
        EventRow { seq, project, task: task.id.clone(), state: task.state, activity, notable, at: now() }
            .put(self)
            .await?;
        if notable { self.wake_parent(task).await } else { Ok(()) }
    }

    /// A coordinator hears of trouble at once, and of successes when the last one is in.
    async fn wake_parent(&mut self, child: &TaskRow) -> Result<()> {
        let Some(parent) = &child.parent else { return Ok(()) };
        let mut parent = self.task(parent).await?;
        // A print-mode program with no conversation to resume would start again from the top.
        let can_wake =
            parent.state == State::Running && (parent.mode == Mode::Interactive || parent.session.is_some());
        let is_outrun = child.part.purpose == Purpose::Entrant && child.state == State::Failed;
        let can_wait = (is_outrun || matches!(child.state, State::Review | State::Done | State::Closed))
            && self.has_busy_children(&parent.id).await?;
        let pending = self
            .queued_messages(&parent.id)
            .await?
            .iter()
            .any(|sent| sent.text == WAKE_UP && sent.is_unsent());
        if can_wake && !can_wait && !pending {
            self.post(&parent, Sender::Coppice, WAKE_UP).await?;
            if !parent.has_process() {
                parent.requeue();
                Box::pin(self.save(&mut parent)).await?;
            }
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

    /// Stores a message, and returns the task to the front of the queue with it.
    pub async fn send_back(&mut self, task: &mut TaskRow, sender: Sender, text: &str) -> Result<MessageRow> {
        task.requeue();
        task.part.agentless = false;
        self.save(task).await?;
        self.post(task, sender, text).await
    }

    pub async fn receipt(
        &mut self,
        task: &TaskRow,
        message: &mut MessageRow,
        receipt: Receipt,
        reason: Option<&str>,
    ) -> Result<()> {
        (message.receipt, message.reason) = (receipt, reason.map(str::to_owned));
        message.put(self).await?;
        self.touch(task);
        if matches!(receipt, Receipt::Delivered | Receipt::Withdrawn) {
            self.clear(task, |kind| kind == InboxKind::Undelivered).await?;
        }
        Ok(())
    }

    /// Opens an inbox item, or updates the task's open one of that kind.
    pub async fn raise(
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

    pub async fn fail(&mut self, task: &mut TaskRow, reason: &str) -> Result<()> {
        task.enter(State::Failed, Some(reason.into()));
        self.save(task).await?;
        let rivals = task.batch.as_ref().filter(|_| task.part.purpose == Purpose::Entrant);
        let may_yet_be_won = match rivals {
            Some(batch) => self.batch_is_busy(batch, &task.id).await?,
            None => false,
        };
        if task.part.is_backstage() || may_yet_be_won {
            return Ok(());
        }
        self.raise_failure(task, reason).await
    }

    pub async fn raise_failure(&mut self, task: &TaskRow, reason: &str) -> Result<()> {
        self.raise(task, InboxKind::Failed, reason, vec!["Try again".into()]).await.map(drop)
    }

    /// Sends the task back with the reason if it has attempts left, and otherwise fails it.
    pub async fn fail_attempt(&mut self, task: &mut TaskRow, reason: &str) -> Result<()> {
        let (attempts, next) = (task.part.attempts.unwrap_or(1), task.part.failed_attempts + 2);
        if next > attempts || task.run == 0 {
            return self.fail(task, reason).await;
        }
        task.part.failed_attempts += 1;
        let text = format!(
            "{reason}\n\nThis is attempt {next} of {attempts}. Mend this, then finish again as before."
        );
        self.send_back(task, Sender::Coppice, &text).await.map(drop)
    }
}
