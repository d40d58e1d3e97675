//! The tasks that the reconciler may have to act on, which it reads after every commit.
//!
//! Decoding a long queue each time would make a batch take quadratic time. So each write gives a row a
//! new version, and only versions that have not been seen are decoded. The query decides what is read.

use std::collections::HashMap;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use coppice_core::Result;

use super::{Db, TaskRow, now};

pub struct Decoded {
    rows: Mutex<HashMap<(i64, i64), Arc<TaskRow>>>,
    next_version: AtomicI64,
}

impl Decoded {
    /// No version is given twice, not even after a transaction is rolled back or an engine restarts.
    pub(super) fn new() -> Self {
        Self { rows: Mutex::default(), next_version: AtomicI64::new(now() << 16) }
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
