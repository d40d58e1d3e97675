//! The tasks that the reconciler may have to act on, which it reads after every commit.
//!
//! Reading a long queue each time would make a batch take quadratic time. So each write gives a row a
//! new, higher version. A view decodes only the versions that are new to it, and the reconciler reads only those.

use std::collections::HashMap;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use coppice_core::task::Phase;
use coppice_core::{Checkout, Result, State};

use super::{Db, TaskRow, Tx, now};

pub struct Decoded {
    rows: Mutex<HashMap<(i64, i64), Arc<TaskRow>>>,
    next_version: AtomicI64,
}

impl Decoded {
    /// No version is given twice, not even after a transaction is rolled back or an engine restarts.
    pub(super) fn new(stored: i64) -> Self {
        Self { rows: Mutex::default(), next_version: AtomicI64::new((now() << 16).max(stored + 1)) }
    }

    pub(super) fn next_version(&self) -> i64 {
        self.next_version.fetch_add(1, Ordering::Relaxed)
    }
}

impl Db {
    /// In all projects, in queue order.
    pub async fn active_tasks(&mut self) -> Result<Vec<Arc<TaskRow>>> {
        let keys = self.active_versions().await?;
        let decoded = self.1.clone();
        let known = || decoded.rows.lock().unwrap_or_else(PoisonError::into_inner);
        let found: Vec<_> = {
            let known = known();
            keys.iter().map(|key| known.get(key).cloned()).collect()
        };
        let mut tasks = Vec::with_capacity(keys.len());
        for (key, task) in keys.iter().zip(found) {
            tasks.push(match task {
                Some(task) => task,
                None => Arc::new(self.task_at(key.0).await?),
            });
        }
        *known() = keys.into_iter().zip(tasks.iter().cloned()).collect();
        Ok(tasks)
    }
}

/// The reconciler's own list of the active tasks. It must be dropped if a transaction that refreshed it fails.
#[derive(Default)]
pub struct ActiveTasks {
    version: Option<i64>,
    rows: Vec<Arc<TaskRow>>,
}

impl ActiveTasks {
    /// What [`Db::active_tasks`] would have given at the last refresh.
    pub fn rows(&self) -> &[Arc<TaskRow>] {
        &self.rows
    }

    pub async fn refresh(&mut self, tx: &mut Tx) -> Result<()> {
        let Some(version) = self.version else {
            self.version = Some(tx.last_version().await?);
            self.rows = tx.active_tasks().await?;
            return Ok(());
        };
        for task in tx.tasks_written_after(version).await? {
            self.version = self.version.max(Some(task.version));
            if let Some(index) = self.rows.iter().position(|known| known.id == task.id) {
                self.rows.remove(index);
            }
            if is_active(&task) {
                let index = self.rows.partition_point(|other| place_in_queue(other) < place_in_queue(&task));
                self.rows.insert(index, Arc::new(task));
            }
        }
        Ok(())
    }
}

fn is_active(task: &TaskRow) -> bool {
    matches!(task.state(), State::Queued | State::Running | State::Checking | State::Landing)
        || task.has_process()
        || task.workspace.is_prewarmed
        || task.workspace.is_closing
        || matches!(task.workspace.checkout, Checkout::Discarding | Checkout::Leaving | Checkout::Returning)
}

fn place_in_queue(task: &TaskRow) -> (i64, i64) {
    match task.phase() {
        Phase::Queued { returned: Some(returned) } => (returned.at, task.position),
        _ => (i64::MAX, task.position),
    }
}
