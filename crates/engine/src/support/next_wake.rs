//! The earliest time at which something that is not yet due will be, so that a loop sleeps until then.

use std::time::Duration;

use coppice_api::now;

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
        match self.0 {
            Some(time) => tokio::time::sleep(Duration::from_millis((time - now()).max(0) as u64 + 1)).await,
            None => std::future::pending().await,
        }
    }
}
