//! Makes tasks: one, or a batch. Either all of a request is stored, or none of it.

use std::collections::HashSet;

use coppice_api::calls::{NewTask, Spawn, TaskSpec};
use coppice_api::{Skipped, Spawned, Task};
use coppice_core::backlog::{Place, issues};
use coppice_core::{Error, Result, Role, limits, text};
use sqlx::types::Json;

use crate::project;
use crate::scheduler::queue::Queue;
use crate::store::*;
use crate::tasks::batches::{batch_with, new_batch, scoped_key};
use crate::tasks::caller::Context;
use crate::tasks::drafting::import::Import;
use crate::tasks::drafting::{Draft, Drafter, create_one, owners_below, rejoining, shape};
use crate::tasks::view;

pub async fn new_task(cx: &Context, request: NewTask) -> Result<Task> {
    create_one(cx, request).await
}

pub async fn spawn(cx: &Context, request: Spawn) -> Result<Spawned> {
    shape::check(&request)?;
    let mut drafter = Drafter::new(cx, request.target.clone(), request.check.clone()).await?;
    drafter.is_budgeted = request.budget_usd.is_some();
    let project = drafter.project.clone();
    let key = scoped_key(cx, &request.key);
    let repeated = batch_with(&mut cx.store.read().await?, &project, &key).await?;
    if let Some(batch) = repeated {
        return spawned(cx, Some(batch), None, Vec::new()).await;
    }

    // Their items are paths from the top.
    if request.files.is_empty() || request.check.is_some() {
        let has_command =
            request.check.is_some() || request.gate.as_ref().is_some_and(|gate| gate.check.is_some());
        drafter.work_where_asked(has_command, &request.plans).await?;
    }
    let mut import = match request.plans.is_empty() {
        true => Import::default(),
        false => Import::read(cx, &project, request.plans.clone(), request.split).await?,
    };
    let mut drafts = draft_members(&mut drafter, &request, &import).await?;
    if drafts.is_empty() {
        let mut tx = cx.store.write().await?;
        if rejoining::join(cx, &mut tx, &drafter, &request, &import).await?.is_some() && !request.dry_run {
            tx.commit().await?;
        }
        return spawned(cx, None, None, import.skipped()).await;
    }
    let behind = drafter.start.behind(cx, &project).await?;
    let wanted = request
        .max_parallel
        .or(cx.caller.as_ref().and_then(|task| task.max_parallel))
        .or(drafter.settings.max_parallel)
        .unwrap_or(limits::DEFAULT_MAX_PARALLEL);
    limits::check_max_parallel(Some(wanted))?;
    let max_parallel =
        cx.caller.as_ref().and_then(|task| task.ceiling).map_or(wanted, |ceiling| wanted.min(ceiling));
    let title = batch_title(&request, &drafts);
    let closers = shape::closers(&mut drafter, &request, &title, &drafts).await?;
    let mut coordinator = match request.coordinator {
        true => Some(drafter.draft(supervisor(&request, &title)).await?),
        false => None,
    };

    // What is already there is decided inside the transaction, so two imports at once add one set.
    let mut tx = cx.store.write().await?;
    if let Some(batch) = batch_with(&mut tx, &project, &key).await? {
        drop(tx);
        return spawned(cx, Some(batch), None, Vec::new()).await;
    }
    import.refresh(&mut tx, &project).await?;
    let chosen: HashSet<_> = import.chosen().map(|entry| &entry.path).collect();
    drafts.retain(|draft| draft.row.plan.as_ref().is_none_or(|path| chosen.contains(path)));
    let skipped = import.skipped();
    if drafts.is_empty() {
        drop(tx);
        return spawned(cx, None, None, skipped).await;
    }

    shape::tie(&request, &drafter.start.tip, &mut drafts, closers)?;
    limits::check_batch(drafts.len())?;
    // Only the human may do without the project's interviews.
    let by_default = drafter.settings.interview == Some(true) && !request.plans.is_empty();
    if request.interview.filter(|wanted| *wanted || cx.is_human()).unwrap_or(by_default) && !request.chain {
        drafts.iter_mut().try_for_each(|draft| drafter.add_interview(draft))?;
    }
    project.put(&mut tx).await?;
    let batch = match rejoining::join(cx, &mut tx, &drafter, &request, &import).await? {
        Some(batch) => batch,
        None => {
            let mut batch = new_batch(cx, &project, title, key, request.budget_usd, request.deadline_s);
            batch.max_parallel = max_parallel;
            batch.ceiling = cx.is_human().then_some(max_parallel);
            batch.rules.join = request.join.unwrap_or_default();
            batch.put(&mut tx).await?;
            batch
        }
    };
    for draft in &mut drafts {
        draft.row.batch = Some(batch.id.clone());
        if let Some(Draft { row, .. }) = &coordinator {
            draft.row.parent = Some(row.id.clone());
            draft.row.owners = Json(owners_below(row));
        }
    }
    if let Some(Draft { row, .. }) = &mut coordinator {
        row.max_parallel = Some(max_parallel);
        row.ceiling = Some(max_parallel);
    }
    let coordinator_id = coordinator.as_ref().map(|draft| draft.row.id.clone());
    drafts.splice(..0, coordinator);
    drafter.store(&mut tx, &mut drafts).await?;
    let mut warnings = import.warnings();
    warnings.extend(cx.watches.home_failure().iter().map(Error::sentence));
    warnings.extend(behind.map(|behind| behind.warning(&drafter.start.target)));
    if request.dry_run {
        return Ok(Spawned { batch: None, coordinator: None, tasks: Vec::new(), skipped, warnings });
    }
    // One limit covers all of a coordinator's batches: the largest that it has asked for.
    if let Some(caller) = &cx.caller {
        let mut caller = tx.task(&caller.id).await?;
        caller.max_parallel = caller.max_parallel.max(Some(max_parallel));
        tx.save(&mut caller).await?;
    }
    drafter.pin_forks(&drafts).await?;
    tx.commit().await?;
    cx.plans_added.notify_one();
    let coordinator = match coordinator_id {
        Some(id) => Some(view::one(cx, &id).await?),
        None => None,
    };
    let mut spawned = spawned(cx, Some(batch), coordinator, skipped).await?;
    let new: HashSet<_> = drafts.iter().map(|draft| &draft.row.id).collect();
    spawned.tasks.retain(|task| new.contains(&task.id));
    Ok(Spawned { warnings, ..spawned })
}

