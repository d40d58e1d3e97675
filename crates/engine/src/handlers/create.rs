//! Makes tasks: one, or a batch. Either all of a request is stored, or none of it.

use coppice_api::calls::{NewTask, Spawn, TaskSpec};
use coppice_api::{Skipped, Spawned, Task};
use coppice_core::{BatchId, Error, Result, Role, limits, template, text};
use sqlx::types::Json;

use super::draft::{Draft, Drafter, owners_below};
use super::plans::{self, Found};
use crate::context::Context;
use crate::engine::random_id;
use crate::queue::Queue;
use crate::store::*;
use crate::view;

pub async fn new_task(cx: &Context, request: NewTask) -> Result<Task> {
    limits::check_max_parallel(request.max_parallel)?;
    if request.max_parallel.is_some() && request.spec.role != Some(Role::Coordinator) {
        return Err(Error::invalid(
            "Only a coordinator has a max parallel limit",
            "Make it a coordinator, or leave the limit out.",
        ));
    }
    let mut drafter = Drafter::new(cx, request.target, request.check).await?;
    let mut draft = [match request.branch {
        Some(branch) => drafter.adopt(request.spec, branch).await?,
        None => drafter.draft(request.spec, None).await?,
    }];
    (draft[0].row.max_parallel, draft[0].row.ceiling) = (request.max_parallel, request.max_parallel);
    let mut tx = cx.store.write().await?;
    drafter.project.put(&mut tx).await?;
    let existing = tx.tasks(&drafter.project.id).await?;
    drafter.store(&mut tx, &existing, &mut draft, &[]).await?;
    tx.commit().await?;
    view::one(cx, &draft[0].row.id).await
}

pub async fn spawn(cx: &Context, request: Spawn) -> Result<Spawned> {
    limits::check_max_parallel(request.max_parallel)?;
    limits::check_batch(request.tasks.len() + request.items.len())?;
    limits::check_prompt("The template", request.template.as_ref().map_or(0, String::len))?;
    let mut drafter = Drafter::new(cx, request.target.clone(), request.check.clone()).await?;
    let project = drafter.project.clone();
    let key =
        request.key.as_ref().map(|key| format!("{}:{key}", cx.caller.as_ref().map_or("", |task| &task.id.0)));
    let repeated = batch_with(&mut cx.store.read().await?, &project, &key).await?;
    if let Some(batch) = repeated {
        return spawned(cx, Some(batch), None, Vec::new()).await;
    }

    let (found, mut skipped) = match request.plans.is_empty() {
        true => Default::default(),
        false => plans::load(cx, &project, request.plans.clone()).await?,
    };
    let mut drafts = Vec::new();
    for (spec, plan) in specs(&request, &found)? {
        let named = |error: Error| Error {
            message: plan.map_or(error.message.clone(), |found| format!("{}: {}", found.path, error.message)),
            ..error
        };
        let names_own_agent =
            plan.is_some_and(|found| found.plan.agent.is_some() || found.plan.model.is_some());
        drafts.push(
            drafter
                .draft(spec, plan)
                .await
                .map_err(|error| if names_own_agent { named(error) } else { error })?,
        );
    }
    let wanted = request
        .max_parallel
        .or(cx.caller.as_ref().and_then(|task| task.max_parallel))
        .unwrap_or(limits::DEFAULT_MAX_PARALLEL);
    let max_parallel =
        cx.caller.as_ref().and_then(|task| task.ceiling).map_or(wanted, |ceiling| wanted.min(ceiling));
    let title = batch_title(&found, &drafts);
    let mut coordinator = match request.coordinator {
        true => Some(drafter.draft(supervisor(&request, &title), None).await?),
        false => None,
    };

    // What is already there is decided inside the transaction, so two imports at once add one set.
    let mut tx = cx.store.write().await?;
    if let Some(batch) = batch_with(&mut tx, &project, &key).await? {
        drop(tx);
        return spawned(cx, Some(batch), None, Vec::new()).await;
    }
    let existing = tx.tasks(&project.id).await?;
    let (imported, mut done_plans) = (plans::imported(&existing), Vec::new());
    let mut plans = found.iter();
    drafts.retain(|_| {
        let Some(found) = plans.next() else { return true };
        let earlier = imported.get(found.path.as_str()).copied();
        let Some(reason) = found.skip(earlier) else { return true };
        done_plans.extend(earlier.is_none().then_some(found));
        skipped.push(Skipped { path: found.path.clone(), reason, task: earlier.map(|task| task.id.clone()) });
        false
    });
    if drafts.is_empty() {
        drop(tx);
        return spawned(cx, None, None, skipped).await;
    }

    let batch = BatchRow {
        id: BatchId(format!("batch-{}", random_id(6))),
        project: project.id.clone(),
        title,
        key,
        max_parallel,
        ceiling: cx.is_human().then_some(max_parallel),
        paused: false,
        held: false,
        created_at: now(),
    };
    project.put(&mut tx).await?;
    batch.put(&mut tx).await?;
    for draft in &mut drafts {
        draft.row.batch = Some(batch.id.clone());
        if let Some(Draft { row, .. }) = &coordinator {
            (draft.row.parent, draft.row.owners) = (Some(row.id.clone()), Json(owners_below(row)));
        }
    }
    if let Some(Draft { row, .. }) = &mut coordinator {
        (row.max_parallel, row.ceiling) = (Some(max_parallel), Some(max_parallel));
    }
    let coordinator_id = coordinator.as_ref().map(|draft| draft.row.id.clone());
    drafts.splice(..0, coordinator);
    drafter.store(&mut tx, &existing, &mut drafts, &done_plans).await?;
    // One limit covers all of a coordinator's batches: the largest that it has asked for.
    if let Some(caller) = &cx.caller {
        let mut caller = tx.task(&caller.id).await?;
        caller.max_parallel = caller.max_parallel.max(Some(max_parallel));
        tx.save(&mut caller).await?;
    }
    tx.commit().await?;
    let coordinator = match coordinator_id {
        Some(id) => Some(view::one(cx, &id).await?),
        None => None,
    };
    spawned(cx, Some(batch), coordinator, skipped).await
}

