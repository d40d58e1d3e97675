//! Follows edits to the files of plans. A task that has not begun takes them. For one that has, the human is offered
//! the difference to send.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use coppice_api::calls::EditTask;
use coppice_api::wire::Origin;
use coppice_core::plan::{self, Plan, Status};
use coppice_core::task::{Cause, Event};
use coppice_core::{Actor, Error, EventKind, InboxKind, Result, State};

use super::caller::Context;
use super::drafting::import::Import;
use super::editing;
use super::items::gone;
use crate::engine::{Engine, explain};
use crate::project::refresh;
use crate::store::{InboxRow, PlanRow, TaskRow, now};
use crate::support::watch::{AFTER_REFUSAL, Watch};
use crate::support::{OrWarn, catching};

/// Opens the inbox item that says that plans cannot be watched.
const UNWATCHED: &str = "Coppice cannot watch plans for edits, and keeps trying.";

pub async fn follow(engine: Arc<Engine>) {
    let mut watch = Ok(None);
    loop {
        catching(Box::pin(look(&engine, &mut watch))).await.or_warn("follow edits to plans");
        let edited = async {
            match &mut watch {
                Ok(Some(watch)) => watch.changed().await,
                Ok(None) => std::future::pending().await,
                Err(_) => tokio::time::sleep(AFTER_REFUSAL).await,
            }
        };
        tokio::select! {
            () = edited => {}
            () = engine.plans_added.notified() => {}
        }
    }
}

fn watch_files(engine: &Engine, plans: &[PlanRow]) -> Result<Option<Watch>> {
    let files: HashSet<_> = plans.iter().filter_map(|plan| plan.file.as_ref()).map(PathBuf::from).collect();
    let folders: HashSet<_> = files.iter().filter_map(|file| file.parent()).map(Path::to_owned).collect();
    if files.is_empty() {
        return Ok(None);
    }
    let mut watch = engine.watches.watch(move |path| files.contains(path))?;
    watch.add(folders)?;
    Ok(Some(watch))
}

/// Tells the human, once, that plans cannot be watched. With no `failure`, it takes that back.
async fn report(engine: &Engine, plans: &[PlanRow], failure: Option<&Error>) -> Result<()> {
    let mut tx = engine.store.write().await?;
    for project in tx.projects().await? {
        let mut items = tx.inbox(&project.id).await?;
        items.retain(|item| item.text.starts_with(UNWATCHED));
        tx.close_items(items).await?;
    }
    if let Some((failure, plan)) = failure.zip(plans.last()) {
        let task = tx.task(&plan.task).await?;
        tx.raise(&task, InboxKind::Notice, &format!("{UNWATCHED} {}", failure.sentence())).await?;
    }
    tx.commit().await
}

async fn look(engine: &Arc<Engine>, watch: &mut Result<Option<Watch>>) -> Result<()> {
    let plans = engine.store.read().await?.followed_plans().await?;
    // Watch first and read second, and no edit falls between.
    let had_failed = std::mem::replace(watch, watch_files(engine, &plans)).is_err();
    if had_failed != watch.is_err() {
        let failure = watch.as_ref().err().cloned();
        report(engine, &plans, failure.as_ref()).await?;
    }
    let with_edit = |known: PlanRow| {
        let now = refresh::read_plan(&known)
            .filter(|now| now.text != *known.offered.as_ref().unwrap_or(&known.text))?;
        Some((known, now))
    };
    for (known, now) in
        engine.blocking(move || plans.into_iter().filter_map(with_edit).collect::<Vec<_>>()).await?
    {
        let task = engine.store.task(&known.task).await?;
        let origin = Origin { repo: task.place.checkout.clone(), ..Origin::default() };
        let cx = Context { engine: engine.clone(), origin, caller: None, actor: Actor::Human };
        let has_begun = task.has_begun() || (task.state() == State::Running && !task.is_interview());
        let outcome = if has_begun {
            offer(&cx, known, now).await
        } else {
            Box::pin(take(&cx, &task, known, now)).await
        };
        if let Err(error) = outcome {
            let mut tx = engine.store.write().await?;
            let text =
                format!("Its plan was edited, and not all of that could be applied. {}", error.sentence());
            tx.raise(&task, InboxKind::Notice, &text).await?;
            tx.commit().await?;
        }
    }
    Ok(())
}

