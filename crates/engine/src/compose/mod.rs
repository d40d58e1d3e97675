//! What the engine does by itself between the tasks of a composition: it picks winners, keeps
//! budgets, walks pipelines, has results judged and gathers branches.
//!
//! Every decision is a function of rows, and is made in the transaction that records it.

pub mod allowance;
mod contest;
pub mod gather;
pub mod judging;
mod offspring;
pub mod pipeline;

use std::collections::BTreeSet;

use coppice_core::Result;

use crate::engine::Engine;
use crate::store::Tx;

/// Moves on each batch that has work in hand. Returns the next deadline.
pub async fn settle(engine: &Engine, tx: &mut Tx) -> Result<Option<i64>> {
    let active = tx.active_tasks().await?;
    let batches: BTreeSet<_> =
        active.iter().filter(|task| task.state.is_busy()).filter_map(|task| task.batch.as_ref()).collect();
    let mut batches: BTreeSet<_> = batches.into_iter().cloned().collect();
    batches.extend(tx.running_runs().await?);
    let mut deadlines = Vec::new();
    for id in batches {
        let Some(mut batch) = tx.batch(&id).await? else { continue };
        if let Some(run) = tx.run(&id).await? {
            pipeline::go_on(engine, tx, run).await?;
        }
        // A contest that time has cut short is decided among those that have passed.
        deadlines.extend(allowance::enforce(tx, &batch).await?);
        contest::decide(tx, &mut batch).await?;
    }
    Ok(deadlines.into_iter().min())
}
