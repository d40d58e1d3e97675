//! Changes to the queue: limits, pauses, order, and who supervises a batch.

use coppice_api::Task;
use coppice_api::calls::{Adopt, SetLimits};
use coppice_core::{BatchId, Error, ErrorCode, InboxKind, Result, Role, Sender, State, limits};
use sqlx::types::Json;

use crate::context::{Context, forbidden};
use crate::drafting::owners_below;
use crate::queue::Queue;
use crate::store::*;
use crate::view;

enum Subject {
    Batch(BatchRow),
    Coordinator(Box<TaskRow>),
}

async fn subject(cx: &Context, reference: Option<&str>) -> Result<Subject> {
    let unclear =
        || Error::invalid("It is not clear whose limits to change", "Name a batch or a coordinator.");
    let reference = reference.or(cx.caller.as_ref().map(|task| task.id.0.as_str())).ok_or_else(unclear)?;
    if let Some((batch, _)) = cx.find_batch(reference).await? {
        return Ok(Subject::Batch(batch));
    }
    let task = cx.find(reference).await?;
    if task.role == Role::Coordinator {
        return Ok(Subject::Coordinator(Box::new(task)));
    }
    Ok(Subject::Batch(cx.find_batch(&task.batch.ok_or_else(unclear)?.0).await?.ok_or_else(unclear)?.0))
}

pub async fn set_limits(cx: &Context, request: SetLimits) -> Result<()> {
    cx.refuse_workers("change limits")?;
    limits::check_max_parallel(request.max_parallel)?;
    check_ceiling(cx, cx.caller.as_ref().and_then(|task| task.ceiling), request.max_parallel)?;
    let is_allowance = request.budget_usd.is_some() || request.deadline_s.is_some();
    let subject = match request.max_parallel.is_some() || request.paused.is_some() || is_allowance {
        true => Some(subject(cx, request.of.as_deref()).await?),
        false => None,
    };
    let mut first = Vec::new();
    for reference in request.first.iter().rev() {
        first.push(cx.find(reference).await?.id);
    }

    let mut tx = cx.store.write().await?;
    match subject {
        Some(Subject::Batch(batch)) => {
            set_batch(cx, &mut tx, &batch.id, request.max_parallel, request.paused).await?;
            set_allowance(cx, &mut tx, &batch.id, request.budget_usd, request.deadline_s).await?;
        }
        Some(Subject::Coordinator(_)) if is_allowance => {
            return Err(Error::invalid("Only a batch has a budget or a deadline", "Name a batch."));
        }
        Some(Subject::Coordinator(task)) => {
            let mut task = tx.task(&task.id).await?;
            check_ceiling(cx, task.ceiling, request.max_parallel)?;
            task.max_parallel = request.max_parallel.or(task.max_parallel);
            task.ceiling = request.max_parallel.filter(|_| cx.is_human()).or(task.ceiling);
            task.paused = request.paused.unwrap_or(task.paused);
            tx.save(&mut task).await?;
            // Raising its limit would do nothing while its batches kept the old one.
            let batches: std::collections::HashSet<_> =
                tx.children(&task.id).await?.into_iter().filter_map(|child| child.batch).collect();
            for batch in batches {
                set_batch(cx, &mut tx, &batch, request.max_parallel, request.paused).await?;
            }
        }
        None => {}
    }
    for id in first {
        let mut task = tx.task(&id).await?;
        task.position = tx.positions().await?.0 - 1;
        tx.save(&mut task).await?;
    }
    tx.commit().await
}

pub async fn set_allowance(
    cx: &Context,
    tx: &mut Tx,
    id: &BatchId,
    budget_usd: Option<f64>,
    deadline_s: Option<u32>,
) -> Result<()> {
    limits::check_budget(budget_usd, deadline_s)?;
    let Some(mut batch) = tx.batch(id).await?.filter(|_| budget_usd.is_some() || deadline_s.is_some()) else {
        return Ok(());
    };
    if !batch.rules.is_agents_own {
        cx.require_human("change a budget or a deadline that the human set")?;
    }
    if budget_usd.is_some() && batch.rules.budget_usd.is_none() {
        let message = format!("The dollar budget cannot be measured: {id} was started without one");
        return Err(Error::new(ErrorCode::Unsupported, message, "Give it a deadline instead."));
    }
    batch.rules.budget_usd = budget_usd.or(batch.rules.budget_usd);
    batch.rules.deadline_at =
        deadline_s.map(|seconds| now() + i64::from(seconds) * 1000).or(batch.rules.deadline_at);
    batch.rules.is_agents_own &= !cx.is_human();
    tx.touch_project(&batch.project);
    batch.put(tx).await
}

