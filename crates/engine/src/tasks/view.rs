//! Rows as the API shows them.

use std::collections::{BTreeMap, HashMap};

use coppice_api::{
    Batch, InboxItem, Message, Page, Project, RunProgress, Submission, Task, Train, TrainCheck, Verification,
    millis,
};
use coppice_core::schedule::Pool;
use coppice_core::task::allowed_actions;
use coppice_core::{Activity, InboxKind, ProjectId, Receipt, Result, Role, State, TaskId};

use super::caller::Context;
use crate::runner::turns;
use crate::scheduler::queue::Queue;
use crate::store::*;
use crate::support::trains::Status;

const LARGEST_PAGE: usize = 1024 * 1024;

pub async fn one(cx: &Context, id: &TaskId) -> Result<Task> {
    let mut db = cx.store.read().await?;
    let row = db.task(id).await?;
    let queue = Queue::survey(&mut db, &cx.config()).await?;
    let submission = db.submission(id, row.submission).await?;
    Ok(task(cx, &queue, &row, submission))
}

pub async fn many(cx: &Context, db: &mut Db, queue: &Queue, rows: &[TaskRow]) -> Result<Vec<Task>> {
    let latest = db.latest_submissions(rows).await?;
    let mut latest: HashMap<_, _> = latest.into_iter().map(|row| (row.task.clone(), row)).collect();
    Ok(rows.iter().map(|row| task(cx, queue, row, latest.remove(&row.id))).collect())
}

