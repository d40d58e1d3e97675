//! An agent that has ended its turn without reporting. It is reminded once, unless it may be waiting for
//! the human, and after that its words go to the inbox.

use coppice_core::{Activity, InboxKind, Result, Role, Sender, State, text};

use super::prompt;
use crate::engine::Engine;
use crate::store::{Ending, TaskRow};
use crate::support::next_wake::NextWake;

const IDLE_MS: i64 = 2000;
/// The human may be reading its plan, and about to reply.
const IDLE_COORDINATOR_MS: i64 = 60_000;
/// Background work may be a test that will end, or a server that never will.
const BACKGROUND_MS: i64 = 10 * 60_000;
/// How long an agent may sit idle after its start before it seems to have missed its prompt.
const UNPROMPTED_MS: i64 = 30_000;
const LONGEST_WORDS: usize = 20_000;

/// False if there is nothing more to do about it, so that it may be parked.
pub async fn nudge(engine: &Engine, task: &TaskRow, due: &mut NextWake) -> Result<bool> {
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
        return Ok(true);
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
    } else if may_be_reminded(&task) {
        task.run.observed.reminded = true;
        task.run.observed.said_before = task.reply.clone();
        tx.post(&task, Sender::Coppice, prompt::REMINDER).await?;
    } else {
        let text = describe(&task);
        task.run.observed.raised = true;
        tx.raise(&task, InboxKind::Idle, &text).await?;
        tx.call_attention(&task, &text).await?;
    }
    tx.save(&mut task).await?;
    tx.commit().await?;
    Ok(true)
}

/// A wrong guess costs little either way, because the reminder allows nothing.
fn may_be_reminded(task: &TaskRow) -> bool {
    let seen = &task.run.observed;
    let may_have_asked = task.reply.as_ref().is_some_and(|reply| reply.contains(['?', '？']));
    let may_wait_for_human = may_have_asked || seen.was_refused || seen.human_turn || task.conversation;
    seen.worked && !seen.reminded && seen.error.is_none() && !may_wait_for_human
}

fn describe(task: &TaskRow) -> String {
    let seen = &task.run.observed;
    let mut words: Vec<_> = seen.said_before.iter().chain(&task.reply).map(|words| words.trim()).collect();
    words.retain(|words| !words.is_empty());
    words.dedup();
    match &seen.error {
        Some(error) => format!("It stopped with an error: {error}"),
        None if !seen.worked => "It is idle, and was not seen to start on its prompt.".into(),
        None if words.is_empty() && seen.was_refused => {
            "It stopped after it had asked for permission. Tell it what to do next.".into()
        }
        None if words.is_empty() => "It is idle and has not reported.".into(),
        None => format!(
            "It is idle and has not reported. It last said:\n\n{}",
            text::tail(&words.join("\n\n"), LONGEST_WORDS)
        ),
    }
}

/// Ends the process of an agent that has long been idle. The next message resumes it.
pub async fn park(engine: &Engine, task: &TaskRow, due: &mut NextWake) -> Result<()> {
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
