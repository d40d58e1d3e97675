//! The one function that moves a task. `tests/table.rs` lists every move that it makes.

use super::step::Step;
use super::{Cause, Effect, Event, Facts, Lifecycle, Outcome, Phase, Proposal, Refusal, Stage, permit};
use crate::{Actor, EventKind, Mode, Purpose, State, text};

/// How much of a message the history quotes.
const QUOTED: usize = 300;

pub fn transition(
    life: &Lifecycle,
    facts: &Facts,
    event: Event,
    actor: Actor,
    now: i64,
) -> Result<Outcome, Refusal> {
    let mut step = Step::new(life, facts, now);
    match event.action() {
        Some(action) => {
            let permitted = permit(&life.phase, facts, action, actor);
            if matches!(permitted, Ok(()) | Err(Refusal::Moot)) {
                check_is_latest(&event, facts)?;
            }
            permitted?;
            on_request(&mut step, &life.phase, event, actor)?;
        }
        None if actor == Actor::Coppice => on_outcome(&mut step, &life.phase, event)?,
        None => return Err(Refusal::Moot),
    }
    Ok(step.into_outcome())
}

fn check_is_latest(event: &Event, facts: &Facts) -> Result<(), Refusal> {
    match (event, facts.submission) {
        (Event::Approve { seen: Some(seen), .. }, Some(latest)) if *seen != latest => {
            Err(Refusal::Outdated { seen: *seen, latest })
        }
        _ => Ok(()),
    }
}

fn quote(words: &str) -> Option<Cause> {
    Some(Cause::told(text::one_line(words, QUOTED)))
}

/// For a request that [`permit`] allows.
fn on_request(step: &mut Step, phase: &Phase, event: Event, actor: Actor) -> Result<(), Refusal> {
    match (event, phase.clone()) {
        (Event::Approve { note, .. }, Phase::Review { submission, .. }) => {
            step.record(EventKind::Approved, note.clone());
            step.enter(Phase::Landing { submission, is_moving: false, note: note.clone(), hold: None });
            step.life.sent_back = None;
            if let Some(note) = note {
                step.notify(&note);
            }
        }
        (Event::RequestChanges { text }, _) => {
            step.take_message(true);
            step.record(EventKind::ChangesRequested, quote(&text));
        }
        (Event::Withdraw, Phase::Landing { submission, .. }) => {
            step.enter(Phase::Review { submission, note: Some(Cause::ApprovalWithdrawn) });
            step.record(EventKind::Withdrawn, None);
        }
        (Event::Withdraw, Phase::Reverting { submission, commit, .. }) => {
            step.enter(Phase::Landed {
                submission,
                commit,
                pull_request: None,
                note: Some(Cause::ApprovalWithdrawn),
            });
            step.record(EventKind::Withdrawn, None);
        }
        (Event::Revert, Phase::Landed { submission, commit, .. }) => {
            step.enter(Phase::Reverting { submission, commit, is_moving: false, hold: None });
            step.record(EventKind::RevertRequested, None);
        }
        (Event::Send { text, is_answer: true, .. }, Phase::Interviewing) if !step.facts.is_asking => {
            step.queue_build();
            step.record(EventKind::Answered, quote(&text));
        }
        (Event::Edit { what, restarts }, _) => {
            if restarts && step.facts.has_process {
                step.effect(Effect::EndAgent);
            }
            if restarts && *phase == Phase::Running {
                step.requeue(Some(Cause::AgentChanged));
            }
            step.record(EventKind::Edited, quote(&what));
        }
        (Event::Send { text, is_answer, needs_slot }, _) => {
            step.take_message(needs_slot);
            step.record(if is_answer { EventKind::Answered } else { EventKind::Messaged }, quote(&text));
        }
        (Event::Prioritize, _) => step.record(EventKind::Prioritized, None),
        (Event::Resume { only_judge }, _) => {
            if only_judge {
                step.submit(None);
            } else {
                step.requeue(None);
            }
            step.life.rejections = 0;
            step.record(EventKind::Resumed, None);
        }
        (Event::Stop, _) => {
            step.stop(Cause::StoppedBy { actor });
            step.record(EventKind::Stopped, None);
        }
        (Event::Finish, _) => step.submit(None),
        (Event::Close, Phase::Closed { from, .. }) => {
            step.life.phase = Phase::Closed { from, is_restoring: false };
            step.record(EventKind::Closed, None);
        }
        (Event::Close, from) => {
            step.enter(Phase::Closed { from: Box::new(from), is_restoring: false });
            step.record(EventKind::Closed, None);
        }
        (Event::Restore, Phase::Closed { from, .. }) => {
            step.restore(*from);
            step.record(EventKind::Restored, None);
        }
        (Event::Restore, _) => {
            step.effect(Effect::RestoreWorktree);
            step.record(EventKind::Restored, None);
        }
        // What comes next needs its exit code, its cost and its last writes, which come as it exits.
        (Event::Report { failed }, Phase::Running)
            if step.facts.mode == Mode::Print
                && (failed || step.facts.is_composed() || step.facts.needs_interview) => {}
        (Event::Report { .. }, _) if step.facts.needs_interview => step.finish_interview(),
        (Event::Report { .. }, _) => step.submit(None),
        (Event::Ask { question }, _) => step.record(EventKind::Asked, quote(&question)),
        _ => return Err(Refusal::Moot),
    }
    Ok(())
}

