//! Finishing work, and the human's verdict on it.

use coppice_api::calls::*;
use coppice_api::{Message, Task, Usage};
use coppice_core::{
    Error, ErrorCode, InboxKind, Mode, Purpose, Receipt, Result, Sender, State, TaskId, limits,
};

use super::messages;
use crate::context::{Context, check_has_worktree, wrong_state};
use crate::store::{ApprovalRow, Checkout, Said, TaskRow, Tx, now};
use crate::{review, view};

const LONGEST_COMMIT_MESSAGE: usize = 64 * 1024;

pub async fn report(cx: &Context, request: Report) -> Result<Task> {
    limits::check_prompt("The summary", request.summary.as_ref().map_or(0, String::len))?;
    if request.cost_usd.is_some_and(|cost| !(cost >= 0.0 && cost.is_finite())) {
        return Err(Error::invalid("That cost is not an amount", "Give dollars, such as 0.12."));
    }
    let summary = request.summary.filter(|summary| !summary.trim().is_empty());
    let said = Said { summary: summary.clone(), failed: request.failed };
    let report = |task: &mut TaskRow| {
        let is_sent_back = task.state == State::Queued && task.has_process() && task.ending.is_none();
        let is_open = matches!(task.state, State::Running | State::Checking | State::Review | State::Done);
        let can_finish = is_open && task.checkout == Checkout::Ready && task.ending.is_none();
        if !is_sent_back && !can_finish {
            return Err(wrong_state(
                task,
                "take a report from",
                "Nothing was submitted. Stop here; your files are kept.",
            ));
        }
        // A report that is repeated because its reply was lost costs nothing more.
        if task.part.report.replace(said.clone()).as_ref() != Some(&said) {
            task.usage.turns = [task.usage.turns, Usage { cost_usd: request.cost_usd, ..Usage::default() }]
                .into_iter()
                .sum();
        }
        // What comes next needs its exit code, its cost and its last writes, which come as it exits.
        let waits_for_exit = task.mode == Mode::Print && task.state == State::Running;
        if !(waits_for_exit && (task.part.is_composed() || said.failed)) {
            task.finish(summary);
        }
        Ok(())
    };
    submit(cx, &cx.own_task("report")?.id, report).await
}

pub async fn finish(cx: &Context, request: Finish) -> Result<Task> {
    cx.require_human("finish another task")?;
    let finish = |task: &mut TaskRow| {
        check_has_worktree(task, "finish")?;
        match task.state {
            State::Landing | State::Landed | State::Closed => {
                return Err(wrong_state(task, "finish", "Start a new task for more work."));
            }
            _ if task.checkout == Checkout::Unmade => {
                return Err(wrong_state(
                    task,
                    "finish",
                    "It has no worktree, so there is nothing to submit.",
                ));
            }
            // The human overrules its gate, or wants to see work that was not meant for review.
            State::Failed => {
                let is_meant = task.submission.is_some() && task.part.purpose == Purpose::Work;
                (task.part.gate, task.part.writes) = (None, task.part.writes.take().filter(|_| !is_meant));
            }
            State::Done if task.part.purpose != Purpose::Step => {
                (task.part.purpose, task.part.writes, task.part.gate) = (Purpose::Work, None, None);
            }
            _ => {}
        }
        task.part.report = None;
        task.finish(task.reply.clone().or(task.summary.clone()));
        Ok(())
    };
    let (id, _lease) = cx.find_to_revive(&request.task).await?;
    submit(cx, &id, finish).await
}

/// Returns once the work is frozen, so that nothing the agent does next can slip in.
async fn submit(cx: &Context, id: &TaskId, finish: impl FnOnce(&mut TaskRow) -> Result<()>) -> Result<Task> {
    let mut tx = cx.store.write().await?;
    let mut task = tx.task(id).await?;
    finish(&mut task)?;
    tx.save(&mut task).await?;
    for mut message in tx.queued_messages(id).await? {
        if message.is_unsent() && (message.sender == Sender::Coppice || cx.is_human()) {
            tx.receipt(&task, &mut message, Receipt::Withdrawn, Some("the task finished first")).await?;
        }
    }
    tx.commit().await?;
    let is_slow = |task: &TaskRow| {
        task.settings.check.is_some() && task.submission.is_some() && task.result().is_some()
    };
    cx.store.until(id, |task| task.state != State::Checking || task.held || is_slow(task)).await?;
    view::one(cx, id).await
}

