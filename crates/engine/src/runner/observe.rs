//! Applies new signals from a holder's record to the task's row. The offset moves in the same
//! transaction, so each signal counts once, however often the engine restarts.

use coppice_core::{Activity, InboxKind, Mode, Receipt, Result, Sender, State, TaskId};
use coppice_terminal::{Phase, Signal, Status};

use super::dialog;
use crate::agents::Note;
use crate::agents::limits::is_rate_limit;
use crate::engine::Engine;
use crate::store::{Exit, Process, TaskRow, Tx, now};
use crate::support::OrWarn;

const MOST_REQUESTS: usize = 20;
const LONGEST_WAIT_MS: i64 = 30 * 60 * 1000;

pub async fn apply_record(engine: &Engine, id: &TaskId) -> Result<TaskRow> {
    let task = engine.store.task(id).await?;
    let (signals, offset) = engine
        .record(&task)
        .signals(task.run.observed.offset)
        .or_warn("read a holder's record")
        .unwrap_or((Vec::new(), task.run.observed.offset));
    if signals.is_empty() && task.run.process == Process::Live {
        return Ok(task);
    }
    let is_real_cli = super::is_real_cli(engine, &task);
    let mut tx = engine.store.write().await?;
    let mut task = tx.task(id).await?;
    task.run.observed.offset = offset;
    if task.run.process == Process::Starting && !matches!(signals.first(), Some(Signal::NotStarted { .. })) {
        task.run.process = Process::Live;
        task.run.observed.started_at = now();
        // Any program was given its prompt by being started. A real CLI will say when it takes it up.
        if !is_real_cli {
            confirm(&mut tx, &mut task).await?;
        }
    }
    for signal in signals {
        match signal {
            Signal::NotStarted { cause } => task.run.observed.exit = Some(Exit::NotStarted(cause)),
            Signal::Exited { code, signal } => {
                task.run.observed.exit = Some(code.map_or(Exit::Signal(signal), Exit::Code))
            }
            Signal::Status(status) => apply_status(engine, &mut tx, &mut task, status, is_real_cli).await?,
            Signal::Pasted { id } => {
                task.run.observed.awaiting = vec![id];
                task.run.observed.human_turn = false;
            }
            // The next turn may be for the human's words, so it would prove nothing about a message.
            Signal::DraftEnded { submitted } => {
                task.run.observed.awaiting.clear();
                task.run.observed.draft = false;
                task.run.observed.human_turn |= submitted;
                if submitted && task.run.observed.status.guessed {
                    forget_dialog(&mut tx, &mut task).await?;
                }
            }
            Signal::Note(note) => apply_note(&mut task, serde_json::from_value(note).unwrap_or_default()),
        }
    }
    tx.save(&mut task).await?;
    tx.commit().await?;
    Ok(task)
}

async fn apply_status(
    engine: &Engine,
    tx: &mut Tx,
    task: &mut TaskRow,
    status: Status,
    is_real_cli: bool,
) -> Result<()> {
    task.run.activity = Some(match status.phase {
        // A real CLI that has not reported yet is only drawing its first screen.
        Phase::Working if status.guessed && is_real_cli => Activity::Starting,
        Phase::Working => Activity::Working,
        Phase::Idle | Phase::Done | Phase::Error => Activity::Idle,
        Phase::Question => Activity::Question,
        Phase::Permission => Activity::Permission,
        Phase::Unknown => Activity::Unknown,
    });
    match status.phase {
        Phase::Working if !status.guessed => {
            if !task.run.observed.turn_open {
                task.reply = None;
                task.run.observed.was_refused = false;
            }
            task.run.observed.worked = true;
            // Until it has loaded its conversation, it has not been given its prompt.
            task.composition.needs_briefing &= task.run.ending.is_some()
                || (task.run.observed.loading && task.run.observed.awaiting.is_empty());
            task.run.observed.turn_open = true;
            task.run.observed.error = None;
            task.run.observed.resets_at = None;
            task.retry_at = task.retry_at.filter(|_| task.state() == State::Queued);
            confirm(tx, task).await?;
        }
        Phase::Error => {
            task.run.observed.error =
                Some(status.message.clone().unwrap_or_else(|| "Its last turn ended in an error".into()))
        }
        Phase::Done => {
            task.rate_limits = 0;
            task.interruptions = 0;
        }
        _ => {}
    }
    if status.phase == Phase::Error {
        notice_rate_limit(engine, task)?;
    }
    let seen = &mut task.run.observed;
    let before = std::mem::replace(&mut seen.status, status);
    seen.draft = false;
    // A CLI reports again as it is parked, or when it has been idle for a while. It still waits for the human.
    if before.phase.is_ready() && seen.raised && (seen.status.phase.is_ready() || task.run.ending.is_some()) {
        return Ok(());
    }
    let is_answered =
        |request: &_| before.message.as_ref().is_some_and(|message| dialog::announces(message, request));
    if seen.status.phase.is_ready() {
        seen.requests.clear();
    } else if let Some(answered) = seen.requests.iter().position(is_answered) {
        seen.requests.remove(answered);
    }
    forget_dialog(tx, task).await
}

