//! A batch of tasks under the real scheduler, with any event from any party at any moment.

use std::collections::{HashMap, HashSet};

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::events;
use crate::schedule::{self, Claim, Pool, Queued, Running};
use crate::task::*;
use crate::{Actor, Checkout, InboxKind, Mode, Purpose, State, TaskId};

/// A task, and what the engine would have stored beside it.
#[derive(Debug, Default)]
struct Simulated {
    life: Lifecycle,
    facts: Facts,
    inbox: HashSet<InboxKind>,
    approved: HashSet<u32>,
}

impl Simulated {
    fn state(&self) -> State {
        self.life.phase.state()
    }

    fn apply(&mut self, event: Event, actor: Actor) {
        let is_approval = matches!(event, Event::Approve { .. });
        let mut facts = self.facts;
        match event {
            Event::Ask { .. } => facts.is_asking = true,
            Event::Send { is_answer: true, .. } => facts.is_asking = false,
            _ => {}
        }
        let Ok(outcome) = transition(&self.life, &facts, event, actor, 1) else { return };
        self.facts = facts;
        if facts.is_asking {
            self.inbox.insert(InboxKind::Question);
        } else {
            self.inbox.remove(&InboxKind::Question);
        }
        if is_approval && actor == Actor::Human {
            self.approved.extend(self.facts.submission);
        }
        let state = outcome.life.phase.state();
        if state != self.state() {
            assert!(
                outcome.entry.is_some() || self.state() == State::Closed,
                "a move is missing from the history"
            );
            self.inbox.retain(|kind| !outdates(state, *kind));
        }
        if outcome.life.finishes > self.life.finishes {
            self.facts.submission = Some(outcome.life.finishes);
        }
        self.life = outcome.life;
        outcome.effects.into_iter().for_each(|effect| self.carry_out(effect));
    }

    fn carry_out(&mut self, effect: Effect) {
        let facts = &mut self.facts;
        match effect {
            Effect::StartRun => {
                assert!(!facts.has_process, "a second agent was started");
                facts.has_run |= !facts.needs_interview;
                facts.has_process = true;
                facts.checkout = Checkout::Ready;
            }
            Effect::CancelRun | Effect::EndAgent => facts.has_process = false,
            Effect::EndInterview => facts.needs_interview = false,
            Effect::ForgetQuestion => facts.is_asking = false,
            Effect::BecomeWinner => facts.purpose = Purpose::Work,
            Effect::BecomeLoser => facts.purpose = Purpose::Loser,
            Effect::RecallWorktree if facts.purpose == Purpose::Loser => facts.purpose = Purpose::Work,
            Effect::Raise { kind, .. } => self.inbox.extend([kind]),
            Effect::RaiseForBatch(_) => self.inbox.extend([InboxKind::Notice]),
            Effect::RaiseHold { .. } => self.inbox.extend([InboxKind::Held]),
            Effect::ClearHold => self.inbox.retain(|kind| *kind != InboxKind::Held),
            _ => {}
        }
    }

    /// Nothing more will happen to it unless the human acts, and they did not choose that.
    fn is_stranded(&self) -> bool {
        let is_deliberate = |cause: &Cause| {
            matches!(cause, Cause::StoppedBy { .. } | Cause::ClosedUnfinished | Cause::LostTo { .. })
        };
        match &self.life.phase {
            Phase::Interviewing => true,
            Phase::Failed { .. } => !self.facts.purpose.is_backstage(),
            Phase::Stopped { cause } => !is_deliberate(cause) && self.facts.purpose != Purpose::Loser,
            phase => phase.hold().is_some(),
        }
    }

    fn can_reach(&self, is_goal: impl Fn(&Phase) -> bool) -> bool {
        let offered = allowed_actions(&self.life.phase, &self.facts, Actor::Human);
        let requests = events()
            .into_iter()
            .filter(|(_, event, _)| event.action().is_some_and(|action| offered.contains(&action)));
        let outcomes = requests
            .map(|(name, event, _)| transition(&self.life, &self.facts, event, Actor::Human, 1).expect(name));
        outcomes.collect::<Vec<_>>().iter().any(|outcome| is_goal(&outcome.life.phase))
    }
}

fn any_task() -> impl Strategy<Value = Facts> {
    let purpose = prop::sample::select(vec![
        Purpose::Work,
        Purpose::Work,
        Purpose::Entrant,
        Purpose::Step,
        Purpose::Gather,
    ]);
    (purpose, any::<[bool; 2]>(), prop::option::of(1..4_u32)).prop_map(
        |(purpose, [is_print, interviews], attempts)| Facts {
            purpose,
            needs_interview: interviews && purpose == Purpose::Work,
            mode: if is_print { Mode::Print } else { Mode::Interactive },
            attempts,
            ..Facts::default()
        },
    )
}

