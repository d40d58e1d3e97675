//! What a live agent needs next. Idle is not done, and silent is not dead: nothing here finishes
//! or ends an agent for being quiet, except by parking one that has said that it is idle.

use coppice_core::task::{Cause, Event};
use coppice_core::{Mode, Result, State};
use coppice_terminal::protocol::{Reply, Request};

use super::{deliver, dialog, idle, limit, transcript};
use crate::engine::Engine;
use crate::store::{Ending, TaskRow, now};
use crate::support::next_wake::NextWake;

/// A CLI reports a change a moment before it has drawn it, or written its transcript.
const SETTLE_MS: i64 = 300;
/// How often a run that has a time limit is looked at, so that a sleep of the machine is noticed.
const TICK_MS: i64 = 1000;

/// Takes at most one step; its commit brings the next. Returns when to look again unprompted.
pub async fn next_step(engine: &Engine, task: TaskRow) -> Result<NextWake> {
    let mut due = NextWake::default();
    let status = &task.run.observed.status;
    let since = task.run.observed.status_since;
    let running = task.state() == State::Running;
    let deadline = task
        .timeout_s
        .map(|seconds| task.life.since + task.run.observed.slept_ms + i64::from(seconds) * 1000);
    if running && deadline.is_some() {
        due.reached(now() + TICK_MS);
    }

    if let Some(ending) = task.run.ending {
        end(engine, &task, ending).await?;
        due.reached(now() + 5000);
    } else if running && deadline.is_some_and(|deadline| due.reached(deadline)) {
        time_out(engine, &task).await?;
    } else if status.phase.is_ready() && task.run.observed.turn_open {
        if due.reached(since + SETTLE_MS) {
            transcript::end_turn(engine, &task).await?;
        }
    } else if running && limit::is_reached(engine, &task, &mut due).await? {
        limit::pause(engine, &task.id).await?;
    } else if !deliver::next_message(engine, &task, &mut due).await? {
        if status.phase.is_dialog() {
            if due.reached(since + SETTLE_MS) {
                dialog::raise(engine, &task, &mut due).await?;
            }
        } else if status.phase.is_ready() && task.mode != Mode::Print {
            let is_seen_to = running && idle::nudge(engine, &task, &mut due).await?;
            if !is_seen_to {
                idle::park(engine, &task, &mut due).await?;
            }
        } else if running {
            dialog::look_at_silence(engine, &task, &mut due).await?;
        }
    }
    Ok(due)
}

/// Waking long after `wake_at` means that the machine slept, and that time does not count against the task.
pub async fn allow_for_sleep(engine: &Engine, task: &TaskRow, wake_at: Option<i64>) -> Result<()> {
    let late = wake_at.map_or(0, |at| now() - at);
    if task.timeout_s.is_some() && late > TICK_MS {
        engine.store.update(&task.id, |task| task.run.observed.slept_ms += late).await?;
    }
    Ok(())
}

async fn end(engine: &Engine, task: &TaskRow, ending: Ending) -> Result<()> {
    let request = if ending == Ending::Park { Request::Park } else { Request::Stop };
    let ended = match engine.holder(task).ask(request).await {
        Ok(Reply::Stopped(ended)) => ended,
        // It has a draft, or has started on something. Its idle time counts from now.
        Ok(Reply::Refused(_)) if ending == Ending::Park => {
            let stay = |task: &mut TaskRow| {
                task.run.ending = task.run.ending.filter(|ending| *ending != Ending::Park);
                task.run.observed.status_since = now();
            };
            return engine.store.update(&task.id, stay).await.map(drop);
        }
        _ => {
            crate::jobs::holder::end_leftovers(engine, engine.home.holder_socket(&task.id, task.run.number))
                .await?
        }
    };
    let record = |task: &mut TaskRow| {
        task.run.observed.ended.ended = task.run.observed.ended.ended.max(ended.ended);
        task.run.observed.ended.survivors = ended.survivors;
    };
    engine.store.update(&task.id, record).await.map(drop)
}

async fn time_out(engine: &Engine, task: &TaskRow) -> Result<()> {
    let mut tx = engine.store.write().await?;
    let mut task = tx.task(&task.id).await?;
    if task.state() == State::Running {
        let cause = Cause::TimedOut { seconds: task.timeout_s.unwrap_or(0) };
        task.end_agent();
        tx.advance(&mut task, Event::AttemptFailed(cause)).await?;
    }
    tx.commit().await
}
