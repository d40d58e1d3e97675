//! The jobs that are under way, and the means to stop one and learn that it has ended.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use coppice_core::TaskId;
use tokio_util::sync::CancellationToken;

pub struct Control {
    task: TaskId,
    stopped: CancellationToken,
    over: CancellationToken,
    /// The processes that stopping it has ended.
    ended: AtomicU32,
}

#[derive(Default)]
pub struct Jobs(Mutex<Vec<Arc<Control>>>);

impl Jobs {
    fn lock(&self) -> MutexGuard<'_, Vec<Arc<Control>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn begin(&self, task: &TaskId) -> Arc<Control> {
        let control = Arc::new(Control {
            task: task.clone(),
            stopped: CancellationToken::new(),
            over: CancellationToken::new(),
            ended: AtomicU32::new(0),
        });
        self.lock().push(control.clone());
        control
    }

    pub fn end(&self, control: &Arc<Control>) {
        self.lock().retain(|job| !Arc::ptr_eq(job, control));
        control.over.cancel();
    }

    pub fn of(&self, task: &TaskId) -> Vec<Arc<Control>> {
        self.lock().iter().filter(|job| job.task == *task).cloned().collect()
    }
}

impl Control {
    pub fn stop(&self) {
        self.stopped.cancel();
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.is_cancelled()
    }

    pub async fn stopped(&self) {
        self.stopped.cancelled().await;
    }

    pub fn count_ended(&self, processes: u32) {
        self.ended.fetch_add(processes, Ordering::Relaxed);
    }

    /// Waits for the job to end. Returns how many processes stopping it has ended.
    pub async fn over(&self) -> u32 {
        self.over.cancelled().await;
        self.ended.load(Ordering::Relaxed)
    }
}
