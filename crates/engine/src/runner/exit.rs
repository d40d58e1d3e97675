//! What it means for a task that its agent has ended.

use coppice_core::task::{Cause, Event};
use coppice_core::{Activity, ErrorCode, InboxKind, Mode, Receipt, Result, Role, State, TaskId, text};

use coppice_pod::{Loss, Outcome};

use super::launch::Launched;
use super::{deliver, false_start, limit, observe, transcript};
use crate::agents::limits::is_rate_limit;
use crate::engine::Engine;
use crate::sandbox;
use crate::store::*;
use crate::support::{OrWarn, files};

/// An agent that fails this soon, having done nothing, did not really start.
const FALSE_START_MS: i64 = 10_000;
const MOST_INTERRUPTIONS: u32 = 3;

pub async fn conclude(engine: &Engine, id: &TaskId, launched: Result<Launched>) -> Result<()> {
    if let Ok(Launched::NoPod(reason)) = &launched
        && queue_for_pod(engine, id, reason).await?
    {
        return Ok(());
    }
    let not_launched = launched.err();
    let task = engine.store.task(id).await?;
    let loss = Outcome::of(&engine.home.run(id, task.run.number)).loss;
    let mut leftovers = None;
    if task.run.observed.exit.is_none() && engine.record(&task).was_claimed() {
        let socket = engine.home.holder_socket(id, task.run.number);
        files::discard(&socket);
        leftovers = Some(crate::jobs::holder::end_leftovers(engine, socket).await?);
    }
    // The stop is confirmed, and the slot freed, only once its container is gone.
    let (out_of_memory, lingering) = match sandbox::release(engine, &task, &task.run.number.to_string()).await
    {
        Ok(out_of_memory) => (out_of_memory, None),
        Err(error) => (None, Some(error.sentence())),
    };
    sandbox::commits::bring_back(engine, &task).await?;
    crate::support::failpoint::reach(&engine.home, "after-exit");
    if task.run.observed.error.is_some() {
        limit::pause(engine, id).await?;
    }
    let reading = transcript::read(engine, &task).await?;
    let exited_well = task.run.observed.exit == Some(Exit::Code(0));
    let screen = if exited_well { String::new() } else { engine.screen(&task).await? };
    // A print-mode agent may write on after it has reported, and one that fails may have done work.
    let has_reported = task.mode == Mode::Print
        && !task.facts().is_composed()
        && matches!(task.state(), State::Checking | State::Review | State::Done);
    let has_new_work = (has_reported || !exited_well) && has_unsubmitted_work(engine, &task).await?;

    let mut tx = engine.store.write().await?;
    let mut task = tx.task(id).await?;
    let ending = task.run.ending.take();
    reading.apply(&mut task);
    task.run.process = Process::None;
    task.run.activity = (ending == Some(Ending::Park)).then_some(Activity::Parked);
    task.run.observed.exit = task
        .run
        .observed
        .exit
        .take()
        .or(not_launched.as_ref().map(|error| Exit::NotStarted(error.sentence())));
    task.run.observed.out_of_memory = out_of_memory.filter(|_| !exited_well);
    task.run.observed.ended = leftovers.unwrap_or(task.run.observed.ended.clone());
    tx.clear(&task, |kind| {
        matches!(kind, InboxKind::Dialog | InboxKind::Permission | InboxKind::Undelivered)
    })
    .await?;
    let has_mail = settle_messages(&mut tx, &task, engine.record(&task).was_claimed()).await?;

    match (task.state(), ending) {
        (State::Running, None)
            if let Some(error) = not_launched.filter(|error| error.code == ErrorCode::InvalidConfig) =>
        {
            false_start::fail(&mut tx, &mut task, Cause::CouldNotStart { error: error.sentence() }, true)
                .await?
        }
        (State::Running, None) if let Some(loss) = loss => {
            super::pod::resume(&mut tx, &mut task, loss).await?
        }
        (_, Some(Ending::Stop)) if let Some(Loss { how, age_s }) = loss => {
            tx.raise(&task, InboxKind::Notice, &Cause::PodLost { how, age_s }.to_string()).await?;
        }
        (State::Running, None) => {
            end_of_run(engine, &mut tx, &mut task, has_mail, has_new_work, &screen).await?
        }
        (State::Running, Some(Ending::Park)) if has_mail => {
            tx.advance(&mut task, Event::Requeue(Cause::MessageWaiting)).await?;
        }
        (State::Checking | State::Review | State::Done, None)
            if has_reported && has_new_work && exited_well =>
        {
            tx.advance(&mut task, Event::Resubmit(Cause::WorktreeChanged)).await?;
        }
        _ => {}
    }
    task.hand_over();
    tx.save(&mut task).await?;
    if let Some(lingering) = lingering {
        tx.raise(&task, InboxKind::Notice, &lingering).await?;
    }
    tx.commit().await
}

