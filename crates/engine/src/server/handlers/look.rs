//! Projects and tasks as they stand.

use std::collections::HashSet;

use coppice_api::calls::*;
use coppice_api::{Branches, Event, LogEntry, Overview, Project, TaskDetail};
use coppice_core::schedule::Pool;
use coppice_core::{Receipt, Result};

use sqlx::types::Json;

use crate::scheduler::queue::Queue;
use crate::store::{EventRow, NamedEvent, ProjectRow, WAKE_UP, now};
use crate::tasks::caller::Context;
use crate::tasks::drafting::Start;
use crate::tasks::{attachments, questions, view};

const MOST_EVENTS: usize = 10_000;

pub async fn projects(cx: &Context, _: ListProjects) -> Result<Vec<Project>> {
    Ok(cx.store.read().await?.projects().await?.iter().map(view::project).collect())
}

pub async fn open_project(cx: &Context, _: OpenProject) -> Result<Project> {
    let project = ProjectRow { opened_at: now(), ..cx.project().await? };
    Start::find(cx, &project, None).await?;
    let mut tx = cx.store.write().await?;
    project.put(&mut tx).await?;
    tx.touch_project(&project.id);
    tx.commit().await?;
    Ok(view::project(&project))
}

pub async fn branches(cx: &Context, request: GetBranches) -> Result<Branches> {
    let project = cx.project().await?;
    let start = Start::find(cx, &project, request.target).await?;
    let behind = start.behind(cx, &project).await?;
    Ok(Branches { target: start.target, commit: start.tip, all: start.branches, behind })
}

pub async fn overview(cx: &Context, request: GetOverview) -> Result<Overview> {
    let project = cx.project().await?;
    let config = cx.config();
    withdraw_wake_up(cx).await?;
    let mut db = cx.store.read().await?;
    let mut rows = cx.visible(&mut db, &project.id, request.closed).await?;
    let queue = Queue::survey(&mut db, &config).await?;
    view::order_queued(&mut rows, &queue);
    let mut batches = Vec::new();
    let mut seen = HashSet::new();
    for id in rows.iter().filter_map(|task| task.batch.as_ref()).collect::<Vec<_>>() {
        if seen.insert(id) {
            batches.extend(db.batch(id).await?);
        }
    }
    batches.sort_by_key(|batch| batch.created_at);
    let mut shown = Vec::new();
    for batch in &batches {
        shown.push(view::batch(&mut db, &queue, batch).await?);
    }
    Ok(Overview {
        project: view::project(&project),
        tasks: view::many(cx, &mut db, &queue, &rows).await?,
        batches: shown,
        trains: view::trains(cx, &mut db, &project.id, &rows).await?,
        inbox: view::inbox(db.inbox(&project.id).await?, &rows),
        machine: queue.slots(Pool::Machine, config.ok().map(|config| config.max_agents.get()), false),
        cursor: db.cursor().await?,
    })
}

/// A coordinator that is about to read its news no longer needs waking for it.
async fn withdraw_wake_up(cx: &Context) -> Result<()> {
    let Some(caller) = &cx.caller else { return Ok(()) };
    if cx.store.read().await?.queued_messages(&caller.id).await?.is_empty() {
        return Ok(());
    }
    let mut tx = cx.store.write().await?;
    for mut message in tx.queued_messages(&caller.id).await? {
        if message.text == WAKE_UP && message.is_unsent() {
            tx.receipt(caller, &mut message, Receipt::Withdrawn, Some("it looked for itself")).await?;
        }
    }
    tx.commit().await
}

pub async fn task(cx: &Context, request: GetTask) -> Result<TaskDetail> {
    let row = cx.find(&request.task).await?;
    let id = row.id.clone();
    let task = view::one(cx, &id).await?;
    let mut db = cx.store.read().await?;
    let mut messages = db.messages(&id).await?;
    messages.retain(|message| !(message.text == WAKE_UP && message.receipt == Receipt::Withdrawn));
    Ok(TaskDetail {
        task,
        attachments: attachments::list(cx, &row),
        prompt: db.prompt(&id).await?,
        plan_text: db.plan(&id).await?.map(|plan| plan.text),
        questions: db.questions(&id).await?.into_iter().map(questions::exchange).collect(),
        messages: messages.into_iter().map(view::message).collect(),
        verifications: db.verifications(&id).await?.into_iter().map(view::verification).collect(),
        submissions: db.submissions(&id).await?.into_iter().map(view::submission).collect(),
    })
}

pub async fn events(cx: &Context, request: GetEvents) -> Result<Vec<Event>> {
    let project = cx.project().await?;
    let mut db = cx.store.read().await?;
    let own: Option<HashSet<_>> = match &cx.caller {
        Some(caller) => Some(db.subtree(&caller.id).await?.into_iter().map(|task| task.id).collect()),
        None => None,
    };
    let rows = db.events(&project.id, request.cursor.unwrap_or(0), request.notable_only).await?;
    let event = |EventRow { seq, task, state, activity, notable, at, .. }| Event {
        seq,
        task,
        state,
        activity,
        notable,
        at,
    };
    Ok(rows
        .into_iter()
        .filter(|row| own.as_ref().is_none_or(|own| own.contains(&row.task)))
        .take(MOST_EVENTS)
        .map(event)
        .collect())
}

pub async fn log(cx: &Context, request: GetLog) -> Result<Vec<LogEntry>> {
    let named = match (&request.task, &cx.caller) {
        (Some(reference), _) => Some(cx.find_all(std::slice::from_ref(reference)).await?),
        (None, Some(caller)) => Some(cx.store.read().await?.subtree(&caller.id).await?),
        (None, None) => None,
    };
    let project = match named.iter().flatten().next() {
        Some(task) => task.project.clone(),
        None => cx.project().await?.id,
    };
    let ids = named.map(|tasks| Json(tasks.into_iter().map(|task| task.id).collect()));
    let rows = cx
        .store
        .read()
        .await?
        .history(&project, request.after.unwrap_or(0), request.since.unwrap_or(0), ids)
        .await?;
    let entry = |NamedEvent { event, name }| {
        let EventRow { seq, at, task, actor, kind, state, cause, .. } = event;
        LogEntry { seq, at, task, name, actor, kind, state, reason: cause.map(|cause| cause.to_string()) }
    };
    Ok(rows.into_iter().map(entry).collect())
}