fn on_outcome(step: &mut Step, phase: &Phase, event: Event) -> Result<(), Refusal> {
    use Phase::*;

    match (event, phase.clone()) {
        (Event::Start, Queued { .. }) => step.start(),
        (Event::StartCancelled, Running) => {
            step.enter(Queued { returned: None });
            step.life.started_at = None;
            step.effect(Effect::CancelRun);
            step.record(EventKind::Requeued, Some(Cause::DependencyUndone));
        }
        (Event::AgentFinished, Running) if step.facts.needs_interview => step.finish_interview(),
        (Event::Adopted, Queued { .. }) | (Event::AgentFinished, Running) => step.submit(None),
        (Event::Requeue(cause), Running | Failed { .. }) => step.requeue(Some(cause)),
        (Event::Requeue(cause), Checking { .. }) => {
            step.requeue(Some(cause));
            step.effect(Effect::NeedAgent);
        }
        (Event::Halt(cause), _) if phase.is_at_work() => step.stop(cause),
        (Event::AllowanceEnded { cause, notice }, _) if phase.is_at_work() => {
            step.stop(cause);
            step.effect(Effect::RaiseForBatch(notice));
        }
        (Event::Fail(cause), Running | Checking { .. }) => step.fail(cause),
        (Event::Fail(cause), Done { .. }) if step.facts.purpose == Purpose::Step => step.fail(cause),
        (Event::AttemptFailed(cause), Running | Checking { .. }) => step.fail_attempt(cause),

        (Event::Resubmit(cause), Checking { .. } | Review { .. } | Done { .. }) => step.submit(Some(cause)),
        (Event::Rejected { cause, retries }, Checking { .. }) => step.reject(cause, retries),
        (Event::AwaitGate, Checking { stage: Stage::Verifying }) => {
            step.life.phase = Checking { stage: Stage::AwaitingGate }
        }
        (Event::AwaitOpinion, Checking { stage: Stage::Verifying }) => {
            step.life.phase = Checking { stage: Stage::AwaitingOpinion }
        }
        (Event::Advised(cause), Checking { stage: Stage::Verifying }) => {
            let message = format!(
                "{cause}\n\nPut right what is wrong, or say in your summary why it is as it should be. Then finish again as before."
            );
            step.send_back(cause, message);
        }
        (Event::Blocked(cause), Checking { stage: Stage::Verifying }) => {
            step.record(EventKind::Blocked, Some(cause.clone()));
            step.life.phase = Checking { stage: Stage::Blocked { cause } };
        }
        (Event::Unblocked, Checking { stage: Stage::Blocked { .. } }) => {
            step.effect(Effect::ClearHold);
            step.life.phase = Checking { stage: Stage::Verifying };
        }
        (Event::GateAnswered, Checking { stage: Stage::AwaitingGate | Stage::AwaitingOpinion }) => {
            step.life.phase = Checking { stage: Stage::Verifying }
        }
        (Event::Verified, Checking { stage: Stage::Verifying }) if step.facts.purpose == Purpose::Entrant => {
            step.life.phase = Checking { stage: Stage::AwaitingRivals { passed_at: step.now } };
        }
        (Event::Verified, Checking { stage: Stage::Verifying }) => step.pass(),
        (Event::Won, Checking { stage: Stage::AwaitingRivals { .. } }) => {
            step.facts.purpose = Purpose::Work;
            step.effect(Effect::BecomeWinner);
            step.pass();
            step.record(EventKind::Won, None);
        }
        (Event::Lost { winner }, _) if step.facts.purpose == Purpose::Entrant => {
            lose(step, phase, Cause::LostTo { winner })
        }
        (Event::VerdictWanted { request }, Done { .. }) => step.send_back(Cause::NoVerdict, request),
        (Event::Superseded, Review { .. }) => {
            step.enter(Done { note: Some(Cause::PipelineResumed) });
            step.effect(Effect::EndAgent);
            step.record(EventKind::Withdrawn, Some(Cause::PipelineResumed));
        }

        (Event::WorktreeRestored, Closed { from, is_restoring: true })
        | (Event::CloseFailed, Closed { from, .. }) => step.reopen(*from),
        (Event::RestoreFailed(_), Closed { from, .. }) => {
            step.life.phase = Closed { from, is_restoring: false }
        }
        (Event::RestoreFailed(cause), _) if phase.is_at_work() => step.fail(cause),

        (event, _) => return on_target(step, phase, event),
    }
    Ok(())
}

fn lose(step: &mut Step, phase: &Phase, cause: Cause) {
    step.effect(Effect::BecomeLoser);
    if phase.passed_at().is_some() {
        step.enter(Phase::Done { note: Some(cause.clone()) });
    } else if phase.is_at_work() {
        step.enter(Phase::Stopped { cause: cause.clone() });
    }
    if !matches!(phase, Phase::Closed { .. }) {
        step.dismiss();
    }
    step.record(EventKind::Lost, Some(cause));
}

