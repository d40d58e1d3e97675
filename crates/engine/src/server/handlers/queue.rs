//! Changes to the queue: limits, pauses, order, and who supervises a batch.

use coppice_api::Task;
use coppice_api::calls::{Adopt, SetLimits};
use coppice_core::task::{Cause, Event};
use coppice_core::{BatchId, Error, ErrorCode, EventKind, Result, Role, Sender, State, limits};
use sqlx::types::Json;

use crate::scheduler::queue::Queue;
use crate::store::*;
use crate::tasks::batches::{check_ceiling, set_allowance, set_batch};
use crate::tasks::caller::{Context, forbidden};
use crate::tasks::drafting::owners_below;
use crate::tasks::{messages, view};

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
        tx.apply(&mut task, Event::Prioritize, cx.actor).await?;
    }
    tx.commit().await
}

pub async fn adopt(cx: &Context, request: Adopt) -> Result<Vec<Task>> {
    let unclear =
        || Error::invalid("Only a coordinator task can adopt a batch", "Name one, or start one first.");
    let coordinator = match &request.coordinator {
        Some(reference) => cx.find(reference).await?,
        None => cx.caller.clone().ok_or_else(unclear)?,
    };
    if coordinator.role != Role::Coordinator || coordinator.state() == State::Closed {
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
        let own = task.composition.sandbox.clone().unwrap_or_default();
        let limit = coordinator.composition.sandbox.as_ref();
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
            && tx.task(parent).await?.state().is_busy()
        {
            return Err(forbidden(
                format!("The batch {} has a running coordinator", batch.id),
                "Ask the human to move it.",
            ));
        }
        task.parent = Some(coordinator.id.clone());
        task.owners = Json(owners_below(&coordinator));
        tx.save(task).await?;
        tx.record(
            task,
            cx.actor,
            EventKind::Adopted,
            Some(Cause::told(format!("It is now under {}.", coordinator.name))),
        )
        .await?;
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
        messages::queue_message(cx, &mut tx, &mut coordinator, Sender::Coppice, &text).await?;
    }
    let queue = Queue::survey(&mut tx, &cx.config()).await?;
    let adopted = view::many(cx, &mut tx, &queue, &tasks).await?;
    tx.commit().await?;
    Ok(adopted)
}
