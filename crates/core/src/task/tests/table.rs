//! The specification: every move of an ordinary task that has a worktree and a submission. Any pair of an event
//! and a phase that is not listed is refused.

use super::events;
use crate::task::*;
use crate::{Actor, Checkout, Mode, Purpose};

/// An event, the phases in which it counts, and where it leads from them. `=` is the same phase.
/// `HELD` stands for blocked, gated, opined and rivalled.
const TABLE: &str = "
    approve            review undone withdrawn                                        > landing
    request_changes    review undone withdrawn done failed proposed                   > queued
    withdraw           landing                                                        > withdrawn
    withdraw           reverting                                                      > landed
    revert             landed                                                         > reverting
    send               interviewing queued running checking                           > =
    send               HELD review undone withdrawn done failed stopped               > queued
    answer             queued running checking                                        > =
    answer             interviewing HELD review undone withdrawn done failed stopped  > queued
    send               proposed                                                       > queued
    answer             proposed                                                       > queued
    edit               interviewing queued running checking                           > =
    edit               HELD review undone withdrawn done failed stopped               > =
    change_agent       running                                                        > queued
    change_agent       interviewing queued checking                                   > =
    change_agent       HELD review undone withdrawn done failed stopped               > =
    prioritize         queued                                                         > =
    resume             failed stopped proposed                                        > queued
    stop               interviewing queued running checking HELD                      > stopped
    finish             interviewing queued running checking HELD                      > checking
    finish             review undone withdrawn done failed stopped proposed           > checking
    close              interviewing queued running checking HELD review undone withdrawn > closed
    close              proposed merged landed reverted done failed stopped restoring  > closed
    restore            closed restoring                                               > restoring
    report             running checking HELD review undone withdrawn done             > checking
    ask                running                                                        > =

    start              queued                                                         > running
    start_cancelled    running                                                        > queued
    adopted            queued                                                         > checking
    agent_finished     running                                                        > checking
    requeue            running checking HELD failed                                   > queued
    halt               interviewing queued running checking HELD                      > stopped
    allowance_ended    interviewing queued running checking HELD                      > stopped
    fail               running checking HELD                                          > failed
    attempt_failed     running checking HELD                                          > failed
    resubmit           checking HELD review undone withdrawn done landing             > checking
    rejected           checking HELD                                                  > queued
    await_gate         checking                                                       > gated
    await_opinion      checking                                                       > opined
    advised            checking                                                       > queued
    blocked            checking                                                       > blocked
    unblocked          blocked                                                        > checking
    gate_answered      gated opined                                                   > checking
    verified           checking                                                       > review
    won                rivalled                                                       > review
    verdict_wanted     done                                                           > queued
    superseded         review undone withdrawn                                        > done

    hold               landing moving reverting                                       > =
    release            landing moving reverting                                       > =
    target_moving      landing moving                                                 > moving
    target_moving      reverting                                                      > =
    target_stayed      landing moving                                                 > landing
    target_stayed      reverting                                                      > =
    target_moved       landing moving                                                 > landed
    target_moved       reverting                                                      > reverted
    proposed           landing moving withdrawn                                       > proposed
    merged             proposed                                                       > merged
    declined           proposed                                                       > failed
    rework_wanted      proposed                                                       > queued
    unfit              landing moving review undone withdrawn                         > queued
    landing_refused    landing moving                                                 > review
    landing_refused    reverting                                                      > landed
    target_rewritten   landing moving                                                 > checking
    change_lost        landed                                                         > undone
    change_lost        reverted                                                       > landed
    change_found       undone                                                         > landed

    worktree_restored  restoring                                                      > review
    restore_failed     interviewing queued running checking HELD                      > failed
    restore_failed     closed restoring                                               > closed
    close_failed       closed restoring                                               > review
";