pub async fn approve(cx: &Context, request: Approve) -> Result<Task> {
    cx.require_human("approve")?;
    if let Some(message) = &request.message {
        if message.trim().is_empty() {
            return Err(Error::invalid(
                "The commit message is empty",
                "Write one, or leave it out to use the task's own.",
            ));
        } else if message.len() > LONGEST_COMMIT_MESSAGE {
            return Err(Error::new(
                ErrorCode::LimitExceeded,
                "The commit message is over the limit of 64 KiB",
                "Shorten it.",
            ));
        }
    }
    let mut task = cx.find(&request.task).await?;
    if task.state == State::Landed {
        let project = cx.store.read().await?.project(&task.project).await?;
        review::undone::recheck(cx, &project, &task.target, 0).await?;
        task = cx.store.task(&task.id).await?;
    }
    // Its creator's variables were deleted when it landed.
    let _lease = if task.part.undone.is_some() { cx.renew_environment(&task).await? } else { None };
    let left_behind = review::check_unchanged(cx, &task).await?;
    let id = task.id;
    let mut tx = cx.store.write().await?;
    let mut task = tx.task(&id).await?;
    let submission = match (task.state, task.submission) {
        (State::Review | State::Landing | State::Landed, Some(submission)) => submission,
        (State::Done, Some(_)) => {
            return Err(wrong_state(
                &task,
                "approve",
                "Its work was not meant for review. `coppice finish` sends it there.",
            ));
        }
        (State::Done, _) => {
            return Err(wrong_state(&task, "approve", "It changed nothing, so there is nothing to land."));
        }
        _ => {
            return Err(wrong_state(
                &task,
                "approve",
                "Only a task in review can be approved; `coppice wait` waits for that.",
            ));
        }
    };
    if let Some(seen) = request.submission.or(task.reviewed).filter(|seen| *seen != submission) {
        let message =
            format!("You reviewed submission {seen} of {}, but its latest is {submission}", task.name);
        return Err(Error::new(ErrorCode::WrongState, message, "Look at its diff again, then approve."));
    }
    // Approving twice is approving once.
    if task.state == State::Review {
        queue_landing(&mut tx, &task, false, request.message).await?;
        task.reviewed = Some(submission);
        task.part.undone = None;
        task.enter(State::Landing, left_behind.clone());
        tx.save(&mut task).await?;
        if let Some(note) = left_behind {
            tx.raise(&task, InboxKind::Notice, &note, Vec::new()).await?;
        }
    }
    tx.commit().await?;
    view::one(cx, &id).await
}

async fn queue_landing(tx: &mut Tx, task: &TaskRow, reverts: bool, message: Option<String>) -> Result<()> {
    let (id, submission, target) =
        (tx.next_approval().await?, task.submission.unwrap_or(0), task.target.clone());
    ApprovalRow {
        id,
        task: task.id.clone(),
        submission,
        target,
        reverts,
        message,
        created_at: now(),
        ..Default::default()
    }
    .put(tx)
    .await
}

pub async fn revert(cx: &Context, request: Revert) -> Result<Task> {
    cx.require_human("revert")?;
    let (id, _lease) = cx.find_to_revive(&request.task).await?;
    let mut tx = cx.store.write().await?;
    let mut task = tx.task(&id).await?;
    if task.state != State::Landed || task.reverted.is_some() {
        return Err(wrong_state(
            &task,
            "revert",
            "Only a landed task can be reverted, and only once. Restore a closed one first.",
        ));
    }
    if tx.onto_for(&id, task.landed.as_deref().unwrap_or_default()).await?.is_none() {
        return Err(Error::new(
            ErrorCode::Unsupported,
            format!("Coppice did not itself put {} on {}", task.name, task.target),
            "Revert its commits with git.",
        ));
    }
    queue_landing(&mut tx, &task, true, None).await?;
    task.enter(State::Landing, Some("Reverting.".into()));
    tx.save(&mut task).await?;
    tx.commit().await?;
    view::one(cx, &id).await
}

pub async fn request_changes(cx: &Context, request: RequestChanges) -> Result<Message> {
    cx.require_human("request changes")?;
    let (id, _lease) = cx.find_to_revive(&request.task).await?;
    let mut tx = cx.store.write().await?;
    let mut task = tx.task(&id).await?;
    if !matches!(task.state, State::Review | State::Done | State::Failed) {
        return Err(wrong_state(
            &task,
            "request changes to",
            "It has nothing waiting for review. Use `coppice send` to talk to it.",
        ));
    }
    let mut notes = tx.review_notes(&id).await?.unwrap_or_default();
    let comments = super::notes::as_message(&std::mem::take(&mut notes.comments.0));
    let changes = format!("{}{comments}", request.text);
    messages::check_text(&changes)?;
    if !comments.is_empty() {
        notes.put(&mut tx).await?;
    }
    task.reviewed = task.submission;
    let text = format!(
        "I reviewed your work and ask for these changes. Make them, then finish again as before.\n\n{}",
        changes.trim()
    );
    let message = messages::queue_message(cx, &mut tx, &mut task, Sender::Human, &text).await?;
    tx.commit().await?;
    messages::receipt(cx, &message).await
}
