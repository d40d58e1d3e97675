//! Time limits count the time that work has had to run. They leave out any in which the machine slept, or the
//! engine was suspended.

use std::time::Duration;

use tokio::time::Instant;

/// At most this much of one pause is counted.
pub const TICK: Duration = Duration::from_millis(500);

pub async fn sleep(limit: Duration) {
    let mut counted = Duration::ZERO;
    while counted < limit {
        let began = Instant::now();
        tokio::time::sleep(TICK.min(limit - counted)).await;
        counted += began.elapsed().min(TICK);
    }
}

/// `None` if `work` has not ended within the limit.
pub async fn timeout<T>(limit: Duration, work: impl Future<Output = T>) -> Option<T> {
    tokio::select! {
        biased;
        done = work => Some(done),
        () = sleep(limit) => None,
    }
}
