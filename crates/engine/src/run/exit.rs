//! What it means for a task that its agent has ended.

use coppice_core::{Activity, InboxKind, Mode, Purpose, Receipt, Result, Role, State, TaskId, text};

use super::{deliver, observe, transcript};
use crate::agents::is_rate_limit;
use crate::engine::Engine;
use crate::sandbox;
use crate::store::*;

/// An agent that fails this soon, having done nothing, did not really start.
const FALSE_START_MS: i64 = 10_000;
const FALSE_STARTS_TO_PAUSE: usize = 3;
const MOST_INTERRUPTIONS: u32 = 3;

/// `not_launched` is why no holder could be started, if none could.
pub async fn conclude(engine: &Engine, id: &TaskId, not_launched: Option<String>) -> Result<()> {
    let task = engine.store.task(id).await?;
    let mut leftovers = None;
    if task.seen.exit.is_none() && engine.record(&task).was_claimed() {
        let socket = engine.home.holder_socket(id, task.run);
        let _ = std::fs::remove_file(&socket);
        leftovers = Some(crate::holder::end_leftovers(engine, socket).await?);
    }
    // The stop is confirmed, and the slot freed, only once its container is gone.
    let (starved, lingering) = match sandbox::release(engine, &task, &task.run.to_string()).await {
        Ok(starved) => (starved, None),
        Err(error) => (None, Some(error.sentence())),
    };
    sandbox::commits::bring_back(engine, &task).await?;
    crate::failpoint::reach(engine, "after-exit");
    let reading = transcript::read(engine, &task).await?;
    let exited_well = task.seen.exit == Some(Exit::Code(0));
    let screen = if exited_well { String::new() } else { engine.screen(&task).await? };
    // A print-mode agent may write on after it has reported, and one that fails may have done work.
    let has_reported = task.mode == Mode::Print
        && !task.part.is_composed()
        && matches!(task.state, State::Checking | State::Review | State::Done);
    let has_new_work = (has_reported || !exited_well) && has_unsubmitted_work(engine, &task).await?;

    let mut tx = engine.store.write().await?;
    let mut task = tx.task(id).await?;
    let ending = task.ending.take();
    reading.apply(&mut task);
    (task.process, task.activity) =
        (Process::None, (ending == Some(Ending::Park)).then_some(Activity::Parked));
    task.seen.exit = task.seen.exit.take().or(not_launched.map(Exit::NotStarted));
    task.seen.starved = starved.filter(|_| !exited_well);
    task.seen.ended = leftovers.unwrap_or(task.seen.ended.clone());
    tx.clear(&task, |kind| {
        matches!(kind, InboxKind::Dialog | InboxKind::Permission | InboxKind::Undelivered)
    })
    .await?;
    let has_mail = settle_messages(&mut tx, &task, engine.record(&task).was_claimed()).await?;

    match (task.state, ending) {
        (State::Running, None) => {
            end_of_run(engine, &mut tx, &mut task, has_mail, has_new_work, &screen).await?
        }
        (State::Running, Some(Ending::Park)) if has_mail => task.requeue(),
        (State::Checking | State::Review | State::Done, None)
            if has_reported && has_new_work && exited_well =>
        {
            task.finish(task.summary.clone());
        }
        _ => {}
    }
    tx.save(&mut task).await?;
    if let Some(lingering) = lingering {
        tx.raise(&task, InboxKind::Notice, &lingering, Vec::new()).await?;
    }
    tx.commit().await
}

async fn has_unsubmitted_work(engine: &Engine, task: &TaskRow) -> Result<bool> {
    let submitted = engine.store.read().await?.submission(&task.id, task.submission).await?;
    let (worktree, known) = (task.tree(), submitted.map(|submitted| submitted.head).or(task.base.clone()));
    let differs = move || Ok(!worktree.uncommitted()?.is_empty() || Some(worktree.head()?) != known);
    Ok(engine.git_for(task, differs).await.unwrap_or(false))
}

/// Returns whether any message has yet to be handed over.
async fn settle_messages(tx: &mut Tx, task: &TaskRow, was_launched: bool) -> Result<bool> {
    let (mut has_mail, never_ran) =
        (false, !was_launched || matches!(task.seen.exit, Some(Exit::NotStarted(_))));
    for mut message in tx.queued_messages(&task.id).await? {
        if message.is_unsent() || never_ran {
            (message.sent_at, has_mail) = (None, true);
            tx.receipt(task, &mut message, Receipt::Queued, None).await?;
        } else {
            tx.receipt(task, &mut message, Receipt::Unconfirmed, Some(deliver::UNCONFIRMED)).await?;
        }
    }
    Ok(has_mail)
}

