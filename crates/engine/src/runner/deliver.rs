//! Hands stored messages to a live agent, one a turn, and keeps their receipts true.
//!
//! The holder decides whether typing is safe, at the moment that it types. A message is marked
//! as sent before it is handed over, so that no crash can send it twice.

use coppice_core::{Activity, InboxKind, Mode, Receipt, Result, Sender, State, text};
use coppice_terminal::Phase;
use coppice_terminal::protocol::{Refusal, Reply, Request};

use super::{launch, prompt};
use crate::engine::Engine;
use crate::store::{MessageRow, TaskRow, WAKE_UP, now};
use crate::support::next_wake::NextWake;

pub const UNCONFIRMED: &str = "it was handed over, but the agent was not seen to start a turn";
const MENU: &str = "a menu is on the agent's screen, which must be answered in its terminal first";
const CONFIRM_MS: i64 = 10_000;
const LOADING_MS: i64 = 2000;
/// A terminal that reads whole lines cuts them at 4,096 bytes. The real CLIs take long pastes.
const LONGEST_LINE: usize = 3500;
const LONGEST_PASTE: usize = 32 * 1024;

/// True if a message was typed.
pub async fn next_message(engine: &Engine, task: &TaskRow, due: &mut NextWake) -> Result<bool> {
    let queued = engine.store.read().await?.queued_messages(&task.id).await?;
    let (sent, unsent): (Vec<_>, Vec<_>) = queued.into_iter().partition(|message| message.sent_at.is_some());
    let status = &task.run.observed.status;
    // A CLI that is still starting, or asks for trust first, takes its prompt up afterwards.
    let may_yet_start = status.phase.is_dialog() || task.run.activity == Some(Activity::Starting);
    for message in &sent {
        let waited = message
            .sent_at
            .unwrap_or(0)
            .max(task.run.observed.started_at)
            .max(task.run.observed.status_since)
            + CONFIRM_MS;
        let cannot_tell = status.guessed && !super::is_real_cli(engine, task);
        if cannot_tell || (!may_yet_start && due.reached(waited)) {
            note(engine, task, message.id, Receipt::Unconfirmed, UNCONFIRMED).await?;
        }
    }
    let Some(first) = unsent
        .iter()
        .find(|message| message.vouched)
        .or(unsent.iter().find(|message| !message.is_held_for(task)))
        .or(unsent.first())
    else {
        return Ok(false);
    };
    if task.state() != State::Running {
        return Ok(false);
    }
    let unprompted = !task.run.observed.worked && is_starting(engine, task, due);
    let reason = match obstacle(task, first, !sent.is_empty(), unprompted) {
        Some(reason) => reason,
        None if shows_menu(engine, task, first).await? => MENU,
        None => match paste(engine, task, first).await? {
            Some(refusal) => explain(refusal),
            None => return Ok(true),
        },
    };
    for message in unsent.iter().filter(|message| message.reason.as_deref() != Some(reason)) {
        note(engine, task, message.id, Receipt::Queued, reason).await?;
    }
    Ok(false)
}

/// A real CLI says that it is idle just before it takes up its first prompt, or loads its conversation.
fn is_starting(engine: &Engine, task: &TaskRow, due: &mut NextWake) -> bool {
    let ready_at = match (task.run.observed.loading, task.run.observed.loaded_at) {
        (true, Some(at)) => at + LOADING_MS,
        (true, None) => task.run.observed.started_at + 6 * CONFIRM_MS,
        (false, _) => task.run.observed.status_since + CONFIRM_MS,
    };
    super::is_real_cli(engine, task) && !due.reached(ready_at)
}

/// What is known to be in the way without asking the holder.
fn obstacle(
    task: &TaskRow,
    message: &MessageRow,
    one_in_flight: bool,
    unprompted: bool,
) -> Option<&'static str> {
    let status = &task.run.observed.status;
    match status.phase {
        _ if message.is_held_for(task) => Some("it goes with the answers that are still to come"),
        _ if task.mode == Mode::Print => Some("a print-mode agent gets it in its next run"),
        phase if phase.is_dialog() => Some(explain(Refusal::Dialog)),
        _ if message.vouched => None,
        _ if task.run.activity == Some(Activity::Starting) => Some("the agent is starting"),
        _ if status.guessed || status.phase == Phase::Unknown => Some(explain(Refusal::Unknown)),
        Phase::Working => Some(explain(Refusal::Busy)),
        _ if one_in_flight => Some("an earlier message goes first"),
        _ if unprompted => Some("the agent is starting"),
        _ if task.retry_at.is_some() && message.sender != Sender::Human => {
            Some("the agent is waiting out a rate limit")
        }
        // The holder says when the draft ends, which clears this.
        _ if task.run.observed.draft => Some(explain(Refusal::Draft)),
        _ => None,
    }
}

