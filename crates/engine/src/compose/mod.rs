//! What the engine does by itself between the tasks of a composition: it picks winners, keeps
//! budgets, walks pipelines, has results judged and gathers branches.
//!
//! Every decision is a function of rows, and is made in the transaction that records it.

pub mod allowance;
mod contest;
mod derived;
pub mod gather;
pub mod judging;
pub mod pausing;
pub mod pipeline;
pub mod results;

use std::collections::BTreeSet;
use std::sync::Arc;

use coppice_core::{BatchId, InboxKind, Join, Result};

use crate::engine::Engine;
use crate::store::{BatchRow, TaskRow, Tx, now};
use crate::support::{catching, failpoint, first_line};

const AFTER_FAILURE_MS: i64 = 5000;

/// Moves on each batch that has work in hand. Returns when to do so again unprompted.
pub async fn settle(engine: &Engine, tx: &mut Tx, active: &[Arc<TaskRow>]) -> Result<Option<i64>> {
    let busy = active.iter().filter(|task| task.state().is_busy());
    let batches: BTreeSet<_> = busy.filter_map(|task| task.batch.as_ref()).collect();
    let mut batches: BTreeSet<_> = batches.into_iter().cloned().collect();
    batches.extend(tx.running_pipelines().await?);
    let mut times = Vec::new();
    for id in batches {
        let Some(batch) = tx.batch(&id).await? else { continue };
        let rules = &batch.rules;
        let has_rules = rules.join != Join::All || rules.budget_usd.is_some() || rules.deadline_at.is_some();
        if !has_rules && !tx.is_pipeline(&id).await? {
            continue;
        }
        // One batch's error must not stop every other.
        tx.savepoint().await?;
        let outcome = catching(Box::pin(settle_batch(engine, tx, batch))).await;
        tx.end_savepoint(outcome.is_ok()).await?;
        match outcome {
            Ok(deadline) => times.extend(deadline),
            Err(error) => {
                report_stall(tx, &id, &error).await?;
                times.push(now() + AFTER_FAILURE_MS);
            }
        }
    }
    Ok(times.into_iter().min())
}

/// Returns the batch's deadline, if that is still to come.
async fn settle_batch(engine: &Engine, tx: &mut Tx, mut batch: BatchRow) -> Result<Option<i64>> {
    failpoint::reach(&engine.home, "settling");
    if let Some(run) = tx.pipeline_run(&batch.id).await? {
        pipeline::go_on(engine, tx, run).await?;
    }
    // A contest that time has cut short is decided among those that have passed.
    let deadline = allowance::enforce(tx, &batch).await?;
    contest::decide(tx, &mut batch).await?;
    for task in tx.stalled_in_batch(&batch.id).await? {
        tx.clear(&task, |kind| kind == InboxKind::Stalled).await?;
    }
    Ok(deadline)
}

async fn report_stall(tx: &mut Tx, batch: &BatchId, error: &coppice_core::Error) -> Result<()> {
    let Some(latest) = tx.tasks_of_batch(batch).await?.pop() else { return Ok(()) };
    let text = format!(
        "{batch} cannot go on. {} Coppice keeps trying; `coppice stop {batch}` ends it.",
        error.sentence()
    );
    if !tx.open_items(&latest.id).await?.iter().any(|item| item.text == text) {
        tracing::error!(%batch, "It cannot go on: {}", first_line(error));
        tx.raise(&latest, InboxKind::Stalled, &text).await?;
    }
    Ok(())
}
