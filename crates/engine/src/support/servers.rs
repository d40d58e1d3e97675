//! The servers that "Try it" has started, by task. They end with the engine, so none is stored.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use coppice_api::Server;
use coppice_core::{Result, TaskId};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

#[derive(Clone)]
pub struct Running {
    pub server: Server,
    /// `None` until it listens, or has failed to.
    pub outcome: watch::Sender<Option<Result<()>>>,
    pub stop: CancellationToken,
    pub over: CancellationToken,
}

#[derive(Default)]
pub struct Servers(Mutex<HashMap<TaskId, Running>>);

impl Servers {
    pub fn all(&self) -> MutexGuard<'_, HashMap<TaskId, Running>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns once they have ended.
    pub async fn stop(&self, is_chosen: impl Fn(&TaskId) -> bool) {
        let chosen: Vec<_> = self
            .all()
            .iter()
            .filter(|(task, _)| is_chosen(task))
            .map(|(_, running)| running.clone())
            .collect();
        chosen.iter().for_each(|running| running.stop.cancel());
        for running in chosen {
            running.over.cancelled().await;
        }
    }
}