fn explain(refusal: Refusal) -> &'static str {
    match refusal {
        Refusal::Busy => "the agent is working",
        Refusal::Dialog => "a dialog is open in the agent's terminal",
        Refusal::Draft => "there may be unsent text in the agent's input box",
        _ => "Coppice cannot tell whether the agent is ready for it",
    }
}

/// The real CLIs have a few dialogs that they show while saying that they are idle.
async fn shows_menu(engine: &Engine, task: &TaskRow, message: &MessageRow) -> Result<bool> {
    let agent = super::agent_of(engine, task).ok().filter(|agent| agent.mode != Mode::Acp);
    let Some(cli) = agent.and_then(|agent| agent.cli) else { return Ok(false) };
    let shows_menu = cli.menu(&engine.screen(task).await?).is_some();
    // The human vouched for that moment, not for whatever comes after the menu.
    if shows_menu && message.vouched {
        let mut tx = engine.store.write().await?;
        if let Some(message) = tx.message(message.id).await? {
            MessageRow { vouched: false, ..message }.put(&mut tx).await?;
        }
        tx.commit().await?;
    }
    Ok(shows_menu)
}

async fn paste(engine: &Engine, task: &TaskRow, message: &MessageRow) -> Result<Option<Refusal>> {
    let mut text = text::inert(&prompt::message(message));
    if text.len() > if super::is_real_cli(engine, task) { LONGEST_PASTE } else { LONGEST_LINE } {
        let file = launch::files(engine, task).join(format!("message-{}.md", message.id));
        crate::support::files::write(&file, prompt::message(message))?;
        text = prompt::by_file(&file);
    }
    let mut tx = engine.store.write().await?;
    let Some(message) = tx.message(message.id).await?.filter(MessageRow::is_unsent) else { return Ok(None) };
    let mut sent = MessageRow { sent_at: Some(now()), ..message.clone() };
    tx.receipt(task, &mut sent, Receipt::Queued, None).await?;
    tx.clear(task, |kind| kind == InboxKind::Undelivered).await?;
    tx.commit().await?;

    crate::support::failpoint::reach(&engine.home, "before-message");
    let request = Request::Paste { id: message.id, text, vouched: message.vouched };
    // With no reply, some of it may have been typed. It stays sent, and so becomes unconfirmed.
    let reply = engine.holder(task).ask(request).await;
    crate::support::failpoint::reach(&engine.home, "after-message");
    let Ok(Reply::Refused(refusal)) = reply else { return Ok(None) };
    let mut tx = engine.store.write().await?;
    MessageRow { vouched: false, reason: None, ..message }.put(&mut tx).await?;
    let mut task = tx.task(&task.id).await?;
    task.run.observed.draft = refusal == Refusal::Draft;
    tx.save(&mut task).await?;
    tx.commit().await?;
    // The holder knows something that has not reached the row yet, or its program is not reading.
    if refusal != Refusal::Draft {
        tokio::time::sleep(std::time::Duration::from_millis(500)).await;
    }
    Ok(Some(refusal))
}

async fn note(engine: &Engine, task: &TaskRow, id: i64, receipt: Receipt, reason: &str) -> Result<()> {
    let mut tx = engine.store.write().await?;
    let Some(mut message) = tx.message(id).await?.filter(|message| message.receipt == Receipt::Queued) else {
        return Ok(());
    };
    tx.receipt(task, &mut message, receipt, Some(reason)).await?;
    let quoted = text::one_line(&message.text, 200);
    let needs_human = [Refusal::Unknown, Refusal::Draft].map(explain).contains(&reason) || reason == MENU;
    // Nobody need be troubled for a wake-up that a program with no status could never take.
    if needs_human && !(message.text == WAKE_UP && task.run.observed.status.guessed) {
        let text = format!("A message waits, because {reason}: “{quoted}”");
        tx.raise(task, InboxKind::Undelivered, &text).await?;
    } else {
        tx.clear(task, |kind| kind == InboxKind::Undelivered).await?;
    }
    tx.commit().await
}
