//! Plumbing that knows nothing of tasks.

pub mod failpoint;
pub mod files;
pub mod keyed_mutex;
pub mod next_wake;
pub mod reserve;
pub mod running_time;
pub mod servers;
pub mod slots;
pub mod stopping;
pub mod trains;
pub mod watch;

use std::fmt::Display;
use std::panic::AssertUnwindSafe;

use coppice_core::{Error, ErrorCode, Result};
use futures_util::FutureExt;

pub trait OrWarn<T> {
    /// For a failure that the work can go on after. `what` follows "Could not" in the log.
    fn or_warn(self, what: &str) -> Option<T>;
}

impl<T, E: Display> OrWarn<T> for std::result::Result<T, E> {
    fn or_warn(self, what: &str) -> Option<T> {
        self.inspect_err(|error| tracing::warn!("Could not {what}: {}", first_line(error))).ok()
    }
}

/// The rest of an error is some program's output, which may hold anything.
pub fn first_line(error: &impl Display) -> String {
    coppice_core::text::one_line(error.to_string().lines().next().unwrap_or_default(), 400)
}

/// Turns a panic into an error. The panic itself is in the log.
pub async fn catching<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(|_| {
        let hint = "Please report it, with the output of `coppice doctor --report`.";
        Err(Error::new(ErrorCode::Internal, "Coppice has met a fault of its own", hint))
    })
}

/// `length` characters that are hard to misread, of which the first is a letter.
pub fn random_id(length: usize) -> String {
    const ALPHABET: &[u8] = b"abcdefghjkmnpqrstuvwxyz23456789";
    let bytes = std::iter::repeat_with(|| uuid::Uuid::new_v4().into_bytes().into_iter().take(6)).flatten();
    let pick =
        |(at, byte): (usize, u8)| ALPHABET[byte as usize % if at == 0 { 23 } else { ALPHABET.len() }] as char;
    bytes.take(length).enumerate().map(pick).collect()
}
