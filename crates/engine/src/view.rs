//! Rows as the API shows them.

use coppice_api::{Batch, InboxItem, Message, Project, RunProgress, Submission, Task};
use coppice_core::schedule::Pool;
use coppice_core::{Activity, InboxKind, Receipt, Result, Role, State, TaskId};

use crate::engine::Engine;
use crate::queue::Queue;
use crate::store::*;

pub async fn one(engine: &Engine, id: &TaskId) -> Result<Task> {
    let mut db = engine.store.read().await?;
    let row = db.task(id).await?;
    let (queue, submission) =
        (Queue::survey(&mut db, &engine.config()).await?, db.submission(id, row.submission).await?);
    Ok(task(engine, &queue, &row, submission))
}

pub async fn many(engine: &Engine, db: &mut Db, queue: &Queue, rows: &[TaskRow]) -> Result<Vec<Task>> {
    let latest = db.latest_submissions(rows).await?;
    let mut latest: std::collections::HashMap<_, _> =
        latest.into_iter().map(|row| (row.task.clone(), row)).collect();
    Ok(rows.iter().map(|row| task(engine, queue, row, latest.remove(&row.id))).collect())
}

fn task(engine: &Engine, queue: &Queue, row: &TaskRow, latest: Option<SubmissionRow>) -> Task {
    let reason = match (row.state, row.activity) {
        (_, Some(Activity::Permission | Activity::Question)) => row.seen.status.message.clone(),
        (State::Queued, _) => {
            Some(queue.decision.waiting.get(&row.id).cloned().unwrap_or_else(|| "about to start".into()))
        }
        (State::Running, _) if row.checkout == Checkout::Unmade => {
            row.settings.setup.as_ref().map(|setup| format!("setting up: {setup}"))
        }
        (State::Running, _) => row.asking.clone().or(row.seen.error.clone()),
        _ => row.reason.clone(),
    };
    let printed = row.has_process().then(|| engine.record(row).last_output()).flatten().map(millis);
    let is_coordinator = row.role == Role::Coordinator;
    let has_worktree =
        row.state != State::Closed && !matches!(row.checkout, Checkout::Away | Checkout::HandedOn);
    let engine_name =
        row.part.confinement().and_then(|sandbox| sandbox.engine).map(|engine| engine.to_string());
    Task {
        id: row.id.clone(),
        name: row.name.clone(),
        title: row.title.clone(),
        project: row.project.clone(),
        batch: row.batch.clone(),
        parent: row.parent.clone(),
        role: row.role,
        agent: row.agent.clone(),
        model: row.model.clone(),
        mode: row.mode,
        state: row.state,
        activity: row.shown_activity(),
        reason,
        blocked: queue.blocked.contains(&row.id),
        retry_at: row.retry_at,
        alive: row.process == Process::Live,
        run: row.run,
        branch: row.branch.clone(),
        worktree: has_worktree.then(|| row.worktree.clone()),
        folder: row.place.folder.clone(),
        target: row.target.clone(),
        base: row.base.clone(),
        plan: row.plan.clone(),
        after: row.after.0.clone(),
        purpose: row.part.purpose,
        read_only: row.part.is_read_only(),
        inputs: row.part.inputs.clone(),
        from: row.part.from.clone(),
        verdict: row.part.verdict.clone(),
        attempt: row.part.attempts.filter(|attempts| *attempts > 1).map(|_| row.part.failed_attempts + 1),
        result_hash: row.result().map(|result| result.hash.clone()),
        sandbox: engine_name.map(|engine| row.part.sandbox_name.clone().unwrap_or(engine)),
        slots: is_coordinator
            .then(|| queue.slots(Pool::Coordinator(row.id.clone()), row.max_parallel, row.paused)),
        summary: row.summary.clone(),
        submission: latest.map(submission),
        landed: row.landed.clone(),
        reverted: row.reverted.clone(),
        pull_request: row.pull_request.clone(),
        flag: row.flag.clone(),
        port: row.port,
        exit_code: match row.seen.exit {
            Some(Exit::Code(code)) => Some(code),
            _ => None,
        },
        usage: row.usage.total(),
        created_at: row.created_at,
        started_at: row.started_at,
        finished_at: row.finished_at,
        active_at: printed.max(Some(row.seen.status_since).filter(|at| *at > 0)),
    }
}

pub fn submission(row: SubmissionRow) -> Submission {
    let SubmissionRow { number, head, base, summary, message, stat, checked, created_at, .. } = row;
    Submission { number, commit: head, base, summary, message, stat: stat.0, check: checked.0, created_at }
}

pub fn project(row: &ProjectRow) -> Project {
    Project { id: row.id.clone(), name: row.name(), path: row.path.clone() }
}

pub async fn batch(db: &mut Db, queue: &Queue, row: &BatchRow) -> Result<Batch> {
    let Rules { join, winner, budget_usd, deadline_at, .. } = row.rules.0.clone();
    Ok(Batch {
        id: row.id.clone(),
        title: row.title.clone(),
        slots: queue.slots(Pool::Batch(row.id.clone()), Some(row.max_parallel), row.paused),
        usage: db.spent(&row.id).await?,
        pipeline: db.run(&row.id).await?.as_ref().map(progress),
        join,
        winner,
        budget_usd,
        deadline_at,
    })
}

pub fn progress(run: &RunRow) -> RunProgress {
    let Progress { step, reason, result, .. } = &run.progress.0;
    RunProgress { state: run.state, step: step.clone(), reason: reason.clone(), result: result.clone() }
}

pub fn message(row: MessageRow) -> Message {
    let usual = match row.sent_at {
        Some(_) => "handed over; waiting for the agent to start a turn",
        None => "waiting for the task's turn to run",
    };
    let reason = row.reason.or((row.receipt == Receipt::Queued).then(|| usual.into()));
    Message {
        id: row.id,
        task: row.task,
        from: row.sender,
        text: row.text,
        receipt: row.receipt,
        reason,
        created_at: row.created_at,
    }
}

/// The items of `tasks`, the one that unblocks most first.
pub fn inbox(rows: Vec<InboxRow>, tasks: &[TaskRow]) -> Vec<InboxItem> {
    let item = |row: InboxRow| {
        let task = tasks.iter().find(|task| task.id == row.task)?;
        let holds_batch =
            task.batch.is_some() && (row.kind == InboxKind::Paused || task.state == State::Running);
        let waits =
            |other: &&TaskRow| other.after.contains(&task.id) || (holds_batch && other.batch == task.batch);
        let unblocks = tasks.iter().filter(|other| other.state == State::Queued).filter(waits).count() as u32;
        let parent_runs =
            tasks.iter().any(|other| Some(&other.id) == task.parent.as_ref() && other.state.is_busy());
        let InboxRow { id, task, kind, text, options, for_parent, created_at, .. } = row;
        Some(InboxItem {
            id,
            task,
            kind,
            text,
            options: options.0,
            for_parent: for_parent && parent_runs,
            unblocks,
            created_at,
        })
    };
    let mut items: Vec<_> = rows.into_iter().filter_map(item).collect();
    items.sort_by_key(|item| (item.for_parent, std::cmp::Reverse(item.unblocks)));
    items
}