fn task(cx: &Context, queue: &Queue, row: &TaskRow, latest: Option<SubmissionRow>) -> Task {
    let pod_trouble = cx.pods.notice(&row.id.0).filter(|_| row.state() != State::Queued);
    let reason = match (row.state(), row.run.activity) {
        _ if let Some(notice) = pod_trouble => Some(notice.text()),
        (State::Running, _) if row.composition.runs_in_pods() && row.run.process == Process::Starting => {
            let setup = row.settings.setup.as_ref().filter(|_| !row.is_interview());
            Some(setup.map_or("starting its pod".into(), |setup| {
                format!("starting its pod, and setting up: {setup}")
            }))
        }
        (_, Some(Activity::Permission | Activity::Question)) => {
            row.run.observed.status.message.clone().or(row.run.observed.dialog.clone())
        }
        (State::Queued, _) => {
            Some(queue.decision.waiting.get(&row.id).cloned().unwrap_or_else(|| "about to start".into()))
        }
        (State::Running, _) if turns::is_awaiting_trust(cx, row) => {
            Some("waiting for the first task's agent, which asks whether to trust this repository".into())
        }
        (State::Running, _) if row.is_interview() && row.run.observed.error.is_none() => {
            Some("reading its plan, to ask its questions".into())
        }
        (State::Running, _) if row.workspace.checkout == Checkout::Unmade => {
            row.settings.setup.as_ref().map(|setup| format!("setting up: {setup}"))
        }
        (State::Running, _) => row.asking.clone().or(row.run.observed.error.clone()),
        (State::Landing, _) if row.phase().hold().is_none() => {
            row.reason().or_else(|| train_status(cx, row, |status| place_in_train(row, status))?)
        }
        (State::Review, _) => {
            row.reason().or_else(|| train_status(cx, row, |status| status.warnings.get(&row.id).cloned())?)
        }
        _ => row.reason(),
    };
    let printed = row.has_process().then(|| cx.record(row).last_output()).flatten().map(millis);
    let is_finished = matches!(row.state(), State::Proposed | State::Landed | State::Closed);
    let is_coordinator = row.role == Role::Coordinator;
    let has_worktree = row.state() != State::Closed
        && !matches!(row.workspace.checkout, Checkout::Away | Checkout::HandedOn)
        && !(row.workspace.checkout == Checkout::Leaving && row.state() == State::Landed);
    let successor = row.composition.successor.as_ref();
    let engine_name =
        row.composition.confinement().and_then(|sandbox| sandbox.engine).map(|engine| engine.to_string());
    Task {
        id: row.id.clone(),
        name: row.name.clone(),
        title: row.title.clone(),
        project: row.project.clone(),
        batch: row.batch.clone(),
        parent: row.parent.clone(),
        role: row.role,
        agent: successor.map_or(&row.agent, |next| &next.agent).clone(),
        model: successor.map_or(&row.model, |next| &next.model).clone(),
        mode: row.mode,
        state: row.state(),
        interview: row.is_interview(),
        activity: row.shown_activity(),
        reason,
        actions: allowed_actions(row.phase(), &row.facts(), cx.actor),
        blocked: queue.blocked.contains(&row.id)
            || row.phase().is_blocked()
            || (row.phase().hold().is_some()
                && train_status(cx, row, |status| status.is_blocked) == Some(true)),
        sent_back: row
            .life
            .sent_back
            .as_ref()
            .filter(|_| row.phase().is_at_work() || row.state() == State::Review)
            .map(ToString::to_string),
        retry_at: row.retry_at,
        alive: row.run.process == Process::Live,
        run: row.run.number,
        branch: row.workspace.branch.clone(),
        worktree: has_worktree.then(|| row.workspace.path.clone()),
        folder: row.place.folder.clone(),
        target: row.workspace.target.clone(),
        base: row.workspace.base.clone(),
        plan: row.plan.clone(),
        after: row.after.0.clone(),
        purpose: row.composition.purpose,
        read_only: row.composition.is_read_only(),
        inputs: row.composition.inputs.clone(),
        from: row.composition.from.clone(),
        verdict: row.composition.verdict.clone(),
        attempt: row
            .composition
            .attempts
            .filter(|attempts| *attempts > 1)
            .map(|_| row.life.failed_attempts + 1),
        result_hash: row.result().map(|result| result.hash.clone()),
        sandbox: engine_name.map(|engine| row.composition.sandbox_name.clone().unwrap_or(engine)),
        slots: is_coordinator
            .then(|| queue.slots(Pool::Coordinator(row.id.clone()), row.max_parallel, row.paused)),
        summary: row.summary.clone(),
        evidence: latest.as_ref().and_then(|latest| latest.evidence.clone()).map(|evidence| evidence.0),
        submission: latest.map(submission),
        landed: row.phase().landed().map(str::to_owned),
        reverted: row.phase().reverted().map(str::to_owned),
        pull_request: row
            .life
            .open_proposal()
            .map(|proposal| proposal.address)
            .or(row.phase().pull_request().map(str::to_owned)),
        flag: row.flag.clone(),
        port: row.workspace.port.filter(|_| row.workspace.holds_port || is_finished),
        exit_code: match row.run.observed.exit {
            Some(Exit::Code(code)) => Some(code),
            _ => None,
        },
        usage: row.usage.total(),
        created_at: row.created_at,
        started_at: row.life.started_at,
        finished_at: row.life.finished_at,
        run_started_at: (row.run.process == Process::Live).then_some(row.run.observed.started_at),
        doing: cx.doing.borrow().get(&row.id).filter(|_| row.run.process == Process::Live).cloned(),
        server: cx.servers.all().get(&row.id).map(|running| running.server.clone()),
        active_at: printed.max(Some(row.run.observed.status_since).filter(|at| *at > 0)),
    }
}

fn train_status<T>(cx: &Context, row: &TaskRow, read: impl FnOnce(&Status) -> T) -> Option<T> {
    cx.trains.read(&row.project, &row.workspace.target, read)
}

fn place_in_train(row: &TaskRow, status: &Status) -> Option<String> {
    let Some(check) = &status.check else { return status.waits_for.clone() };
    Some(match check.tasks.len() {
        0 => format!("waiting while {} is checked by itself", row.workspace.target),
        _ if !check.tasks.contains(&row.id) => "waiting for those ahead of it to be checked".into(),
        1 => "being checked".into(),
        count => format!("being checked together with {} more", count - 1),
    })
}

pub async fn trains(cx: &Context, db: &mut Db, project: &ProjectId, tasks: &[TaskRow]) -> Result<Vec<Train>> {
    let mut trains: BTreeMap<_, _> = cx
        .trains
        .checks(project)
        .into_iter()
        .map(|(target, check)| (target, (Vec::new(), Some(check))))
        .collect();
    for approval in db.landing_queue(project).await? {
        trains.entry(approval.target).or_default().0.push(approval.task);
    }
    let is_visible = |id: &TaskId| cx.caller.is_none() || tasks.iter().any(|task| task.id == *id);
    let train = |(target, (mut tasks, mut check)): (String, (Vec<TaskId>, Option<TrainCheck>))| {
        tasks.retain(is_visible);
        check.iter_mut().for_each(|check| check.tasks.retain(is_visible));
        Train { target, tasks, check }
    };
    Ok(trains.into_iter().map(train).collect())
}

