//! Decides which queued tasks start. This comment is the specification.
//!
//! - Tasks are considered in queue order. One that cannot start never holds up the next.
//! - A task names the pools it draws on: the machine, its batch, each coordinator above it, any
//!   named pools, and the human if it needs them. It starts only if all have room, and takes all in one step.
//! - It does not start while a task that writes to the same files runs, unless the two are rivals.
//! - A coordinator names no pool, so nesting cannot deadlock.
//! - Use is counted afresh from the running tasks on every call. There is no counter to drift.
//! - A worker that waits on the human keeps its slots, except that the first `max_waiting`
//!   of them give theirs up. Nobody gives up a named pool, the human or their files.
//! - Every task that does not start gets the reason.

use std::collections::HashMap;

use crate::{BatchId, ProjectId, TaskId, writes};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Pool {
    Machine,
    Batch(BatchId),
    Coordinator(TaskId),
    Named(String),
    Human,
}

/// What a task takes while it runs.
#[derive(Debug, Clone, Default)]
pub struct Claim {
    pub pools: Vec<Pool>,
    pub writes: Option<Writes>,
}

#[derive(Debug, Clone)]
pub struct Writes {
    pub project: ProjectId,
    pub paths: Vec<String>,
    /// Of the entrants in this batch only one is kept, so they may write to the same files.
    pub rivals: Option<BatchId>,
}

impl Claim {
    /// Whether all of it can be given up while its agent is still there.
    pub fn is_only_slots(&self) -> bool {
        self.writes.is_none() && !self.pools.iter().any(|pool| matches!(pool, Pool::Named(_) | Pool::Human))
    }
}