async fn draft_members(drafter: &mut Drafter<'_>, request: &Spawn, import: &Import) -> Result<Vec<Draft>> {
    let mut drafts = Vec::new();
    let instruction = match &request.template {
        None if !request.plans.is_empty() => {
            project::instruction(drafter.cx, &drafter.project, &drafter.settings, &drafter.start.tip).await?
        }
        template => template.clone().unwrap_or_default(),
    };
    for found in import.chosen() {
        let spec = TaskSpec {
            prompt: found.prompt(&instruction),
            title: Some(found.plan.title.clone()),
            agent: found.plan.agent.clone(),
            model: found.plan.model.clone(),
            after: found.decision.after.clone(),
            writes: Some(found.plan.writes.clone()).filter(|paths| !paths.is_empty()),
            needs_human: found.plan.needs_human,
            resources: found.plan.resources.clone(),
            ..Default::default()
        };
        let is_particular = spec.agent.is_some() || spec.model.is_some() || !spec.resources.is_empty();
        let named = |error: Error| match is_particular {
            true => Error { message: format!("{}: {}", found.path, error.message), ..error },
            false => error,
        };
        let mut draft = drafter.draft(shape::with_defaults(spec, request)).await.map_err(named)?;
        draft.row.plan = Some(found.path.clone());
        draft.row.plan_hash = Some(found.hash.clone());
        draft.plan = Some(PlanRow {
            task: draft.row.id.clone(),
            text: found.plan.text.clone(),
            template: request.template.clone(),
            file: found.file.as_ref().map(|file| file.display().to_string()),
            offered: None,
        });
        drafts.push(draft);
    }
    let specs = if request.plans.is_empty() { shape::specs(drafter, request).await? } else { Vec::new() };
    let count = specs.len();
    let mut size = 0;
    for (spec, number) in specs.into_iter().zip(1..) {
        let numbered = |error: Error| match count > 1 && !request.tasks.is_empty() {
            true => Error { message: format!("Task {number}: {}", error.message), ..error },
            false => error,
        };
        limits::check_prompt("The prompt", spec.prompt.len()).map_err(numbered)?;
        let draft = drafter.draft(shape::with_defaults(spec, request)).await.map_err(numbered)?;
        size += draft.prompt.len();
        limits::check_batch_text(size)?;
        drafts.push(draft);
    }
    Ok(drafts)
}

fn batch_title(request: &Spawn, drafts: &[Draft]) -> String {
    let template = request
        .template
        .as_ref()
        .filter(|_| request.plans.is_empty())
        .and_then(|text| text.trim().lines().next());
    let only = request.tasks.first().filter(|_| request.copies.is_some());
    let given = request
        .title
        .as_deref()
        .or(template)
        .or(only.map(|spec| spec.title.as_deref().unwrap_or(&spec.prompt)));
    if let Some(title) = given.filter(|title| !title.trim().is_empty()) {
        return text::one_line(&title.replace("{items}", "…").replace("{item}", "…"), 60);
    }
    let is_item = |draft: &Draft| {
        draft
            .row
            .plan
            .as_deref()
            .is_some_and(|plan| Place::of(plan).part.is_some() || issues::is_address(plan))
    };
    if let [source] = &request.plans[..]
        && drafts.iter().all(is_item)
    {
        return text::one_line(source.trim_end_matches('/').rsplit('/').next().unwrap_or(source), 60);
    }
    let folder =
        drafts.first().and_then(|draft| std::path::Path::new(draft.row.plan.as_ref()?).parent()?.file_name());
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
        sandbox: request.sandbox.clone(),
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
        return Ok(Spawned { batch: None, coordinator, tasks: Vec::new(), skipped, warnings: Vec::new() });
    };
    let mut db = cx.store.read().await?;
    let rows = db.tasks_of_batch(&batch.id).await?;
    let queue = Queue::survey(&mut db, &cx.config()).await?;
    let tasks = view::many(cx, &mut db, &queue, &rows).await?;
    Ok(Spawned {
        batch: Some(view::batch(&mut db, &queue, &batch).await?),
        coordinator,
        tasks,
        skipped,
        warnings: Vec::new(),
    })
}
