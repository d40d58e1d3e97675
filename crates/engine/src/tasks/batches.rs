//! Makes batches, and changes their limits.

use coppice_core::task::Cause;
use coppice_core::{BatchId, Error, ErrorCode, EventKind, Result, limits};
use sqlx::types::Json;

use super::caller::{Context, forbidden};
use crate::compose::pausing;
use crate::store::{BatchRow, Db, ProjectRow, Rules, Tx, now};
use crate::support::random_id;

/// One caller's keys never meet another's.
pub fn scoped_key(cx: &Context, key: &Option<String>) -> Option<String> {
    key.as_ref().map(|key| format!("{}:{key}", cx.caller.as_ref().map_or("", |task| &task.id.0)))
}

pub fn new_batch(
    cx: &Context,
    project: &ProjectRow,
    title: String,
    key: Option<String>,
    budget_usd: Option<f64>,
    deadline_s: Option<u32>,
) -> BatchRow {
    let deadline_at = deadline_s.map(|seconds| now() + i64::from(seconds) * 1000);
    BatchRow {
        id: BatchId(format!("batch-{}", random_id(6))),
        project: project.id.clone(),
        title,
        key,
        max_parallel: 1,
        rules: Json(Rules { budget_usd, deadline_at, is_agents_own: !cx.is_human(), ..Rules::default() }),
        created_at: now(),
        ..BatchRow::default()
    }
}

pub async fn batch_with(db: &mut Db, project: &ProjectRow, key: &Option<String>) -> Result<Option<BatchRow>> {
    match key {
        Some(key) => db.batch_with_key(&project.id, key).await,
        None => Ok(None),
    }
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
    batch.put(tx).await?;
    let changes = [
        budget_usd.map(|usd| format!("a budget of ${usd:.2}")),
        deadline_s.map(|seconds| format!("{seconds} s more")),
    ];
    record_change(cx, tx, id, changes).await
}

/// The history is by task, so the change is told on the batch's first.
async fn record_change(cx: &Context, tx: &mut Tx, id: &BatchId, changes: [Option<String>; 2]) -> Result<()> {
    let changes: Vec<_> = changes.into_iter().flatten().collect();
    let Some(first) = tx.first_of_batch(id).await?.filter(|_| !changes.is_empty()) else { return Ok(()) };
    let cause = Cause::told(format!("{id}: {}", changes.join(", ")));
    tx.record(&first, cx.actor, EventKind::LimitsChanged, Some(cause)).await
}

pub fn check_ceiling(cx: &Context, ceiling: Option<u32>, wanted: Option<u32>) -> Result<()> {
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
        batch.ceiling = max_parallel.or(batch.ceiling);
        batch.held = paused.unwrap_or(batch.held);
    } else if batch.held && paused == Some(false) {
        return Err(forbidden(format!("The human has paused {}", batch.id), "Only they can resume it."));
    }
    batch.max_parallel = max_parallel.unwrap_or(batch.max_parallel);
    batch.paused = paused.unwrap_or(batch.paused);
    batch.put(tx).await?;
    let changes = [
        max_parallel.map(|limit| format!("max parallel {limit}")),
        paused.map(|paused| if paused { "paused" } else { "resumed" }.into()),
    ];
    record_change(cx, tx, id, changes).await?;
    if paused == Some(false) {
        pausing::lift(tx, id).await?;
    }
    for task in tx.tasks_of_batch(id).await? {
        // A closed coordinator's limit lives on in its batches, and is changed through them.
        for owner in task.owners.iter().filter(|_| task.parent.is_none()) {
            let mut owner = tx.task(owner).await?;
            owner.max_parallel = max_parallel.or(owner.max_parallel);
            owner.paused = paused.unwrap_or(owner.paused);
            tx.save(&mut owner).await?;
        }
    }
    Ok(())
}
