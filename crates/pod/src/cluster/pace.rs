//! Spaces out the starts of `kubectl`. Each takes about a tenth of a second of CPU, so hundreds at once, as after a
//! restart, would all run out of time.

use std::num::NonZero;
use std::sync::LazyLock;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio_util::sync::{CancellationToken, DropGuard};

/// By then it is only waiting for the cluster, and a dead node must not hold up the others.
const LONGEST_TURN: Duration = Duration::from_secs(1);

static TURNS: LazyLock<Semaphore> =
    LazyLock::new(|| Semaphore::new(4 * std::thread::available_parallelism().map_or(1, NonZero::get)));

/// The turn ends when this is dropped, if not before.
pub async fn take_turn() -> DropGuard {
    let turn = TURNS.acquire().await;
    let done = CancellationToken::new();
    let finished = done.clone().cancelled_owned();
    tokio::spawn(async move {
        tokio::time::timeout(LONGEST_TURN, finished).await.ok();
        drop(turn);
    });
    done.drop_guard()
}
