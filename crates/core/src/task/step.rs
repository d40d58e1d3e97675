//! The moves that several transitions share.

use super::{Cause, Effect, Entry, Facts, Lifecycle, Outcome, Phase, Return, Stage};
use crate::{Checkout, EventKind, InboxKind, Mode, Purpose, State};

/// One transition, while it is being worked out.
pub(super) struct Step {
    pub life: Lifecycle,
    pub facts: Facts,
    pub now: i64,
    effects: Vec<Effect>,
    entry: Option<Entry>,
}

impl Step {
    pub fn new(life: &Lifecycle, facts: &Facts, now: i64) -> Self {
        let life = Lifecycle { proposal: life.open_proposal(), ..life.clone() };
        Self { life, facts: *facts, now, effects: Vec::new(), entry: None }
    }

    pub fn into_outcome(self) -> Outcome {
        Outcome { life: self.life, effects: self.effects, entry: self.entry }
    }

    pub fn effect(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    /// Names the step in the task's history.
    pub fn record(&mut self, kind: EventKind, cause: Option<Cause>) {
        self.entry = Some(Entry { kind, cause });
    }

    pub fn notify(&mut self, cause: &Cause) {
        self.effect(Effect::Raise { kind: InboxKind::Notice, text: cause.to_string() });
    }

    pub fn enter(&mut self, phase: Phase) {
        let state = phase.state();
        if matches!(state, State::Queued | State::Running) {
            self.life.finished_at = None;
        } else if state != State::Interviewing {
            self.life.finished_at.get_or_insert(self.now);
            self.effect(Effect::ForgetQuestion);
        }
        if state.ends_agent() {
            self.effect(Effect::EndAgent);
        }
        if matches!(state, State::Proposed | State::Landed | State::Closed) {
            self.effect(Effect::ReleasePorts);
        }
        // Whichever way it came to wait on the human, they hear of it.
        match &phase {
            Phase::Failed { cause }
                if !self.facts.purpose.is_backstage() && !self.facts.has_rivals_at_work =>
            {
                self.effect(Effect::Raise { kind: InboxKind::Failed, text: cause.to_string() });
            }
            Phase::Stopped { cause: cause @ (Cause::ExitedWithoutReport | Cause::ChangedNothing { .. }) } => {
                self.effect(Effect::Raise { kind: InboxKind::Idle, text: cause.to_string() });
            }
            _ => {}
        }
        self.life.phase = phase;
        self.life.since = self.now;
    }

    /// As [`Self::enter`], but a closed task stays closed, and has this phase when it is restored.
    pub fn enter_even_if_closed(&mut self, phase: Phase) {
        if let Phase::Closed { from, .. } = &mut self.life.phase {
            **from = phase;
            return;
        }
        let note = phase.cause().cloned();
        self.enter(phase);
        if let Some(note) = note {
            self.notify(&note);
        }
    }

    pub fn start(&mut self) {
        self.life.started_at.get_or_insert(self.now);
        if self.facts.is_agentless {
            return self.submit(None);
        }
        self.enter(Phase::Running);
        if !self.facts.has_process {
            self.effect(Effect::StartRun);
        }
        self.record(EventKind::Started, None);
    }

    /// Goes to the front of the queue, to take a slot again.
    pub fn requeue(&mut self, cause: Option<Cause>) {
        // A print-mode agent that has reported takes no more input; the next run will.
        if self.facts.mode == Mode::Print && !matches!(self.life.phase, Phase::Queued { .. } | Phase::Running)
        {
            self.effect(Effect::EndAgent);
        }
        self.record(EventKind::Requeued, cause.clone());
        self.enter(Phase::Queued { returned: Some(Return { at: self.now, cause }) });
        self.effect(Effect::RecallWorktree);
        self.effect(Effect::ForgetReport);
    }

    /// Sees to it that an agent will be there to take a message.
    pub fn take_message(&mut self, needs_slot: bool) {
        if self.life.phase.state() != State::Queued {
            self.effect(Effect::NeedAgent);
        }
        match self.life.phase {
            Phase::Interviewing | Phase::Queued { .. } | Phase::Checking { stage: Stage::Verifying } => {}
            Phase::Running if self.facts.has_process && !needs_slot => {}
            _ => self.requeue(None),
        }
        if self.life.phase.state() == State::Queued {
            self.life.rejections = 0;
        }
    }

    pub fn send_back(&mut self, cause: Cause, message: String) {
        self.requeue(Some(cause.clone()));
        self.effect(Effect::NeedAgent);
        self.effect(Effect::Tell(message));
        self.life.sent_back = Some(cause.clone());
        self.record(EventKind::SentBack, Some(cause));
    }

    /// Its agent has asked all that it wants to. It builds once it has the answers.
    pub fn finish_interview(&mut self) {
        self.effect(Effect::EndAgent);
        self.effect(Effect::ForgetReport);
        self.effect(Effect::DiscardWorktree);
        self.record(EventKind::Interviewed, None);
        if self.facts.is_asking { self.enter(Phase::Interviewing) } else { self.queue_build() }
    }

    /// It takes its old place in the queue, behind the interviews that are still to come.
    pub fn queue_build(&mut self) {
        self.effect(Effect::EndInterview);
        self.enter(Phase::Queued { returned: None });
    }

    pub fn land(&mut self, phase: Phase) {
        self.enter_even_if_closed(phase);
        self.effect(Effect::PutAwayWorktree);
    }

    /// Its work is to be frozen as a submission.
    pub fn submit(&mut self, cause: Option<Cause>) {
        self.enter(Phase::Checking { stage: Stage::Verifying });
        self.life.finishes += 1;
        self.effect(Effect::ForgetVerdict);
        self.effect(Effect::RecallWorktree);
        self.record(EventKind::Submitted, cause);
    }

    /// It has passed all that it had to.
    pub fn pass(&mut self) {
        let facts = self.facts;
        self.life.rejections = 0;
        self.life
            .sent_back
            .take_if(|cause| !matches!(cause, Cause::Conflict { .. } | Cause::FailsWhenMerged { .. }));
        if let Some(submission) = facts.submission.filter(|_| facts.may_land()) {
            self.enter(Phase::Review { submission, note: None });
            return self.record(EventKind::Passed, None);
        }
        let has_strayed = facts.submission.is_some() && facts.is_read_only && facts.purpose != Purpose::Judge;
        let note = has_strayed.then_some(Cause::ReadOnly);
        self.record(EventKind::Passed, note.clone());
        self.enter(Phase::Done { note });
        match facts.purpose {
            Purpose::Link | Purpose::Step => self.effect(Effect::EndAgent),
            _ if facts.is_conversation => {}
            Purpose::Work if !facts.is_read_only && !facts.is_tolerant => {}
            _ => self.dismiss(),
        }
    }

    pub fn dismiss(&mut self) {
        self.effect(Effect::EndAgent);
        self.effect(Effect::ClearWorktree);
    }

    pub fn stop(&mut self, cause: Cause) {
        self.record(EventKind::Stopped, Some(cause.clone()));
        self.enter(Phase::Stopped { cause });
    }

    pub fn fail(&mut self, cause: Cause) {
        self.record(EventKind::Failed, Some(cause.clone()));
        self.enter(Phase::Failed { cause });
    }

    pub fn fail_attempt(&mut self, cause: Cause) {
        let attempts = self.facts.attempts.unwrap_or(1);
        let next = self.life.failed_attempts + 2;
        if next > attempts || !self.facts.has_run {
            return self.fail(cause);
        }
        self.life.failed_attempts += 1;
        let message = format!(
            "{cause}\n\nThis is attempt {next} of {attempts}. Fix this, then finish again as before."
        );
        self.send_back(cause, message);
    }

    pub fn reject(&mut self, cause: Cause, retries: u32) {
        if self.facts.attempts.is_some() || self.facts.purpose == Purpose::Entrant || !self.facts.has_run {
            return self.fail_attempt(cause);
        }
        self.life.rejections += 1;
        if self.life.rejections > retries {
            return self.fail(cause);
        }
        let message = format!("{cause}\n\nFix this, then finish again as before.");
        self.send_back(cause, message);
    }

    /// Saying the same hold again only sees to it that the inbox has it.
    pub fn hold(&mut self, cause: Option<Cause>) {
        let (Phase::Landing { hold, .. } | Phase::Reverting { hold, .. }) = &mut self.life.phase else {
            return;
        };
        if std::mem::replace(hold, cause.clone()) != cause {
            self.effect(Effect::ClearHold);
            if cause.is_some() {
                self.record(EventKind::Held, cause.clone());
            }
        }
        if let Some(cause) = cause {
            let can_retry = matches!(cause, Cause::TargetRed { .. } | Cause::CheckCannotRun { .. });
            self.effect(Effect::RaiseHold { text: cause.to_string(), can_retry });
        }
    }

    pub fn restore(&mut self, from: Phase) {
        if matches!(self.facts.checkout, Checkout::Unmade | Checkout::Discarding | Checkout::HandedOn) {
            self.reopen(from);
        } else {
            self.life.phase = Phase::Closed { from: Box::new(from), is_restoring: true };
            self.effect(Effect::RestoreWorktree);
        }
    }

    /// Back to the phase that it was closed in, except that nothing starts by itself.
    pub fn reopen(&mut self, from: Phase) {
        let phase = if from.is_at_work() { Phase::Stopped { cause: Cause::ClosedUnfinished } } else { from };
        if let Phase::Stopped { cause: cause @ (Cause::DeadlinePassed | Cause::BudgetSpent { .. }) } = &phase
        {
            self.notify(cause);
        }
        self.enter(phase);
    }
}
