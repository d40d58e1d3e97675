//! A batch's budget and deadline.
//!
//! A cost is known only once a run has ended, so a spent budget lets running tasks finish and starts
//! no more. A deadline stops them. Neither binds work that the human has reviewed and sent back.

use coppice_core::{Result, State};

use crate::store::{BatchRow, Tx, now};

/// Returns the deadline, if it is still to come.
pub async fn enforce(tx: &mut Tx, batch: &BatchRow) -> Result<Option<i64>> {
    let deadline = batch.rules.deadline_at;
    let is_late = deadline.is_some_and(|deadline| deadline <= now());
    let reason = match batch.rules.budget_usd {
        _ if is_late => "Its batch's deadline has passed.".to_owned(),
        Some(budget) => match tx.spent(&batch.id).await?.cost_usd.unwrap_or(0.0) {
            // Sums of cents are not exact.
            spent if spent >= budget - 1e-9 => {
                format!("Its batch has spent ${spent:.2} of its budget of ${budget:.2}.")
            }
            _ => return Ok(deadline),
        },
        None => return Ok(deadline),
    };
    for mut task in tx.busy_in_batch(&batch.id).await? {
        let is_exempt = task.part.agentless || task.is_in_human_hands();
        if !is_exempt && (task.state == State::Queued || (is_late && task.state == State::Running)) {
            task.enter(State::Stopped, Some(reason.clone()));
            tx.save(&mut task).await?;
        }
    }
    Ok(deadline.filter(|_| !is_late))
}
