//! What a live agent needs next. Idle is not done, and silent is not dead: nothing here finishes
//! or ends an agent for being quiet, except by parking one that has said that it is idle.

use coppice_core::task::{Cause, Event};
use coppice_core::{Activity, InboxKind, Mode, Result, Role, Sender, State};
use coppice_terminal::Phase;
use coppice_terminal::protocol::{Reply, Request};

use super::{deliver, prompt, transcript};
use crate::engine::Engine;
use crate::store::{Ending, TaskRow, now};
use crate::support::next_wake::NextWake;

/// A CLI reports a change a moment before it has drawn it, or written its transcript.
const SETTLE_MS: i64 = 300;
const IDLE_MS: i64 = 2000;
/// The human may be reading its plan, and about to reply.
const IDLE_COORDINATOR_MS: i64 = 60_000;
/// Background work may be a test that will end, or a server that never will.
const BACKGROUND_MS: i64 = 10 * 60_000;
/// How long an agent may sit idle after its start before it seems to have missed its prompt.
const UNPROMPTED_MS: i64 = 30_000;

const MUTE_MS: i64 = 10_000;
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
    } else if !deliver::next_message(engine, &task, &mut due).await? {
        if status.phase.is_dialog() {
            if due.reached(since + SETTLE_MS) {
                raise_dialog(engine, &task, &mut due).await?;
            }
        } else if status.phase.is_ready() && task.mode == Mode::Interactive {
            let nudged = running && nudge(engine, &task, &mut due).await?;
            if !nudged {
                park(engine, &task, &mut due).await?;
            }
        } else if running && is_mute_at_start(engine, &task) && due.reached(since + MUTE_MS) {
            raise_mute(engine, &task).await?;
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

async fn raise_dialog(engine: &Engine, task: &TaskRow, due: &mut NextWake) -> Result<()> {
    let status = &task.run.observed.status;
    let screen = engine.screen(task).await?;
    let menu = super::agent_of(engine, task).ok().and_then(|agent| agent.menu(&screen)).unwrap_or_default();
    // A slow machine may draw the menu later still.
    for later in [1000, 3000, 10_000] {
        due.reached(task.run.observed.status_since + later);
    }
    let kind = if status.phase == Phase::Question { InboxKind::Dialog } else { InboxKind::Permission };
    let last_lines =
        || screen.lines().rev().take(6).collect::<Vec<_>>().into_iter().rev().collect::<Vec<_>>().join("\n");
    let text = status
        .message
        .clone()
        .or(Some(menu.question).filter(|text| !text.is_empty()))
        .unwrap_or_else(last_lines);
    let options: Vec<_> = menu.choices.into_iter().map(|choice| choice.label).collect();

    let mut tx = engine.store.write().await?;
    let mut task = tx.task(&task.id).await?;
    let open = tx.open_items(&task.id).await?.into_iter().find(|item| item.kind == kind);
    if open.is_none_or(|item| item.options.0 != options) {
        // An item's options never change, so that an answer by number means what the human saw.
        tx.clear(&task, |open| open == kind).await?;
        tx.raise_with(&task, kind, &text, options).await?;
        task.run.observed.raised = true;
        task.run.observed.status.message = Some(text);
        tx.save(&mut task).await?;
    }
    tx.commit().await
}

/// A real CLI shows some start-up screens, such as its sign-in, without reporting them.
fn is_mute_at_start(engine: &Engine, task: &TaskRow) -> bool {
    let is_mute = task.run.activity == Some(Activity::Unknown)
        && !task.run.observed.worked
        && !task.run.observed.raised;
    is_mute && task.mode == Mode::Interactive && super::is_real_cli(engine, task)
}

async fn raise_mute(engine: &Engine, task: &TaskRow) -> Result<()> {
    let mut tx = engine.store.write().await?;
    let mut task = tx.task(&task.id).await?;
    task.run.observed.raised = true;
    let text = "It has gone quiet without starting on its prompt. Its terminal may be showing a sign-in or a set-up screen.";
    tx.raise(&task, InboxKind::Dialog, text).await?;
    tx.save(&mut task).await?;
    tx.commit().await
}

/// Deals with a running agent that is idle and has not reported. True if it was sent something.
async fn nudge(engine: &Engine, task: &TaskRow, due: &mut NextWake) -> Result<bool> {
    let seen = &task.run.observed;
    let limited = task.run.activity == Some(Activity::RateLimited);
    let is_coordinator = task.role == Role::Coordinator;
    let supervises = is_coordinator
        && seen.worked
        && seen.error.is_none()
        && engine.store.read().await?.has_busy_children(&task.id).await?;
    let has_cause = task.asking.is_some() || supervises;
    let patience = match seen.worked {
        _ if seen.background => BACKGROUND_MS,
        true if is_coordinator && seen.error.is_none() => IDLE_COORDINATOR_MS,
        true => IDLE_MS,
        false => UNPROMPTED_MS,
    };
    let at = match task.retry_at {
        Some(at) if limited => at,
        _ if seen.raised || has_cause || limited => return Ok(false),
        _ => seen.status_since.max(task.life.since) + patience,
    };
    if !due.reached(at) {
        return Ok(limited);
    }
    let mut tx = engine.store.write().await?;
    let mut task = tx.task(&task.id).await?;
    let waiting = tx.queued_messages(&task.id).await?;
    if task.state() != State::Running || task.asking.is_some() || (!limited && !waiting.is_empty()) {
        return Ok(false);
    }
    if limited {
        task.retry_at = None;
        if waiting.is_empty() {
            tx.post(&task, Sender::Coppice, prompt::CARRY_ON).await?;
        }
    } else if seen.worked && !seen.reminded && !seen.human_turn && seen.error.is_none() && !task.conversation
    {
        task.run.observed.reminded = true;
        tx.post(&task, Sender::Coppice, prompt::REMINDER).await?;
    } else {
        let text = match (&seen.error, &task.reply) {
            (Some(error), _) => format!("It stopped with an error: {error}"),
            _ if !seen.worked => "It is idle, and was not seen to start on its prompt.".into(),
            (_, Some(reply)) => format!("It is idle and has not reported. It last said:\n\n{reply}"),
            _ => "It is idle and has not reported.".into(),
        };
        task.run.observed.raised = true;
        tx.raise(&task, InboxKind::Idle, &text).await?;
        tx.call_attention(&task, &text).await?;
    }
    tx.save(&mut task).await?;
    tx.commit().await?;
    Ok(true)
}

/// Ends the process of an agent that has long been idle. The next message resumes it.
async fn park(engine: &Engine, task: &TaskRow, due: &mut NextWake) -> Result<()> {
    let after = i64::from(engine.config()?.park_after_s) * 1000;
    let would_forget = task.state() == State::Running && task.session.is_none();
    let is_quiet =
        matches!(task.state(), State::Running | State::Review | State::Done) && !task.run.observed.background;
    if after == 0 || would_forget || !is_quiet || !due.reached(task.run.observed.status_since + after) {
        return Ok(());
    }
    // It would only be started again for them.
    if task.state() == State::Running
        && !engine.store.read().await?.queued_messages(&task.id).await?.is_empty()
    {
        return Ok(());
    }
    // Intent first: after a crash, the exit that follows must not be taken for a failure.
    engine
        .store
        .update(&task.id, |task| task.run.ending = task.run.ending.or(Some(Ending::Park)))
        .await
        .map(drop)
}