fn admit(tasks: &mut [Simulated], limit: u32) {
    let claim = || Claim { pools: vec![Pool::Machine], writes: None };
    let in_state = |state| tasks.iter().enumerate().filter(move |(_, task)| task.state() == state);
    let running: Vec<_> =
        in_state(State::Running).map(|_| Running { claim: claim(), waits_on_human: false }).collect();
    let queued: Vec<_> = in_state(State::Queued)
        .map(|(index, _)| Queued { id: TaskId(index.to_string()), claim: claim(), held: None })
        .collect();
    for id in schedule::decide(&HashMap::from([(Pool::Machine, limit)]), 0, &running, &queued).start {
        tasks[id.0.parse::<usize>().unwrap()].apply(Event::Start, Actor::Coppice);
    }
}

/// Calls `check` after each step. Most steps are events that count, so that a walk gets far.
fn walk(kinds: &[Facts], limit: u32, steps: &[(Index, Index, u8)], mut check: impl FnMut(&[Simulated])) {
    let mut tasks: Vec<_> =
        kinds.iter().map(|facts| Simulated { facts: *facts, ..Simulated::default() }).collect();
    for (task, event, roll) in steps {
        let task = task.get_mut(&mut tasks);
        let mut choices = events();
        // Only a branch that is finished is adopted, and that has no interview.
        choices.retain(|(_, event, _)| {
            *event != Event::Start && !(*event == Event::Adopted && task.facts.needs_interview)
        });
        let stranger = [Actor::Human, Actor::Coordinator, Actor::Agent].get(usize::from(*roll));
        if stranger.is_none() {
            choices.retain(|(_, event, actor)| {
                transition(&task.life, &task.facts, event.clone(), *actor, 1).is_ok()
            });
        }
        let (_, event, actor) = event.get(&choices).clone();
        task.apply(event, stranger.copied().unwrap_or(actor));
        admit(&mut tasks, limit);
        check(&tasks);
    }
}

fn any_steps() -> impl Strategy<Value = Vec<(Index, Index, u8)>> {
    prop::collection::vec((any::<Index>(), any::<Index>(), 0..15_u8), 300)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_limit_is_exceeded(kinds in prop::collection::vec(any_task(), 1..6), limit in 1..3_u32, steps in any_steps()) {
        walk(&kinds, limit, &steps, |tasks| {
            assert!(tasks.iter().filter(|task| task.state() == State::Running).count() <= limit as usize);
            for task in tasks {
                assert!(task.life.failed_attempts < task.facts.attempts.unwrap_or(1), "{task:?}");
            }
        });
    }

    #[test]
    fn nothing_lands_unapproved(kinds in prop::collection::vec(any_task(), 1..3), steps in any_steps()) {
        walk(&kinds, 2, &steps, |tasks| {
            for task in tasks {
                if let Phase::Landing { submission, .. } | Phase::Proposed { submission, .. } | Phase::Landed { submission, .. } = task.life.phase.unclosed() {
                    // A pull request may be merged as it stands while its task works on a later submission.
                    let is_latest = task.facts.submission == Some(*submission) || matches!(task.life.phase.unclosed(), Phase::Landed { pull_request: Some(_), .. });
                    assert!(task.approved.contains(submission) && is_latest, "{task:?}");
                }
            }
        });
    }

    #[test]
    fn whatever_waits_on_the_human_is_shown_and_has_a_way_out(kinds in prop::collection::vec(any_task(), 1..3), steps in any_steps()) {
        walk(&kinds, 2, &steps, |tasks| {
            for task in tasks {
                assert!(!task.is_stranded() || !task.inbox.is_empty(), "{task:?}");
                match task.state() {
                    // The inbox lists these by their state.
                    State::Review => assert!(task.can_reach(|phase| phase.state() == State::Landing), "{task:?}"),
                    State::Failed | State::Stopped => assert!(task.can_reach(Phase::is_at_work), "{task:?}"),
                    State::Closed => assert!(task.can_reach(|phase| !matches!(phase, Phase::Closed { is_restoring: false, .. }))),
                    _ => {}
                }
            }
        });
    }

    #[test]
    fn every_phase_is_stored_and_read_back_whole(kinds in prop::collection::vec(any_task(), 1), steps in any_steps()) {
        walk(&kinds, 1, &steps, |tasks| {
            assert_eq!(serde_json::from_value::<Lifecycle>(serde_json::json!(tasks[0].life)).unwrap(), tasks[0].life);
        });
    }
}

/// Otherwise the properties above would hold of nothing.
#[test]
fn the_walks_reach_every_state() {
    use proptest::strategy::ValueTree;

    let mut runner = proptest::test_runner::TestRunner::deterministic();
    let mut reached = HashSet::new();
    for _ in 0..64 {
        let steps = any_steps().new_tree(&mut runner).unwrap().current();
        let kinds = [Facts::default(), Facts { needs_interview: true, ..Facts::default() }];
        walk(&kinds, 1, &steps, |tasks| reached.extend(tasks.iter().map(Simulated::state)));
    }
    assert_eq!(reached.len(), 12, "{reached:?}");
}
