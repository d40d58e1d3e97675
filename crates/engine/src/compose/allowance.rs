//! A batch's budget and deadline.
//!
//! A cost is known only once a run has ended, so a spent budget lets running tasks finish, has their
//! results judged, and starts no more. A deadline stops them. Neither binds what the human asks for in review.

use coppice_core::task::{Cause, Event};
use coppice_core::{Error, ErrorCode, Purpose, Result, State};

use crate::engine::Engine;
use crate::store::{BatchRow, Db, TaskRow, Tx, now};

#[derive(Clone, Copy)]
enum Exhausted {
    Late,
    Spent { spent: f64, budget: f64 },
}

impl Exhausted {
    async fn of(db: &mut Db, batch: &BatchRow) -> Result<Option<Self>> {
        if batch.rules.deadline_at.is_some_and(|deadline| deadline <= now()) {
            return Ok(Some(Self::Late));
        }
        let Some(budget) = batch.rules.budget_usd else { return Ok(None) };
        let spent = db.spent(&batch.id).await?.cost_usd.unwrap_or(0.0);
        // Sums of cents are not exact.
        Ok((spent >= budget - 1e-9).then_some(Self::Spent { spent, budget }))
    }

    fn binds(self, task: &TaskRow, state: State) -> bool {
        let composition = &task.composition;
        let is_step = task.composition.purpose == Purpose::Step;
        match self {
            _ if task.is_in_human_hands()
                || composition.gathers
                || composition.purpose == Purpose::Gather =>
            {
                false
            }
            Self::Late => state != State::Checking || is_step,
            Self::Spent { .. } => {
                state == State::Queued && !composition.agentless && composition.purpose != Purpose::Judge
            }
        }
    }

    fn cause(self) -> Cause {
        match self {
            Self::Late => Cause::DeadlinePassed,
            Self::Spent { spent, budget } => Cause::BudgetSpent { spent, budget },
        }
    }

    fn remedy(self, batch: &BatchRow) -> String {
        let option = if matches!(self, Self::Late) { "--deadline SECONDS" } else { "--budget USD" };
        format!("`coppice queue {} {option}` allows more.", batch.id)
    }
}

/// Returns the deadline, if it is still to come.
pub async fn enforce(tx: &mut Tx, batch: &BatchRow) -> Result<Option<i64>> {
    if let Some(exhausted) = Exhausted::of(tx, batch).await? {
        let mut bound = tx.busy_in_batch(&batch.id).await?;
        bound.retain(|task| exhausted.binds(task, task.state()));
        let cause = exhausted.cause();
        let notice = format!(
            "{cause} That stopped {}. {} `coppice finish ID` submits a task's work as it is.",
            coppice_core::text::count(bound.len(), "task"),
            exhausted.remedy(batch)
        );
        for task in &mut bound {
            tx.advance(task, Event::AllowanceEnded { cause: cause.clone(), notice: notice.clone() }).await?;
        }
    }
    Ok(batch.rules.deadline_at.filter(|deadline| *deadline > now()))
}

/// Refuses to queue a task that would only be stopped again.
pub async fn check(db: &mut Db, task: &TaskRow) -> Result<()> {
    let Some(batch) = db.batch(&task.batch.clone().unwrap_or_default()).await? else { return Ok(()) };
    match Exhausted::of(db, &batch).await?.filter(|exhausted| exhausted.binds(task, State::Queued)) {
        Some(exhausted) => Err(Error::new(
            ErrorCode::WrongState,
            format!("{} cannot go on. {}", task.name, exhausted.cause()),
            exhausted.remedy(&batch),
        )),
        None => Ok(()),
    }
}

/// The most that the run which is starting may spend: its own cap, or its share of the batch's budget. What is
/// neither spent nor set aside for another run is shared among the slots that may yet be filled.
pub async fn reserve(engine: &Engine, task: &TaskRow) -> Result<Option<f64>> {
    let own_cap = task.composition.sandbox.as_ref().and_then(|sandbox| sandbox.max_budget);
    let batch = engine.store.read().await?.batch(&task.batch.clone().unwrap_or_default()).await?;
    let is_bound = !task.is_in_human_hands() && task.composition.purpose != Purpose::Judge;
    let Some((batch, budget)) =
        batch.filter(|_| is_bound).and_then(|batch| batch.rules.budget_usd.map(|usd| (batch, usd)))
    else {
        return Ok(own_cap);
    };
    let mut tx = engine.store.write().await?;
    let mut others = tx.busy_in_batch(&batch.id).await?;
    others.retain(|other| {
        other.id != task.id && !other.composition.agentless && other.state() != State::Checking
    });
    let held = |other: &TaskRow| {
        other.composition.allowance.filter(|(run, _)| *run == other.run.number && other.has_process())
    };
    let reserved: Vec<_> = others.iter().filter_map(held).map(|(_, usd)| usd).collect();
    // One that continues another's work, or reads its result, cannot run beside it.
    others.retain(|other| {
        other.state() == State::Running
            || (other.composition.from.is_none() && other.composition.input_tasks().is_empty())
    });
    let slots = (others.len() + 1).min(batch.max_parallel as usize).saturating_sub(reserved.len()).max(1);
    let free = budget - tx.spent(&batch.id).await?.cost_usd.unwrap_or(0.0) - reserved.iter().sum::<f64>();
    let share = (free / slots as f64).max(0.01).min(own_cap.unwrap_or(f64::MAX));
    let mut task = tx.task(&task.id).await?;
    task.composition.allowance = Some((task.run.number, share));
    tx.save(&mut task).await?;
    tx.commit().await.map(|()| Some(share))
}