/// Each dialog gets an item of its own, so that an answer meant for one can never reach the next.
pub async fn forget_dialog(tx: &mut Tx, task: &mut TaskRow) -> Result<()> {
    if task.run.observed.raised {
        tx.clear(task, |kind| matches!(kind, InboxKind::Dialog | InboxKind::Permission | InboxKind::Idle))
            .await?;
    }
    let seen = &mut task.run.observed;
    seen.status_since = now();
    seen.raised = false;
    seen.dialog = None;
    seen.was_allowed = false;
    Ok(())
}

/// For a turn that has ended in an error.
pub fn notice_rate_limit(engine: &Engine, task: &mut TaskRow) -> Result<()> {
    if !task.run.observed.error.as_deref().is_some_and(is_rate_limit) {
        return Ok(());
    }
    task.run.activity = Some(Activity::RateLimited);
    if task.mode != Mode::Print && task.state() == State::Running { back_off(engine, task) } else { Ok(()) }
}

pub fn back_off(engine: &Engine, task: &mut TaskRow) -> Result<()> {
    if task.retry_at.is_none() {
        let first = i64::from(engine.config()?.rate_limit_wait_s) * 1000;
        task.retry_at = Some(now() + (first << task.rate_limits.min(16)).min(LONGEST_WAIT_MS.max(first)));
        task.rate_limits += 1;
    }
    Ok(())
}

async fn confirm(tx: &mut Tx, task: &mut TaskRow) -> Result<()> {
    for id in std::mem::take(&mut task.run.observed.awaiting) {
        let Some(mut message) = tx.message(id).await? else { continue };
        tx.receipt(task, &mut message, Receipt::Delivered, None).await?;
        if message.sender != Sender::Coppice {
            task.run.observed.reminded = false;
            task.run.observed.said_before = None;
        }
    }
    Ok(())
}

fn apply_note(task: &mut TaskRow, note: Note) {
    task.run.observed.loaded_at = task.run.observed.loaded_at.or(note.started.then(now));
    task.session = note.session.or(task.session.take());
    task.transcript = note.transcript.or(task.transcript.take());
    task.reply = note.reply.or(task.reply.take());
    task.run.observed.error = note.error.or(task.run.observed.error.take());
    task.run.observed.background = note.background.unwrap_or(task.run.observed.background);
    let seen = &mut task.run.observed;
    seen.resets_at = note.resets_at.or(seen.resets_at);
    if seen.requests.len() < MOST_REQUESTS {
        seen.requests.extend(note.request);
    }
    let is_new = |tool: &String| !seen.refusals.contains(tool) && seen.refusals.len() < MOST_REQUESTS;
    let refused = note.refused.filter(is_new);
    seen.refusals.extend(refused);
    if let Some(total) = note.total_cost_usd {
        let inherited = task.workspace.fork.0.as_ref().and_then(|fork| fork.usage.cost_usd).unwrap_or(0.0);
        task.usage.conversation.cost_usd = Some((total - inherited).max(0.0));
    }
    task.usage.turns = note.usage.into_iter().chain([task.usage.turns]).sum();
}