/// Puts the queued tasks in the order that they will start, and leaves the others where they are.
pub fn order_queued(rows: &mut [TaskRow], queue: &Queue) {
    let places: Vec<_> = (0..rows.len()).filter(|index| rows[*index].state() == State::Queued).collect();
    let ranks: HashMap<_, _> = queue.active.iter().enumerate().map(|(rank, task)| (&task.id, rank)).collect();
    let mut queued: Vec<_> = places.iter().map(|index| std::mem::take(&mut rows[*index])).collect();
    queued.sort_by_cached_key(|task| {
        (queue.waiting_on_others.contains(&task.id), ranks.get(&task.id).copied())
    });
    for (index, task) in places.into_iter().zip(queued) {
        rows[index] = task;
    }
}

pub fn submission(row: SubmissionRow) -> Submission {
    let SubmissionRow { number, head, base, summary, message, stat, checked, opinion, created_at, .. } = row;
    let opinion = opinion.map(|opinion| opinion.0);
    Submission {
        number,
        commit: head,
        base,
        summary,
        message,
        stat: stat.0,
        check: checked.0,
        opinion,
        created_at,
    }
}

pub fn verification(row: VerificationRow) -> Verification {
    let VerificationRow {
        id, occasion, submission, is_setup, command, passed, duration_ms, created_at, ..
    } = row;
    Verification { id, occasion, submission, is_setup, command, passed, duration_ms, created_at }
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
        pipeline: db.pipeline_run(&row.id).await?.as_ref().map(progress),
        join,
        winner,
        budget_usd,
        deadline_at,
    })
}

pub fn progress(run: &PipelineRunRow) -> RunProgress {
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
    // By item: the tasks that depend on its task, or that wait for their turn in its batch.
    let mut held_up = HashMap::new();
    let item = |row: InboxRow| {
        let task = tasks.iter().find(|task| task.id == row.task)?;
        let waiting =
            || tasks.iter().filter(|other| matches!(other.state(), State::Interviewing | State::Queued));
        let unblocks = waiting().filter(|other| other.after.contains(&task.id)).count() as u32;
        let holds_batch =
            task.batch.is_some() && (row.kind == InboxKind::Paused || task.state() == State::Running);
        let waits =
            |other: &&TaskRow| other.after.contains(&task.id) || (holds_batch && other.batch == task.batch);
        held_up.insert(row.id, waiting().filter(waits).count());
        let parent_runs =
            tasks.iter().any(|other| Some(&other.id) == task.parent.as_ref() && other.state().is_busy());
        let InboxRow { id, task, kind, text, options, details, for_parent, created_at, .. } = row;
        let QuestionDetails { descriptions, recommended, multiple, permission } = details.0;
        Some(InboxItem {
            id,
            task,
            kind,
            text,
            options: options.0,
            descriptions,
            recommended,
            multiple,
            permission,
            for_parent: for_parent && parent_runs,
            unblocks,
            created_at,
        })
    };
    let mut items: Vec<_> = rows.into_iter().filter_map(item).collect();
    // A task's items stay together, though several agents may have asked in turns.
    let mut firsts = HashMap::new();
    items.iter().for_each(|item| {
        firsts.entry(item.task.clone()).or_insert(item.id);
    });
    // Interviews go in the order of their plans, so that answering one question does not move the rest.
    let interviewing = tasks.iter().filter(|task| task.state() == State::Interviewing);
    let places: HashMap<_, _> = interviewing.enumerate().map(|(place, task)| (&task.id, place)).collect();
    items.sort_by_key(|item| {
        let (place, first) = (places.get(&item.task).copied(), firsts.get(&item.task).copied());
        (item.for_parent, std::cmp::Reverse((held_up.get(&item.id).copied(), item.unblocks)), place, first)
    });
    items
}

pub fn page(text: &str, offset: Option<usize>, limit: Option<usize>) -> Page {
    let start = text.floor_char_boundary(offset.unwrap_or(0));
    let end = text.floor_char_boundary(start + limit.unwrap_or(LARGEST_PAGE).clamp(4, LARGEST_PAGE));
    Page { text: text[start..end].into(), next: (end < text.len()).then_some(end), total_bytes: text.len() }
}