fn name(phase: &Phase) -> String {
    match phase {
        Phase::Checking { stage: Stage::Blocked { .. } } => "blocked".into(),
        Phase::Checking { stage: Stage::AwaitingOpinion } => "opined".into(),
        Phase::Checking { stage: Stage::AwaitingGate } => "gated".into(),
        Phase::Checking { stage: Stage::AwaitingRivals { .. } } => "rivalled".into(),
        Phase::Review { note: Some(Cause::LandingUndone { .. }), .. } => "undone".into(),
        Phase::Review { note: Some(Cause::ApprovalWithdrawn), .. } => "withdrawn".into(),
        Phase::Landing { is_moving: true, .. } => "moving".into(),
        Phase::Landed { pull_request: Some(_), .. } => "merged".into(),
        Phase::Reverting { .. } => "reverting".into(),
        Phase::Reverted { .. } => "reverted".into(),
        Phase::Closed { is_restoring: true, .. } => "restoring".into(),
        other => other.state().to_string(),
    }
}

fn phases() -> Vec<Phase> {
    let submission = 1;
    let text = || "text".to_owned();
    let review = |note| Phase::Review { submission, note };
    vec![
        Phase::Interviewing,
        Phase::Queued { returned: None },
        Phase::Checking { stage: Stage::Blocked { cause: Cause::told("why") } },
        Phase::Checking { stage: Stage::AwaitingOpinion },
        Phase::Running,
        Phase::Checking { stage: Stage::Verifying },
        Phase::Checking { stage: Stage::AwaitingGate },
        Phase::Checking { stage: Stage::AwaitingRivals { passed_at: 0 } },
        review(None),
        review(Some(Cause::LandingUndone { target: text(), commit: text() })),
        review(Some(Cause::ApprovalWithdrawn)),
        Phase::Landing { submission, is_moving: false, note: None, hold: None },
        Phase::Landing { submission, is_moving: true, note: None, hold: None },
        Phase::Proposed { submission, address: text() },
        Phase::Landed { submission, commit: text(), pull_request: Some(text()), note: None },
        Phase::Landed { submission, commit: text(), pull_request: None, note: None },
        Phase::Reverting { submission, commit: text(), is_moving: false, hold: None },
        Phase::Reverted { submission, commit: text(), by: text() },
        Phase::Done { note: None },
        Phase::Failed { cause: Cause::told("why") },
        Phase::Stopped { cause: Cause::told("why") },
        Phase::Closed { from: Box::new(review(None)), is_restoring: false },
        Phase::Closed { from: Box::new(review(None)), is_restoring: true },
    ]
}

fn ordinary(phase: &Phase) -> Facts {
    let has_process = *phase == Phase::Running;
    Facts { checkout: Checkout::Ready, submission: Some(1), has_run: true, has_process, ..Facts::default() }
}

fn go(phase: &Phase, facts: Facts, event: Event, actor: Actor) -> Result<Outcome, Refusal> {
    transition(&Lifecycle { phase: phase.clone(), ..Lifecycle::new(0) }, &facts, event, actor, 1)
}

fn expected(event: &str, phase: &str) -> Option<String> {
    TABLE.lines().filter_map(|line| line.split_once('>')).find_map(|(left, to)| {
        let mut words = left.split_whitespace();
        let is_listed = words.next() == Some(event)
            && words.any(|from| {
                from == phase
                    || (from == "HELD" && ["blocked", "gated", "opined", "rivalled"].contains(&phase))
            });
        is_listed.then(|| to.trim().replace('=', phase))
    })
}

#[test]
fn every_event_in_every_phase_does_what_the_table_says() {
    for (event_name, event, actor) in events() {
        for phase in phases() {
            let reached = go(&phase, ordinary(&phase), event.clone(), actor)
                .ok()
                .map(|outcome| name(&outcome.life.phase));
            assert_eq!(reached, expected(event_name, &name(&phase)), "{event_name} in {}", name(&phase));
        }
    }
}

#[test]
fn each_party_may_do_only_its_own() {
    for (actor, own) in [
        (
            Actor::Human,
            "approve request_changes withdraw revert send answer edit change_agent prioritize resume stop finish close restore",
        ),
        (Actor::Coordinator, "send answer edit change_agent prioritize resume stop"),
        (Actor::Agent, "report ask"),
    ] {
        let counts = |event: &Event| {
            phases().iter().any(|phase| go(phase, ordinary(phase), event.clone(), actor).is_ok())
        };
        let allowed: Vec<_> =
            events().into_iter().filter(|(_, event, _)| counts(event)).map(|(name, ..)| name).collect();
        assert_eq!(allowed.join(" "), own);
    }
}

