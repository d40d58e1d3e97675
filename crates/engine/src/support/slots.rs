//! A limit on how many of something run at once. The limit may change, and the urgent go first.

use std::sync::Arc;

use tokio::sync::{Mutex, watch};

#[derive(Default)]
pub struct Slots {
    counts: Arc<watch::Sender<Counts>>,
    /// The others wait their turn here, in order.
    line: Mutex<()>,
}

#[derive(Default)]
struct Counts {
    running: u32,
    urgent_waiting: u32,
}

/// Takes one off a count when it is dropped.
pub struct Slot(Arc<watch::Sender<Counts>>, fn(&mut Counts) -> &mut u32);

impl Drop for Slot {
    fn drop(&mut self) {
        self.0.send_modify(|counts| *self.1(counts) -= 1);
    }
}

impl Slots {
    pub async fn take(&self, limit: u32, is_urgent: bool) -> Slot {
        let _waiting = is_urgent.then(|| {
            self.counts.send_modify(|counts| counts.urgent_waiting += 1);
            Slot(self.counts.clone(), |counts| &mut counts.urgent_waiting)
        });
        let _turn = if is_urgent { None } else { Some(self.line.lock().await) };
        let mut changes = self.counts.subscribe();
        let try_take = |counts: &mut Counts| {
            let is_free = counts.running < limit && (is_urgent || counts.urgent_waiting == 0);
            counts.running += u32::from(is_free);
            is_free
        };
        while !self.counts.send_if_modified(try_take) {
            // The sender is in `self`, so this cannot fail.
            changes.changed().await.ok();
        }
        Slot(self.counts.clone(), |counts| &mut counts.running)
    }
}