/// False if the task has been stopped meanwhile. Its pod may be on its way, and so is kept.
async fn queue_for_pod(engine: &Engine, id: &TaskId, reason: &str) -> Result<bool> {
    let mut tx = engine.store.write().await?;
    let mut task = tx.task(id).await?;
    if task.state() != State::Running || task.run.ending.is_some() {
        return Ok(false);
    }
    task.run.process = Process::None;
    task.run.activity = None;
    task.composition.pod_wait = Some(reason.into());
    tx.advance(&mut task, Event::Requeue(Cause::NoPod)).await?;
    tx.save(&mut task).await?;
    tx.commit().await.map(|()| true)
}

pub(super) async fn has_unsubmitted_work(engine: &Engine, task: &TaskRow) -> Result<bool> {
    let submitted = engine.store.read().await?.submission(&task.id, task.submission).await?;
    let worktree = task.tree();
    let known = submitted.map(|submitted| submitted.head).or(task.workspace.base.clone());
    let differs = move || Ok(!worktree.uncommitted()?.is_empty() || Some(worktree.head()?) != known);
    Ok(engine.git_for(task, differs).await.or_warn("look for unsubmitted work").unwrap_or(false))
}

/// Returns whether any message has yet to be handed over.
async fn settle_messages(tx: &mut Tx, task: &TaskRow, was_launched: bool) -> Result<bool> {
    let mut has_mail = false;
    let never_ran = !was_launched || matches!(task.run.observed.exit, Some(Exit::NotStarted(_)));
    for mut message in tx.queued_messages(&task.id).await? {
        if message.is_unsent() || never_ran {
            message.sent_at = None;
            has_mail |= !message.is_held_for(task);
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
    let how = match task.run.observed.exit.clone() {
        Some(Exit::NotStarted(cause)) => {
            return false_start::fail(tx, task, Cause::CouldNotStart { error: cause }, false).await;
        }
        Some(_) if is_print && task.run.observed.error.as_deref().is_some_and(is_rate_limit) => {
            tx.advance(task, Event::Requeue(Cause::RateLimited)).await?;
            return observe::back_off(engine, task);
        }
        Some(Exit::Code(0)) if is_print && task.run.observed.error.is_none() => {
            return end_of_print(tx, task, has_mail).await;
        }
        Some(Exit::Code(0)) if !is_print => {
            return tx.advance(task, Event::Halt(Cause::ExitedWithoutReport)).await.map(drop);
        }
        Some(_) if task.run.observed.out_of_memory.is_some() => {
            task.run.observed.out_of_memory.clone().unwrap_or_default()
        }
        Some(Exit::Code(127)) if task.composition.runs_in_pods() => {
            "exited with code 127, so its image probably lacks a program that it needs".into()
        }
        Some(Exit::Code(code)) => format!("exited with code {code}"),
        Some(Exit::Signal(Some(signal))) => format!("was killed by signal {signal}"),
        // Only a conversation that can be resumed is started again unasked.
        _ if task.session.is_some() && task.interruptions < MOST_INTERRUPTIONS => {
            task.interruptions += 1;
            if task.asking.is_some() {
                task.run.activity = Some(Activity::Parked);
            } else {
                tx.advance(task, Event::Requeue(Cause::Interrupted)).await?;
            }
            return Ok(());
        }
        _ => "was interrupted: its holder ended, as happens when the machine restarts".into(),
    };
    let output = task.run.observed.error.clone().unwrap_or_else(|| text::tail(screen, 600).trim().to_owned());
    let cause = Cause::AgentEnded { how, output };
    let was_brief = matches!(task.run.observed.exit, Some(Exit::Code(_)))
        && now() - task.run.observed.started_at < FALSE_START_MS;
    // A program of the user's that ran, on an item or after others have worked, has failed on its own input.
    let is_proven = match &task.batch {
        _ if super::is_real_cli(engine, task)
            || matches!(task.run.observed.exit, Some(Exit::Code(126 | 127))) =>
        {
            false
        }
        Some(batch) => task.plan.is_none() || tx.has_successes(batch).await?,
        _ => false,
    };
    if was_brief
        && !has_work
        && task.submission.is_none()
        && !is_proven
        && task.composition.attempts <= Some(1)
    {
        false_start::fail(tx, task, cause, false).await
    } else {
        tx.advance(task, Event::AttemptFailed(cause)).await.map(drop)
    }
}

async fn end_of_print(tx: &mut Tx, task: &mut TaskRow, has_mail: bool) -> Result<()> {
    let has_children_at_work =
        task.role == Role::Coordinator && task.session.is_some() && tx.has_busy_children(&task.id).await?;
    if task.is_interview() {
        tx.advance(task, Event::AgentFinished).await?;
    } else if has_mail {
        if let Some(reply) = task.reply.clone() {
            transcript::give_reply(tx, task, &reply).await?;
        }
        tx.advance(task, Event::Requeue(Cause::MessageWaiting)).await?;
    } else if task.asking.is_some() || has_children_at_work {
        task.run.activity = Some(Activity::Parked);
    } else {
        task.summary =
            task.composition.report.as_ref().and_then(|report| report.summary.clone()).or(task.reply.clone());
        tx.advance(task, Event::AgentFinished).await?;
    }
    Ok(())
}
