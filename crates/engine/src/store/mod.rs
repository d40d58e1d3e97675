//! SQLite, which is the truth: WAL, one writer, and a sync on every commit.

mod active;
mod apply;
mod composition;
mod open;
mod pipelines;
mod queries;
mod rows;
mod run;
mod task;
mod tx;
mod workspace;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use active::ActiveTasks;
pub use apply::WAKE_UP;
pub use composition::*;
pub use coppice_api::now;
pub use coppice_core::Checkout;
use coppice_core::{Error, ProjectId, Result, TaskId};
pub use pipelines::*;
pub use queries::{Db, NamedEvent};
pub use rows::*;
pub use run::*;
use sqlx::SqlitePool;
pub use task::*;
use tokio::sync::broadcast;
pub use tx::Tx;
pub use workspace::*;

/// What one commit touched.
#[derive(Debug, Default)]
pub struct Touched {
    /// `None` if it may be any.
    pub project: Option<ProjectId>,
    pub tasks: Vec<TaskId>,
    /// Those of the tasks that have finished.
    pub environments: Vec<String>,
    /// One of the tasks has finished, or its worktree has gone.
    pub has_finished: bool,
    /// One of the tasks has entered or left review or the landing queue, or has been looked at.
    pub has_review_news: bool,
}

pub struct Store {
    writer: SqlitePool,
    readers: SqlitePool,
    path: PathBuf,
    decoded: Arc<active::Decoded>,
    commits: broadcast::Sender<Arc<Touched>>,
}

impl Store {
    pub async fn open(path: &Path) -> Result<Self> {
        let (writer, readers) = open::pools(path).await?;
        let last_version =
            sqlx::query_scalar(queries::LAST_VERSION).fetch_one(&writer).await.map_err(failed)?;
        Ok(Self {
            writer,
            readers,
            path: path.into(),
            decoded: Arc::new(active::Decoded::new(last_version)),
            commits: broadcast::channel(1024).0,
        })
    }

    /// A consistent view. Do not hold it across slow work.
    pub async fn read(&self) -> Result<Db> {
        self.readers.begin().await.map(|tx| Db(tx, self.decoded.clone())).map_err(failed)
    }

    /// Waits for the one writer. Dropping it without a commit changes nothing.
    pub async fn write(&self) -> Result<Tx> {
        let db = self
            .writer
            .begin_with("BEGIN IMMEDIATE")
            .await
            .map(|tx| Db(tx, self.decoded.clone()))
            .map_err(failed)?;
        Ok(Tx::new(db, self.commits.clone()))
    }

    pub async fn task(&self, id: &TaskId) -> Result<TaskRow> {
        self.read().await?.task(id).await
    }

    /// Changes one task, in a transaction of its own.
    pub async fn update(&self, id: &TaskId, change: impl FnOnce(&mut TaskRow)) -> Result<TaskRow> {
        let mut tx = self.write().await?;
        let mut task = tx.task(id).await?;
        change(&mut task);
        tx.save(&mut task).await?;
        tx.commit().await?;
        Ok(task)
    }

    /// Subscribe first and read second, and no change is missed.
    pub fn commits(&self) -> Commits {
        Commits(self.commits.subscribe())
    }

    /// Tells subscribers of a change outside the database.
    pub fn announce(&self, touched: Touched) {
        // It fails only when nobody is listening.
        self.commits.send(Arc::new(touched)).ok();
    }

    /// Waits until the task's row satisfies `done`.
    pub async fn until(&self, id: &TaskId, done: impl Fn(&TaskRow) -> bool) -> Result<TaskRow> {
        let mut commits = self.commits();
        loop {
            let task = self.task(id).await?;
            if done(&task) {
                return Ok(task);
            }
            commits.touching(id).await;
        }
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
        open::vouch(&self.path);
    }
}

pub struct Commits(broadcast::Receiver<Arc<Touched>>);

impl Commits {
    /// A subscriber that fell behind is told that anything may have changed.
    pub async fn next(&mut self) -> Arc<Touched> {
        self.0.recv().await.unwrap_or_default()
    }

    pub async fn touching(&mut self, task: &TaskId) {
        loop {
            let touched = self.next().await;
            if touched.project.is_none() || touched.tasks.contains(task) {
                return;
            }
        }
    }

    /// Skips what is waiting, for a subscriber that is about to read everything anyway.
    pub fn catch_up(&mut self) {
        self.0 = self.0.resubscribe();
    }
}

fn failed(cause: sqlx::Error) -> Error {
    match cause {
        // A request can be in flight as the engine shuts down, and its client should try the next engine.
        sqlx::Error::PoolClosed => coppice_api::wire::disconnected("it is shutting down"),
        cause => Error::storage("use the database", cause),
    }
}