/// For what has happened on the task's target.
fn on_target(step: &mut Step, phase: &Phase, event: Event) -> Result<(), Refusal> {
    use Phase::*;

    match (event, phase.unclosed().clone()) {
        (Event::Hold(cause), Landing { .. } | Reverting { .. }) => step.hold(cause),
        (Event::TargetMoving(is_moving), Landing { submission, note, hold, .. }) => {
            step.life.phase = Landing { submission, is_moving, note, hold }
        }
        (Event::TargetMoving(is_moving), Reverting { submission, commit, hold, .. }) => {
            step.life.phase = Reverting { submission, commit, is_moving, hold }
        }
        (Event::TargetMoved { commit, note }, Landing { submission, .. }) => {
            step.record(EventKind::Landed, note.clone().or(Some(Cause::told(format!("{commit:.10}")))));
            step.land(Landed { submission, commit, pull_request: None, note });
        }
        (Event::TargetMoved { commit: by, .. }, Reverting { submission, commit, .. }) => {
            step.record(EventKind::Reverted, Some(Cause::told(format!("{by:.10}"))));
            step.enter(Reverted { submission, commit, by });
        }
        // A pull request that opened just as its approval was withdrawn is open all the same.
        (
            Event::Proposed { address },
            Landing { submission, .. } | Review { submission, note: Some(Cause::ApprovalWithdrawn) },
        ) => {
            step.record(EventKind::Proposed, Some(Cause::told(&address)));
            step.life.proposal = Some(Proposal { submission, address: address.clone() });
            step.enter_even_if_closed(Proposed { submission, address });
        }
        (Event::Merged { commit }, now) => {
            let Proposal { submission, address } = step.life.open_proposal().ok_or(Refusal::Moot)?;
            let note = (!matches!(now, Proposed { .. })).then_some(Cause::MergedDuringRework);
            step.life.proposal = None;
            step.record(EventKind::Landed, Some(Cause::told(format!("{commit:.10}"))));
            step.land(Landed { submission, commit, pull_request: Some(address), note });
        }
        (Event::Declined, _) => {
            let cause =
                Cause::PullRequestClosed { address: step.life.open_proposal().ok_or(Refusal::Moot)?.address };
            step.life.proposal = None;
            step.record(EventKind::Failed, Some(cause.clone()));
            match &mut step.life.phase {
                Closed { from, .. } => **from = Failed { cause },
                _ => step.enter(Failed { cause }),
            }
        }
        (Event::ReworkWanted { cause, message }, Proposed { .. }) if phase.state() == State::Proposed => {
            step.send_back(cause, message)
        }
        (Event::Unfit { cause, advice }, Landing { .. }) => {
            let message = format!(
                "Your work was approved, but it cannot land. {cause}\n\n{advice} Then finish again as before; the result needs a new approval."
            );
            step.send_back(cause, message);
        }
        (Event::Unfit { cause, advice }, Review { .. }) if phase.state() == State::Review => {
            let message = format!(
                "Your work was waiting for review, and its target has moved. {cause}\n\n{advice} Then finish again as before."
            );
            step.send_back(cause, message);
        }
        (Event::Resubmit(cause), Landing { is_moving: false, .. }) => step.submit(Some(cause)),
        (Event::LandingRefused { target, error }, Landing { submission, .. }) => {
            let cause = Cause::NotLanded { target, error };
            step.record(EventKind::NotLanded, Some(cause.clone()));
            step.enter_even_if_closed(Review { submission, note: Some(cause) });
        }
        (Event::LandingRefused { target, error }, Reverting { submission, commit, .. }) => {
            let cause = Cause::NotReverted { target, error };
            step.record(EventKind::NotLanded, Some(cause.clone()));
            step.enter_even_if_closed(Landed { submission, commit, pull_request: None, note: Some(cause) });
        }
        (Event::TargetRewritten { target }, Landing { .. }) => {
            let cause = Cause::TargetRewritten { target };
            step.notify(&cause);
            step.submit(Some(cause));
        }
        (Event::ChangeLost { target }, Landed { submission, commit, pull_request: None, .. }) => {
            let cause = Cause::LandingUndone { target, commit };
            step.record(EventKind::Undone, Some(cause.clone()));
            step.enter_even_if_closed(Review { submission, note: Some(cause) });
            if phase.state() != State::Closed {
                step.effect(Effect::RecallWorktree);
            }
        }
        (Event::ChangeLost { target }, Reverted { submission, commit, .. }) => {
            let cause = Cause::RevertUndone { target };
            step.record(EventKind::Undone, Some(cause.clone()));
            step.enter_even_if_closed(Landed { submission, commit, pull_request: None, note: Some(cause) });
        }
        (Event::ChangeFound, Review { submission, note: Some(Cause::LandingUndone { commit, .. }) }) => {
            step.record(EventKind::Landed, Some(Cause::told(format!("{commit:.10}"))));
            step.land(Landed { submission, commit, pull_request: None, note: None });
        }
        _ => return Err(Refusal::Moot),
    }
    Ok(())
}