#[test]
fn an_approval_is_for_the_submission_that_was_seen() {
    let phase = Phase::Review { submission: 2, note: None };
    let facts = Facts { submission: Some(2), ..ordinary(&phase) };
    let approve = |seen| go(&phase, facts, Event::Approve { seen: Some(seen), note: None }, Actor::Human);
    assert_eq!(approve(1), Err(Refusal::Outdated { seen: 1, latest: 2 }));
    assert!(approve(2).is_ok());
}

#[test]
fn where_passing_leads_depends_on_what_the_task_is_for() {
    let phase = Phase::Checking { stage: Stage::Verifying };
    let usual = ordinary(&phase);
    for (facts, reached, is_cleared_away) in [
        (Facts { submission: None, ..usual }, "done", false),
        (Facts { is_read_only: true, ..usual }, "done", true),
        (Facts { purpose: Purpose::Entrant, ..usual }, "rivalled", false),
        (Facts { purpose: Purpose::Step, ..usual }, "done", false),
        (Facts { purpose: Purpose::Piece, ..usual }, "done", true),
        (Facts { purpose: Purpose::Gather, ..usual }, "review", false),
    ] {
        let outcome = go(&phase, facts, Event::Verified, Actor::Coppice).unwrap();
        assert_eq!(name(&outcome.life.phase), reached, "{facts:?}");
        assert_eq!(outcome.effects.contains(&Effect::ClearWorktree), is_cleared_away, "{facts:?}");
    }
}

#[test]
fn a_print_mode_report_that_others_act_on_waits_for_the_exit() {
    let facts = Facts { mode: Mode::Print, has_gate: true, ..ordinary(&Phase::Running) };
    assert_eq!(
        go(&Phase::Running, facts, Event::Report { failed: false }, Actor::Agent).unwrap().life.phase,
        Phase::Running
    );
}

#[test]
fn a_task_that_is_closed_while_it_is_being_restored_stays_closed() {
    let restoring = phases().pop().unwrap();
    let closed = go(&restoring, ordinary(&restoring), Event::Close, Actor::Human).unwrap().life.phase;
    assert_eq!(go(&closed, ordinary(&closed), Event::WorktreeRestored, Actor::Coppice), Err(Refusal::Moot));
}

#[test]
fn work_goes_back_to_its_agent_only_so_often_in_a_row() {
    let checking = Phase::Checking { stage: Stage::Verifying };
    let reject = |rejections| {
        let life = Lifecycle { phase: checking.clone(), rejections, ..Lifecycle::new(0) };
        let event = Event::Rejected { cause: Cause::told("why"), retries: 2 };
        name(&transition(&life, &ordinary(&checking), event, Actor::Coppice, 1).unwrap().life.phase)
    };
    assert_eq!([0, 1, 2].map(reject), ["queued", "queued", "failed"]);
}

#[test]
fn an_interview_submits_nothing_and_builds_only_once_every_question_is_answered() {
    let facts = |is_asking| Facts { needs_interview: true, is_asking, ..ordinary(&Phase::Running) };
    let answer = || Event::Send { text: "Yes".into(), is_answer: true, needs_slot: false };
    for (phase, is_asking, event, actor, reached) in [
        (Phase::Running, true, Event::AgentFinished, Actor::Coppice, "interviewing"),
        (Phase::Running, true, Event::Report { failed: false }, Actor::Agent, "interviewing"),
        (Phase::Running, false, Event::AgentFinished, Actor::Coppice, "queued"),
        (Phase::Interviewing, true, answer(), Actor::Human, "interviewing"),
        (Phase::Interviewing, false, answer(), Actor::Human, "queued"),
    ] {
        let outcome = go(&phase, facts(is_asking), event, actor).unwrap();
        assert_eq!(name(&outcome.life.phase), reached);
        assert_eq!(outcome.effects.contains(&Effect::EndInterview), reached == "queued");
        assert_eq!(outcome.life.finishes, 0);
    }
    assert!(go(&Phase::Running, facts(false), Event::Finish, Actor::Human).is_err());
}
