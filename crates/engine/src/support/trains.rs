//! What each target's landing job is doing at this moment, for views. Nothing here outlasts the engine.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use coppice_api::TrainCheck;
use coppice_core::{ProjectId, TaskId};
use tokio::sync::Notify;

#[derive(Clone, Default, PartialEq)]
pub struct Status {
    pub check: Option<TrainCheck>,
    /// It has done all that it can for the approvals that are held.
    pub is_blocked: bool,
    /// What it waits for, while that is too brief to call a hold.
    pub waits_for: Option<String>,
    /// What checking ahead has found about tasks in review.
    pub warnings: HashMap<TaskId, String>,
    /// The human has asked for failed checks to be run again.
    pub should_retry: bool,
}

type Table = HashMap<(ProjectId, String), (Status, Arc<Notify>)>;

#[derive(Default)]
pub struct Trains(Mutex<Table>);

impl Trains {
    fn lock(&self) -> MutexGuard<'_, Table> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts afresh. Returns what wakes the job for [`Self::look_again`].
    pub fn open(&self, project: &ProjectId, target: &str) -> Arc<Notify> {
        let wake = Arc::new(Notify::new());
        self.lock().insert((project.clone(), target.into()), (Status::default(), wake.clone()));
        wake
    }

    pub fn close(&self, project: &ProjectId, target: &str) {
        self.lock().remove(&(project.clone(), target.into()));
    }

    /// Returns whether anything changed.
    pub fn update(&self, project: &ProjectId, target: &str, change: impl FnOnce(&mut Status)) -> bool {
        self.lock().get_mut(&(project.clone(), target.into())).is_some_and(|(status, _)| {
            let before = status.clone();
            change(status);
            *status != before
        })
    }

    pub fn read<T>(&self, project: &ProjectId, target: &str, read: impl FnOnce(&Status) -> T) -> Option<T> {
        self.lock().get(&(project.clone(), target.into())).map(|(status, _)| read(status))
    }

    /// By target.
    pub fn checks(&self, project: &ProjectId) -> HashMap<String, TrainCheck> {
        let table = self.lock();
        let own = table.iter().filter(|((other, _), _)| other == project);
        own.filter_map(|((_, target), (status, _))| Some((target.clone(), status.check.clone()?))).collect()
    }

    pub fn look_again(&self, project: &ProjectId, should_retry: bool) {
        for (_, (status, wake)) in self.lock().iter_mut().filter(|((other, _), _)| other == project) {
            status.is_blocked = false;
            status.should_retry |= should_retry;
            wake.notify_one();
        }
    }
}