async fn end_of_run(
    engine: &Engine,
    tx: &mut Tx,
    task: &mut TaskRow,
    has_mail: bool,
    has_work: bool,
    screen: &str,
) -> Result<()> {
    let is_print = task.mode == Mode::Print;
    let how = match task.seen.exit.clone() {
        Some(Exit::NotStarted(cause)) => {
            return false_start(tx, task, &format!("It could not start. {cause}")).await;
        }
        Some(_) if is_print && task.seen.error.as_deref().is_some_and(is_rate_limit) => {
            task.requeue();
            return observe::back_off(engine, task);
        }
        Some(Exit::Code(0)) if is_print && task.seen.error.is_none() => {
            return end_of_print(tx, task, has_mail).await;
        }
        Some(Exit::Code(0)) if !is_print => {
            let reason = "Its agent exited without reporting. Its work is kept.";
            task.enter(State::Stopped, Some(reason.into()));
            tx.save(task).await?;
            let options = vec!["Tell it to carry on".into(), "Submit its work as it is".into()];
            return tx.raise(task, InboxKind::Idle, reason, options).await.map(drop);
        }
        Some(_) if task.seen.starved.is_some() => task.seen.starved.clone().unwrap_or_default(),
        Some(Exit::Code(code)) => format!("exited with code {code}"),
        Some(Exit::Signal(Some(signal))) => format!("was killed by signal {signal}"),
        // Only a conversation that can be resumed is started again unasked.
        _ if task.session.is_some() && task.interruptions < MOST_INTERRUPTIONS => {
            task.interruptions += 1;
            match task.asking {
                Some(_) => task.activity = Some(Activity::Parked),
                None => task.requeue(),
            }
            return Ok(());
        }
        _ => "was interrupted: its holder ended, as happens when the machine restarts".into(),
    };
    let said = task.seen.error.clone().unwrap_or_else(|| text::tail(screen, 600).trim().to_owned());
    let reason = format!("Its agent {how}.\n{said}").trim().to_owned();
    let was_brief =
        matches!(task.seen.exit, Some(Exit::Code(_))) && now() - task.seen.started_at < FALSE_START_MS;
    // A program of the user's that ran, on an item or after others have worked, has failed on its own input.
    let is_proven = match &task.batch {
        _ if super::is_real_cli(engine, task) || matches!(task.seen.exit, Some(Exit::Code(126 | 127))) => {
            false
        }
        Some(batch) => task.plan.is_none() || tx.has_successes(batch).await?,
        _ => false,
    };
    if was_brief && !has_work && task.submission.is_none() && !is_proven && task.part.attempts <= Some(1) {
        false_start(tx, task, &reason).await
    } else {
        tx.fail_attempt(task, &reason).await
    }
}

async fn end_of_print(tx: &mut Tx, task: &mut TaskRow, has_mail: bool) -> Result<()> {
    let has_children_at_work =
        task.role == Role::Coordinator && task.session.is_some() && tx.has_busy_children(&task.id).await?;
    if has_mail {
        if let Some(reply) = task.reply.clone() {
            transcript::give_reply(tx, task, &reply).await?;
        }
        task.requeue();
    } else if task.asking.is_some() || has_children_at_work {
        task.activity = Some(Activity::Parked);
    } else {
        task.finish(task.part.report.as_ref().and_then(|said| said.summary.clone()).or(task.reply.clone()));
    }
    Ok(())
}

/// When tasks that are next to each other in a batch all fail to start, the cause is not theirs.
/// They go back in the queue, and the batch is paused with one inbox item.
async fn false_start(tx: &mut Tx, task: &mut TaskRow, reason: &str) -> Result<()> {
    task.false_start = true;
    let batch = match &task.batch {
        Some(id) => tx.batch(id).await?,
        None => None,
    };
    let has_own_way = task.part.is_backstage() || task.part.purpose == Purpose::Entrant;
    let Some(batch) = batch.filter(|_| !has_own_way) else { return tx.fail(task, reason).await };
    let mut tasks = tx.tasks_of_batch(&batch.id).await?;
    tasks.iter_mut().filter(|other| other.id == task.id).for_each(|own| own.false_start = true);
    let in_a_row = tasks.windows(FALSE_STARTS_TO_PAUSE).any(|row| row.iter().all(|other| other.false_start));
    let is_stalled = tx
        .inbox(&task.project)
        .await?
        .iter()
        .any(|item| item.kind == InboxKind::Paused && tasks.iter().any(|other| other.id == item.task));
    let should_pause = is_stalled || (in_a_row && tasks.iter().any(|other| other.state == State::Queued));
    if !should_pause {
        return tx.fail(task, reason).await;
    }
    for mut other in tasks.into_iter().filter(|other| other.false_start && other.state == State::Failed) {
        other.requeue();
        tx.save(&mut other).await?;
    }
    task.requeue();
    if !is_stalled {
        let text = format!(
            "The batch “{}” is paused, because {FALSE_STARTS_TO_PAUSE} tasks in a row failed to start. {reason}",
            batch.title
        );
        BatchRow { paused: true, ..batch }.put(tx).await?;
        tx.raise(task, InboxKind::Paused, &text, vec!["Resume the batch".into()]).await?;
        tx.event(task, true).await?;
    }
    Ok(())
}