#[derive(Debug, Clone)]
pub struct Queued {
    pub id: TaskId,
    pub claim: Claim,
    /// A reason to wait that has nothing to do with slots, such as a dependency or a pause.
    pub held: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Running {
    pub claim: Claim,
    pub waits_on_human: bool,
}

#[derive(Debug, Default)]
pub struct Decision {
    pub start: Vec<TaskId>,
    pub waiting: HashMap<TaskId, String>,
    /// Slots in use before anything in `start` starts.
    pub in_use: HashMap<Pool, u32>,
}

/// A pool that is missing from `limits` has no limit.
pub fn decide(
    limits: &HashMap<Pool, u32>,
    max_waiting: u32,
    running: &[Running],
    queue: &[Queued],
) -> Decision {
    let mut used: HashMap<Pool, u32> = HashMap::new();
    let mut given_up = 0;
    let mut written = Vec::new();
    for task in running {
        if task.waits_on_human && task.claim.is_only_slots() && given_up < max_waiting {
            given_up += 1;
        } else {
            take(&mut used, &task.claim.pools);
            written.extend(&task.claim.writes);
        }
    }
    let mut decision = Decision { in_use: used.clone(), ..Decision::default() };
    for task in queue {
        let full = || {
            task.claim.pools.iter().find_map(|pool| {
                let limit = *limits.get(pool)?;
                (used.get(pool).copied().unwrap_or(0) >= limit).then(|| no_slot(pool, limit))
            })
        };
        let shared = || task.claim.writes.as_ref().and_then(|own| clash(own, &written));
        if let Some(reason) = task.held.clone().or_else(full).or_else(shared) {
            decision.waiting.insert(task.id.clone(), reason);
        } else {
            take(&mut used, &task.claim.pools);
            written.extend(&task.claim.writes);
            decision.start.push(task.id.clone());
        }
    }
    decision
}

fn clash(own: &Writes, written: &[&Writes]) -> Option<String> {
    let counts = |other: &&&Writes| {
        other.project == own.project && (own.rivals.is_none() || own.rivals != other.rivals)
    };
    let path = written.iter().filter(counts).find_map(|other| writes::overlap(&own.paths, &other.paths))?;
    Some(format!("waiting for another task that writes to {path}"))
}

fn take(used: &mut HashMap<Pool, u32>, pools: &[Pool]) {
    for pool in pools {
        *used.entry(pool.clone()).or_default() += 1;
    }
}

fn no_slot(pool: &Pool, limit: u32) -> String {
    match pool {
        Pool::Machine => format!("waiting its turn: this machine runs at most {limit} agents (max_agents)"),
        Pool::Batch(_) => format!("waiting its turn: its batch has max parallel {limit}"),
        Pool::Coordinator(_) => format!("waiting its turn: its coordinator has max parallel {limit}"),
        Pool::Named(name) => format!("waiting for the pool {name}, which takes {limit} at a time"),
        Pool::Human => "waiting for another task that needs the human".into(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn batch(number: usize) -> Pool {
        Pool::Batch(BatchId(number.to_string()))
    }

    fn queued(id: usize, in_batch: usize) -> Queued {
        let claim = Claim { pools: vec![batch(in_batch), Pool::Machine], writes: None };
        Queued { id: TaskId(id.to_string()), claim, held: None }
    }

    #[test]
    fn a_full_batch_does_not_hold_up_another() {
        let limits = HashMap::from([(batch(0), 1), (Pool::Machine, 2)]);
        let decision = decide(&limits, 0, &[], &[queued(0, 0), queued(1, 0), queued(2, 1), queued(3, 1)]);
        assert_eq!(decision.start, [TaskId("0".into()), TaskId("2".into())]);
        assert!(decision.waiting[&TaskId("1".into())].contains("its batch has max parallel 1"));
        assert!(decision.waiting[&TaskId("3".into())].contains("max_agents"));
    }

    #[test]
    fn only_max_waiting_workers_give_up_their_slot() {
        let limits = HashMap::from([(batch(0), 2)]);
        let asking = vec![Running { claim: queued(9, 0).claim, waits_on_human: true }; 2];
        let queue = [queued(0, 0), queued(1, 0)];
        assert_eq!(decide(&limits, 0, &asking, &queue).start.len(), 0);
        assert_eq!(decide(&limits, 1, &asking, &queue).start.len(), 1);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_task_runs_and_no_order_of_finishing_exceeds_a_limit(
            sizes in prop::array::uniform4(1..5u32),
            batches in prop::collection::vec(0..3usize, 0..30),
            finishing in prop::collection::vec(any::<prop::sample::Index>(), 30),
        ) {
            let limits: HashMap<_, _> = [batch(0), batch(1), batch(2), Pool::Machine].into_iter().zip(sizes).collect();
            let mut queue: Vec<_> = batches.iter().enumerate().map(|(id, number)| queued(id, *number)).collect();
            let mut running = Vec::new();
            for next in finishing {
                let start = decide(&limits, 0, &running, &queue).start;
                for task in queue.extract_if(.., |task| start.contains(&task.id)) {
                    running.push(Running { claim: task.claim, waits_on_human: false });
                }
                for (pool, limit) in &limits {
                    prop_assert!(running.iter().filter(|task| task.claim.pools.contains(pool)).count() <= *limit as usize);
                }
                if !running.is_empty() {
                    running.remove(next.index(running.len()));
                }
            }
            prop_assert!(queue.is_empty());
        }

        /// Each task is under an earlier one or under none, and one that has others under it is a coordinator.
        #[test]
        fn with_cooperative_agents_every_tree_finishes_even_at_limit_one(
            tasks in prop::collection::vec((prop::option::of(any::<prop::sample::Index>()), any::<[bool; 3]>()), 1..25),
            order in prop::collection::vec(any::<prop::sample::Index>(), 25),
        ) {
            let id = |task: usize| TaskId(task.to_string());
            let parent = |task: usize| tasks[task].0.filter(|_| task > 0).map(|index| index.index(task));
            let children = |task: usize| (0..tasks.len()).filter(|other| parent(*other) == Some(task)).collect::<Vec<_>>();
            let claim = |task: usize| {
                let [gpu, human, writes] = tasks[task].1;
                let above = std::iter::successors(parent(task), |task| parent(*task)).map(|owner| Pool::Coordinator(id(owner)));
                let own = [Some(Pool::Machine), gpu.then(|| Pool::Named("gpu".into())), human.then_some(Pool::Human)];
                let writes = writes.then(|| Writes { project: ProjectId::default(), paths: vec!["src".into()], rivals: None });
                Some(Claim { pools: above.chain(own.into_iter().flatten()).collect(), writes }).filter(|_| children(task).is_empty())
            };
            let limits = (0..tasks.len()).filter_map(claim).flat_map(|claim| claim.pools).map(|pool| (pool, 1)).collect();
            let mut queue: Vec<_> = (0..tasks.len()).filter(|task| parent(*task).is_none()).collect();
            let mut running = Vec::new();
            let mut finished = Vec::new();
            for choice in order.iter().cycle().take(4 * tasks.len()) {
                let held: Vec<_> =
                    running.iter().map(|task| Running { claim: claim(*task).unwrap_or_default(), waits_on_human: false }).collect();
                let waiting: Vec<_> =
                    queue.iter().map(|task| Queued { id: id(*task), claim: claim(*task).unwrap_or_default(), held: None }).collect();
                let start = decide(&limits, 0, &held, &waiting).start;
                for task in queue.extract_if(.., |task| start.contains(&id(*task))).collect::<Vec<_>>() {
                    running.push(task);
                    queue.extend(children(task));
                }
                prop_assert!(running.iter().filter(|task| claim(**task).is_some()).count() <= 1);
                let can_end: Vec<_> =
                    running.iter().copied().filter(|task| children(*task).iter().all(|child| finished.contains(child))).collect();
                if !can_end.is_empty() {
                    finished.push(*choice.get(&can_end));
                    running.retain(|task| !finished.contains(task));
                }
            }
            prop_assert_eq!(finished.len(), tasks.len());
        }
    }
}
