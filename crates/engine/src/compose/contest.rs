//! A race, which the first entrant to pass wins, and best of N, which the highest score wins.

use std::cmp::Reverse;

use coppice_core::gate::Verdict;
use coppice_core::task::Event;
use coppice_core::{Join, Purpose, Result};

use crate::store::{BatchRow, TaskRow, Tx};

pub async fn decide(tx: &mut Tx, batch: &mut BatchRow) -> Result<()> {
    let join = batch.rules.join;
    if join == Join::All || batch.rules.winner.is_some() {
        return Ok(());
    }
    let mut entrants = tx.tasks_of_batch(&batch.id).await?;
    entrants.retain(|task| task.composition.purpose == Purpose::Entrant);
    let is_trying = |task: &TaskRow| task.state().is_busy() && task.phase().passed_at().is_none();
    let passed = entrants.iter().filter(|task| task.phase().passed_at().is_some());
    let winner = match join {
        Join::Best if entrants.iter().any(is_trying) => None,
        Join::Best => passed.min_by_key(|task| Reverse(task.composition.verdict.as_ref().map(Verdict::rank))),
        _ => passed.min_by_key(|task| task.phase().passed_at()),
    };
    let Some(mut winner) = winner.cloned() else { return Ok(()) };
    for mut task in entrants.into_iter().filter(|task| task.id != winner.id) {
        tx.advance(&mut task, Event::Lost { winner: winner.name.clone() }).await?;
    }
    batch.rules.winner = Some(winner.id.clone());
    batch.put(tx).await?;
    tx.advance(&mut winner, Event::Won).await.map(drop)
}
