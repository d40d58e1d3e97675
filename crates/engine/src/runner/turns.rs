//! Has the real CLIs of tasks that begin together start one after another.

use std::sync::PoisonError;
use std::time::Duration;

use coppice_core::{Mode, Result};
use tokio::sync::OwnedMutexGuard;
use tokio::time::Instant;

use crate::agents::Agent;
use crate::agents::profile::Profile;
use crate::engine::Engine;
use crate::store::{TaskRow, Touched};

/// Trust is given for the whole repository, so one task goes first to ask for it.
pub async fn await_turn(
    engine: &Engine,
    agent: &Agent,
    profile: &Profile,
    task: &TaskRow,
) -> Result<Option<OwnedMutexGuard<()>>> {
    let may_ask = task.mode == Mode::Interactive && task.composition.confinement().is_none();
    let asks_trust = || may_ask && agent.driver().is_some_and(|cli| cli.asks_trust(profile));
    let mut trusting = None;
    if asks_trust() {
        let _shown = AwaitingTrust::show(engine, task);
        let turn = engine.trusting.of((task.project.clone(), task.agent.clone())).lock_owned().await;
        trusting = asks_trust().then_some(turn);
    }
    tokio::time::sleep_until(turn_to_start(engine)?).await;
    Ok(trusting)
}

pub fn is_awaiting_trust(engine: &Engine, task: &TaskRow) -> bool {
    engine.awaiting_trust.lock().unwrap_or_else(PoisonError::into_inner).contains(&task.id)
}

/// The task says what it is waiting for, for as long as this lives.
struct AwaitingTrust<'a> {
    engine: &'a Engine,
    task: &'a TaskRow,
}

impl<'a> AwaitingTrust<'a> {
    fn show(engine: &'a Engine, task: &'a TaskRow) -> Self {
        engine.awaiting_trust.lock().unwrap_or_else(PoisonError::into_inner).insert(task.id.clone());
        let shown = Self { engine, task };
        shown.announce();
        shown
    }

    fn announce(&self) {
        self.engine
            .store
            .announce(Touched { project: Some(self.task.project.clone()), ..Touched::default() });
    }
}

impl Drop for AwaitingTrust<'_> {
    fn drop(&mut self) {
        self.engine.awaiting_trust.lock().unwrap_or_else(PoisonError::into_inner).remove(&self.task.id);
        self.announce();
    }
}

/// Real CLIs that start together trip over their own settings files, and over rate limits.
fn turn_to_start(engine: &Engine) -> Result<Instant> {
    let gap = Duration::from_millis(engine.config()?.start_gap_ms.into());
    let mut next = engine.next_start.lock().unwrap_or_else(PoisonError::into_inner);
    let turn = Instant::now().max(*next);
    *next = turn + gap;
    Ok(turn)
}