fn check_ceiling(cx: &Context, ceiling: Option<u32>, wanted: Option<u32>) -> Result<()> {
    match ceiling.filter(|ceiling| !cx.is_human() && wanted > Some(*ceiling)) {
        Some(ceiling) => Err(forbidden(
            format!("The human allows at most {ceiling} at a time"),
            "Keep to that, or ask them to raise it.",
        )),
        None => Ok(()),
    }
}

pub async fn set_batch(
    cx: &Context,
    tx: &mut Tx,
    id: &BatchId,
    max_parallel: Option<u32>,
    paused: Option<bool>,
) -> Result<()> {
    let Some(mut batch) = tx.batch(id).await? else { return Ok(()) };
    check_ceiling(cx, batch.ceiling, max_parallel)?;
    if cx.is_human() {
        (batch.ceiling, batch.held) = (max_parallel.or(batch.ceiling), paused.unwrap_or(batch.held));
    } else if batch.held && paused == Some(false) {
        return Err(forbidden(format!("The human has paused {}", batch.id), "Only they can resume it."));
    }
    (batch.max_parallel, batch.paused) =
        (max_parallel.unwrap_or(batch.max_parallel), paused.unwrap_or(batch.paused));
    batch.put(tx).await?;
    tx.touch_project(&batch.project);
    for task in tx.tasks_of_batch(id).await? {
        if paused == Some(false) {
            tx.clear(&task, |kind| kind == InboxKind::Paused).await?;
        }
        // A closed coordinator's limit lives on in its batches, and is changed through them.
        for owner in task.owners.iter().filter(|_| task.parent.is_none()) {
            let mut owner = tx.task(owner).await?;
            (owner.max_parallel, owner.paused) =
                (max_parallel.or(owner.max_parallel), paused.unwrap_or(owner.paused));
            tx.save(&mut owner).await?;
        }
    }
    Ok(())
}

pub async fn adopt(cx: &Context, request: Adopt) -> Result<Vec<Task>> {
    cx.refuse_workers("adopt a batch")?;
    let unclear =
        || Error::invalid("Only a coordinator task can adopt a batch", "Name one, or start one first.");
    let coordinator = match &request.coordinator {
        Some(reference) => cx.find(reference).await?,
        None => cx.caller.clone().ok_or_else(unclear)?,
    };
    if coordinator.role != Role::Coordinator || coordinator.state == State::Closed {
        return Err(unclear());
    }
    let mut tx = cx.store.write().await?;
    let batch =
        tx.batch(&BatchId(request.batch.clone())).await?.filter(|batch| batch.project == coordinator.project);
    let missing = || {
        Error::new(
            ErrorCode::NotFound,
            format!("There is no batch {}", request.batch),
            "`coppice list` shows the batches.",
        )
    };
    let batch = batch.ok_or_else(missing)?;
    let mut tasks = tx.tasks_of_batch(&batch.id).await?;
    for task in &mut tasks {
        if task.role == Role::Coordinator {
            return Err(Error::invalid(
                "A batch that has coordinators in it cannot be adopted",
                "Adopt their batches instead.",
            ));
        }
        let (own, limit) = (task.part.sandbox.clone().unwrap_or_default(), coordinator.part.sandbox.as_ref());
        if let Some(setting) = limit.and_then(|limit| own.looser_than(limit)) {
            let message =
                format!("{} is less confined than {}, in its `{setting}`", task.name, coordinator.name);
            return Err(forbidden(
                message,
                "A coordinator may steer only tasks that are as confined as it is.",
            ));
        }
        // An agent may take only what nobody supervises, and may not raise a limit that it did not set.
        if let Some(parent) =
            task.parent.as_ref().filter(|parent| **parent != coordinator.id && !cx.is_human())
            && tx.task(parent).await?.state.is_busy()
        {
            return Err(forbidden(
                format!("The batch {} has a running coordinator", batch.id),
                "Ask the human to move it.",
            ));
        }
        (task.parent, task.owners) = (Some(coordinator.id.clone()), Json(owners_below(&coordinator)));
        tx.save(task).await?;
    }
    let mut coordinator = tx.task(&coordinator.id).await?;
    coordinator.ceiling = coordinator.ceiling.or(Some(batch.max_parallel));
    coordinator.max_parallel = coordinator.max_parallel.or(coordinator.ceiling);
    tx.save(&mut coordinator).await?;
    if cx.is_human() {
        let text = format!(
            "You now supervise the batch {}. Call `status`, then supervise it until every task has finished.",
            batch.id
        );
        super::messages::queue_message(cx, &mut tx, &mut coordinator, Sender::Coppice, &text).await?;
    }
    let queue = Queue::survey(&mut tx, &cx.config()).await?;
    let adopted = view::many(cx, &mut tx, &queue, &tasks).await?;
    tx.commit().await?;
    Ok(adopted)
}
