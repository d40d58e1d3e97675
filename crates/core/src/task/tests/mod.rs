//! The lifecycle's rules, tested without starting a program.

mod properties;
mod table;

use super::*;
use crate::Actor;

/// One of each event, by name, with whoever would bring it about.
fn events() -> Vec<(&'static str, Event, Actor)> {
    let cause = || Cause::told("why");
    let text = || "text".to_owned();
    let human = [
        ("approve", Event::Approve { seen: None, note: None }),
        ("request_changes", Event::RequestChanges { text: text() }),
        ("withdraw", Event::Withdraw),
        ("revert", Event::Revert),
        ("send", Event::Send { text: text(), is_answer: false, needs_slot: false }),
        ("answer", Event::Send { text: text(), is_answer: true, needs_slot: false }),
        ("edit", Event::Edit { what: text(), restarts: false }),
        ("change_agent", Event::Edit { what: text(), restarts: true }),
        ("prioritize", Event::Prioritize),
        ("resume", Event::Resume { only_judge: false }),
        ("stop", Event::Stop),
        ("finish", Event::Finish),
        ("close", Event::Close),
        ("restore", Event::Restore),
    ];
    let agent = [("report", Event::Report { failed: false }), ("ask", Event::Ask { question: text() })];
    let coppice = [
        ("start", Event::Start),
        ("start_cancelled", Event::StartCancelled),
        ("adopted", Event::Adopted),
        ("agent_finished", Event::AgentFinished),
        ("requeue", Event::Requeue(cause())),
        ("halt", Event::Halt(Cause::ExitedWithoutReport)),
        ("allowance_ended", Event::AllowanceEnded { cause: Cause::DeadlinePassed, notice: text() }),
        ("fail", Event::Fail(cause())),
        ("attempt_failed", Event::AttemptFailed(cause())),
        ("resubmit", Event::Resubmit(cause())),
        ("rejected", Event::Rejected { cause: cause(), retries: 2 }),
        ("advised", Event::Advised(cause())),
        ("blocked", Event::Blocked(cause())),
        ("unblocked", Event::Unblocked),
        ("await_opinion", Event::AwaitOpinion),
        ("await_gate", Event::AwaitGate),
        ("gate_answered", Event::GateAnswered),
        ("verified", Event::Verified),
        ("won", Event::Won),
        ("lost", Event::Lost { winner: text() }),
        ("verdict_wanted", Event::VerdictWanted { request: text() }),
        ("superseded", Event::Superseded),
        ("hold", Event::Hold(Some(cause()))),
        ("release", Event::Hold(None)),
        ("target_moving", Event::TargetMoving(true)),
        ("target_stayed", Event::TargetMoving(false)),
        ("target_moved", Event::TargetMoved { commit: text(), note: None }),
        ("proposed", Event::Proposed { address: text() }),
        ("merged", Event::Merged { commit: text() }),
        ("declined", Event::Declined),
        ("rework_wanted", Event::ReworkWanted { cause: cause(), message: text() }),
        ("unfit", Event::Unfit { cause: cause(), advice: text() }),
        ("landing_refused", Event::LandingRefused { target: text(), error: text() }),
        ("target_rewritten", Event::TargetRewritten { target: text() }),
        ("change_lost", Event::ChangeLost { target: text() }),
        ("change_found", Event::ChangeFound),
        ("worktree_restored", Event::WorktreeRestored),
        ("restore_failed", Event::RestoreFailed(cause())),
        ("close_failed", Event::CloseFailed),
    ];
    let by = |actor| move |(name, event)| (name, event, actor);
    let requests = human.into_iter().map(by(Actor::Human)).chain(agent.into_iter().map(by(Actor::Agent)));
    requests.chain(coppice.into_iter().map(by(Actor::Coppice))).collect()
}
