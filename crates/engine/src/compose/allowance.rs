//! A batch's budget and deadline.
//!
//! A cost is known only once a run has ended, so a spent budget lets running tasks finish, has their
//! results judged, and starts no more. A deadline stops them. Neither binds what the human asks for in review.

use coppice_core::{Error, ErrorCode, InboxKind, Purpose, Result, State};

use crate::engine::Engine;
use crate::store::{BatchRow, Db, TaskRow, Tx, now};

#[derive(Clone, Copy)]
enum Lapse {
    Late,
    Spent { spent: f64, budget: f64 },
}

impl Lapse {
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
        let (part, is_step) = (&task.part, task.part.purpose == Purpose::Step);
        match self {
            _ if task.is_in_human_hands() || part.gathers || part.purpose == Purpose::Gather => false,
            Self::Late => state != State::Checking || is_step,
            Self::Spent { .. } => state == State::Queued && !part.agentless && part.purpose != Purpose::Judge,
        }
    }

    fn reason(self) -> String {
        match self {
            Self::Late => "Its batch's deadline has passed.".into(),
            Self::Spent { spent, budget } => {
                format!("Its batch has spent ${spent:.2} of its budget of ${budget:.2}.")
            }
        }
    }

    fn remedy(self, batch: &BatchRow) -> String {
        let option = if matches!(self, Self::Late) { "--deadline SECONDS" } else { "--budget USD" };
        format!("`coppice queue {} {option}` allows more.", batch.id)
    }
}

/// Returns the deadline, if it is still to come.
pub async fn enforce(tx: &mut Tx, batch: &BatchRow) -> Result<Option<i64>> {
    if let Some(lapse) = Lapse::of(tx, batch).await? {
        let mut bound = tx.busy_in_batch(&batch.id).await?;
        bound.retain(|task| lapse.binds(task, task.state));
        for task in &mut bound {
            task.enter(State::Stopped, Some(lapse.reason()));
            tx.save(task).await?;
        }
        if let Some(first) = bound.first() {
            let (count, remedy) = (coppice_core::text::count(bound.len(), "task"), lapse.remedy(batch));
            let text = format!(
                "{} That stopped {count}. {remedy} `coppice finish ID` submits a task's work as it is.",
                lapse.reason()
            );
            tx.raise(first, InboxKind::Notice, &text, Vec::new()).await?;
        }
    }
    Ok(batch.rules.deadline_at.filter(|deadline| *deadline > now()))
}

/// Refuses to queue a task that would only be stopped again.
pub async fn check(db: &mut Db, task: &TaskRow) -> Result<()> {
    let Some(batch) = db.batch(&task.batch.clone().unwrap_or_default()).await? else { return Ok(()) };
    match Lapse::of(db, &batch).await?.filter(|lapse| lapse.binds(task, State::Queued)) {
        Some(lapse) => Err(Error::new(
            ErrorCode::WrongState,
            format!("{} cannot go on. {}", task.name, lapse.reason()),
            lapse.remedy(&batch),
        )),
        None => Ok(()),
    }
}

/// The most that the run which is starting may spend: its own cap, or its share of the batch's budget. What is
/// neither spent nor set aside for another run is shared among the slots that may yet be filled.
pub async fn reserve(engine: &Engine, task: &TaskRow) -> Result<Option<f64>> {
    let own_cap = task.part.sandbox.as_ref().and_then(|sandbox| sandbox.max_budget);
    let batch = engine.store.read().await?.batch(&task.batch.clone().unwrap_or_default()).await?;
    let is_bound = !task.is_in_human_hands() && task.part.purpose != Purpose::Judge;
    let Some((batch, budget)) =
        batch.filter(|_| is_bound).and_then(|batch| batch.rules.budget_usd.map(|usd| (batch, usd)))
    else {
        return Ok(own_cap);
    };
    let mut tx = engine.store.write().await?;
    let mut others = tx.busy_in_batch(&batch.id).await?;
    others.retain(|other| other.id != task.id && !other.part.agentless && other.state != State::Checking);
    let held =
        |other: &TaskRow| other.part.allowance.filter(|(run, _)| *run == other.run && other.has_process());
    let reserved: Vec<_> = others.iter().filter_map(held).map(|(_, usd)| usd).collect();
    // One that continues another's work, or reads its result, cannot run beside it.
    others.retain(|other| {
        other.state == State::Running || (other.part.from.is_none() && other.part.input_tasks().is_empty())
    });
    let slots = (others.len() + 1).min(batch.max_parallel as usize).saturating_sub(reserved.len()).max(1);
    let free = budget - tx.spent(&batch.id).await?.cost_usd.unwrap_or(0.0) - reserved.iter().sum::<f64>();
    let share = (free / slots as f64).max(0.01).min(own_cap.unwrap_or(f64::MAX));
    let mut task = tx.task(&task.id).await?;
    task.part.allowance = Some((task.run, share));
    tx.save(&mut task).await?;
    tx.commit().await.map(|()| Some(share))
}
