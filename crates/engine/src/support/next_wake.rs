//! The earliest time at which something that is not yet due will be, so that a loop sleeps until then.

use std::time::Duration;

use coppice_api::now;

/// A timer stands still while the machine sleeps, so the clock is read again this often.
const LONGEST_SLEEP_MS: u64 = 10_000;

#[derive(Default)]
pub struct NextWake(Option<i64>);

impl NextWake {
    pub fn at(time: Option<i64>) -> Self {
        Self(time)
    }

    pub fn time(&self) -> Option<i64> {
        self.0
    }

    pub fn reached(&mut self, time: i64) -> bool {
        let reached = time <= now();
        if !reached {
            self.0 = Some(self.0.map_or(time, |earliest| earliest.min(time)));
        }
        reached
    }

    /// Never returns if nothing is due.
    pub async fn passed(self) {
        let Some(time) = self.0 else { return std::future::pending().await };
        while let Ok(left) = u64::try_from(time - now()) {
            tokio::time::sleep(Duration::from_millis(left.min(LONGEST_SLEEP_MS) + 1)).await;
        }
    }
}