async fn take(cx: &Context, task: &TaskRow, known: PlanRow, now: Plan) -> Result<()> {
    let project = cx.store.read().await?.project(&task.project).await?;
    let Some(tip) = refresh::tip_of(cx, &project, task).await? else { return Ok(()) };
    refresh::prompt(cx, &project, task, &refresh::settings_at(cx, &project, task, &tip).await, &tip).await?;
    let before = plan::parse(&now.title, known.text.as_bytes()).unwrap_or_default();

    let mut tx = cx.store.write().await?;
    let mut row = tx.task(&task.id).await?;
    tx.clear(&row, |kind| kind == InboxKind::Notice).await?;
    tx.record(&row, cx.actor, EventKind::Edited, Some(Cause::told("Its plan."))).await?;
    let is_called_off =
        matches!(now.status, Status::Done | Status::Cancelled | Status::Deferred | Status::Draft);
    if is_called_off && now.status != before.status {
        let cause =
            Cause::told("It was stopped, because its plan's status no longer says that it is to be done.");
        if tx.advance(&mut row, Event::Halt(cause.clone())).await? {
            tx.raise(&row, InboxKind::Notice, &cause.to_string()).await?;
        }
    }
    tx.commit().await?;

    let after = match now.dependencies == before.dependencies || is_called_off {
        true => None,
        false => Some(Import::dependencies_of(cx, &project, task, known.file.unwrap_or_default()).await?),
    };
    let agent = now.agent.filter(|agent| before.agent.as_ref() != Some(agent));
    let model = (now.model != before.model).then(|| now.model.unwrap_or_default());
    if after.is_some() || agent.is_some() || model.is_some() {
        editing::edit(cx, EditTask { task: task.id.0.clone(), after, agent, model, ..EditTask::default() })
            .await?;
    }
    Ok(())
}

async fn offer(cx: &Context, known: PlanRow, now: Plan) -> Result<()> {
    // Coppice's own mark is no news, and may be seen before the landing is recorded.
    let is_only_marked =
        plan::mark_done(known.text.as_bytes()).is_ok_and(|marked| marked == now.text.as_bytes());
    let difference = coppice_git::text_diff(&known.text, &now.text).map_err(explain)?;
    let mut tx = cx.store.write().await?;
    let task = tx.task(&known.task).await?;
    // An answer must reach only the difference that was shown.
    tx.clear(&task, |kind| kind == InboxKind::PlanChanged).await?;
    let is_open =
        task.phase().is_at_work() || matches!(task.state(), State::Review | State::Failed | State::Stopped);
    if is_open && !difference.is_empty() && !is_only_marked {
        let path = task.plan.as_deref().unwrap_or_default();
        tx.raise(
            &task,
            InboxKind::PlanChanged,
            &format!("{path} was edited after its task had begun:\n\n{difference}"),
        )
        .await?;
    }
    PlanRow { offered: Some(now.text), ..known }.put(&mut tx).await?;
    tx.commit().await
}

pub async fn answer(cx: &Context, item: InboxRow, sends: bool) -> Result<()> {
    let (id, _lease) = cx.find_to_revive(&item.task.0).await?;
    let mut tx = cx.store.write().await?;
    let item =
        tx.item(item.id).await?.filter(|item| item.closed_at.is_none()).ok_or_else(|| gone(item.id))?;
    let mut task = tx.task(&id).await?;
    InboxRow { closed_at: Some(now()), ..item.clone() }.put(&mut tx).await?;
    tx.touch(&task);
    if let Some(mut plan) = tx.plan(&id).await?.filter(|_| sends) {
        plan.text = plan.offered.take().unwrap_or(plan.text);
        plan.put(&mut tx).await?;
        task.plan_hash = Some(refresh::hash(&plan.text));
        tx.save(&mut task).await?;
        let difference = item.text.split_once("\n\n").map_or(&*item.text, |(_, difference)| difference);
        editing::tell(
            cx,
            &mut tx,
            &mut task,
            &format!("I have changed your plan. Bring your work into line with this:\n\n{difference}"),
        )
        .await?;
    }
    tx.commit().await
}
