//! Remembers the replies to requests from other machines, so that one that is sent again after its
//! link dropped gets its first reply, and is not carried out twice.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use coppice_api::wire::{Once, REMEMBERED};
use coppice_core::{Error, ErrorCode, Result};
use serde_json::value::RawValue;
use tokio::sync::OnceCell;

type Reply = Arc<OnceCell<Result<Box<RawValue>>>>;

#[derive(Default)]
pub struct Replies(Mutex<HashMap<String, (Instant, Reply)>>);

impl Replies {
    /// `uptime_ms` is this engine's.
    pub async fn once(
        &self,
        once: Once,
        uptime_ms: i64,
        act: impl Future<Output = Result<Box<RawValue>>>,
    ) -> Result<Box<RawValue>> {
        let reply = {
            let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            known.retain(|_, (at, _)| at.elapsed() < REMEMBERED);
            if !known.contains_key(&once.key) && once.age_ms > Some(uptime_ms) {
                return Err(Error::new(
                    ErrorCode::WrongState,
                    "The engine there has started since this request was first sent, so it cannot tell whether that was carried out",
                    "Look at `coppice list` before you repeat it.",
                ));
            }
            known.entry(once.key).or_insert_with(|| (Instant::now(), Reply::default())).1.clone()
        };
        reply.get_or_init(|| act).await.clone()
    }
}