async fn batch_with(db: &mut Db, project: &ProjectRow, key: &Option<String>) -> Result<Option<BatchRow>> {
    match key {
        Some(key) => db.batch_with_key(&project.id, key).await,
        None => Ok(None),
    }
}

fn specs<'a>(request: &Spawn, found: &'a [Found]) -> Result<Vec<(TaskSpec, Option<&'a Found>)>> {
    let specs: Vec<_> = match (&request.tasks[..], &request.items[..], found, request.template.as_deref()) {
        (tasks @ [_, ..], [], [], None) => tasks.iter().map(|spec| (spec.clone(), None)).collect(),
        ([], items @ [_, ..], [], Some(template)) if template.contains("{item}") => {
            let filled = template
                .matches("{item}")
                .count()
                .saturating_mul(items.iter().map(String::len).max().unwrap_or(0));
            limits::check_prompt("A filled template", filled)?;
            limits::check_batch_text((template.len() + filled).saturating_mul(items.len()))?;
            let spec = |item: &String| TaskSpec {
                prompt: template::fill(template, &[("item", item)]),
                title: Some(text::one_line(item, 60)),
                ..Default::default()
            };
            items.iter().map(|item| (spec(item), None)).collect()
        }
        ([], [], [_, ..], template) => {
            let spec = |found: &Found| TaskSpec {
                prompt: found.prompt(template),
                title: Some(found.plan.title.clone()),
                agent: found.plan.agent.clone(),
                model: found.plan.model.clone(),
                after: found.plan.after.clone(),
                ..Default::default()
            };
            found.iter().map(|found| (spec(found), Some(found))).collect()
        }
        _ => {
            return Err(Error::invalid(
                "It is not clear what to start",
                "Give exactly one of: `plans`; `tasks`; or `items` with a `template` that contains {item}.",
            ));
        }
    };
    let with_defaults = |(spec, plan): (TaskSpec, _)| {
        let (agent, model) = (spec.agent.or(request.agent.clone()), spec.model.or(request.model.clone()));
        (
            TaskSpec {
                agent,
                model,
                mode: spec.mode.or(request.mode),
                timeout_s: spec.timeout_s.or(request.timeout_s),
                ..spec
            },
            plan,
        )
    };
    Ok(specs.into_iter().map(with_defaults).collect())
}

fn batch_title(found: &[Found], drafts: &[Draft]) -> String {
    let folder = found.first().and_then(|found| std::path::Path::new(&found.path).parent()?.file_name());
    match (folder, drafts) {
        (Some(folder), _) => text::one_line(&format!("{}/", folder.to_string_lossy()), 200),
        (_, [only]) => only.row.title.clone(),
        _ => text::count(drafts.len(), "task"),
    }
}

fn supervisor(request: &Spawn, batch: &str) -> TaskSpec {
    TaskSpec {
        prompt: "Your children have already been started, so do not call `spawn` for them. Call `status`, then supervise \
                 them until all have finished."
            .into(),
        title: Some(format!("Coordinate {batch}")),
        agent: request.agent.clone(),
        model: request.model.clone(),
        mode: request.mode,
        role: Some(Role::Coordinator),
        ..Default::default()
    }
}

async fn spawned(
    cx: &Context,
    batch: Option<BatchRow>,
    coordinator: Option<Task>,
    skipped: Vec<Skipped>,
) -> Result<Spawned> {
    let Some(batch) = batch else {
        return Ok(Spawned { batch: None, coordinator, tasks: Vec::new(), skipped });
    };
    let mut db = cx.store.read().await?;
    let (rows, queue) = (db.tasks_of_batch(&batch.id).await?, Queue::survey(&mut db, &cx.config()).await?);
    let tasks = view::many(cx, &mut db, &queue, &rows).await?;
    Ok(Spawned { batch: Some(view::batch(&queue, &batch, &rows)), coordinator, tasks, skipped })
}
