//! The one writer of a task's phase. It stores a transition with its effects and its event, clears the inbox
//! items that no longer hold and wakes the task's coordinator, so none of those can be forgotten or lost.

use coppice_core::task::{self, Cause, Effect, Event, Facts, Lifecycle, Outcome, Phase};
use coppice_core::{Activity, Actor, Checkout, EventKind, InboxKind, Mode, Purpose, Result, Sender, State};
use sqlx::types::Json;

use super::{EventRow, Process, RunRow, TaskRow, Tx, now};

/// The only words that a child's doings ever put in its coordinator's terminal. A child's own
/// words there would carry the user's authority.
pub const WAKE_UP: &str = "Your child tasks have news. Call the Coppice status tool and act on it.";

impl Tx {
    /// Stores a new task, in the queue.
    pub async fn insert(&mut self, task: &mut TaskRow, actor: Actor) -> Result<()> {
        task.life = Json(Lifecycle::new(now()));
        // What Coppice makes by itself carries on work that has had its turn. Interviews are short, and the human waits for them.
        if actor == Actor::Coppice || task.is_interview() {
            task.life.phase = Phase::Queued { returned: Some(task::Return { at: now(), cause: None }) };
        }
        self.write(task, None).await?;
        self.record(task, actor, EventKind::Created, None).await
    }

    /// Moves the task on `event`, and saves its row. False if the event is moot; a refusal is an error.
    pub async fn apply(&mut self, task: &mut TaskRow, event: Event, actor: Actor) -> Result<bool> {
        let stored = self.task(&task.id).await?;
        let facts = self.facts(task).await?;
        let Outcome { life, effects, entry } =
            match task::transition(&stored.life, &facts, event, actor, now()) {
                Ok(outcome) => outcome,
                Err(refusal) => {
                    return match refusal.error(&task.name, stored.state()) {
                        Some(error) => Err(error),
                        None => self.save(task).await.map(|()| false),
                    };
                }
            };
        task.life = Json(life);
        let state = task.state();
        let has_moved = state != stored.state();
        if has_moved && task.workspace.problem == stored.workspace.problem {
            task.workspace.problem = None;
        }
        effects.iter().for_each(|effect| change_row(task, effect));
        if effects.contains(&Effect::CancelRun) {
            self.delete_run(&task.id, stored.run.number).await?;
        }
        self.write(task, Some(&stored)).await?;
        if has_moved {
            self.clear(task, |kind| task::outdates(state, kind)).await?;
        }
        for effect in effects {
            self.carry_out(task, effect).await?;
        }
        if entry.is_some() || has_moved || stored.shown_activity() != task.shown_activity() {
            let (kind, cause) = entry.map_or((EventKind::Activity, None), |entry| (entry.kind, entry.cause));
            self.add_event(task, actor, kind, cause, has_moved && is_notable(task)).await?;
        }
        Ok(true)
    }

    /// For an event of Coppice's own.
    pub async fn advance(&mut self, task: &mut TaskRow, event: Event) -> Result<bool> {
        self.apply(task, event, Actor::Coppice).await
    }

    /// Adds to the task's history something that does not move it.
    pub async fn record(
        &mut self,
        task: &TaskRow,
        actor: Actor,
        kind: EventKind,
        cause: Option<Cause>,
    ) -> Result<()> {
        self.add_event(task, actor, kind, cause, false).await
    }

    /// Records that someone must act, and tells the task's coordinator.
    pub async fn call_attention(&mut self, task: &TaskRow, why: &str) -> Result<()> {
        self.add_event(task, Actor::Coppice, EventKind::NeedsAttention, Some(Cause::told(why)), true).await
    }

    async fn facts(&mut self, task: &TaskRow) -> Result<Facts> {
        let has_rivals_at_work = match &task.batch {
            Some(batch) if task.composition.purpose == Purpose::Entrant => {
                self.batch_is_busy(batch, &task.id).await?
            }
            _ => false,
        };
        Ok(Facts { has_rivals_at_work, ..task.facts() })
    }

    /// For the effects that reach beyond the task's own row.
    async fn carry_out(&mut self, task: &TaskRow, effect: Effect) -> Result<()> {
        match effect {
            Effect::Tell(text) => self.post(task, Sender::Coppice, &text).await.map(drop),
            Effect::Raise { kind, text } => self.raise(task, kind, &text).await.map(drop),
            Effect::RaiseForBatch(text) => {
                if !self.batch_has_notice(task.batch.as_ref(), &text).await? {
                    self.raise(task, InboxKind::Notice, &text).await?;
                }
                Ok(())
            }
            Effect::RaiseHold { text, can_retry } => {
                if !self.project_has_hold(&task.project, &text).await? {
                    let options = can_retry.then(|| "Check again".to_owned());
                    self.raise_with(task, InboxKind::Held, &text, options.into_iter().collect()).await?;
                }
                Ok(())
            }
            Effect::ClearHold => self.clear(task, |kind| kind == InboxKind::Held).await,
            Effect::BecomeLoser => self.clear(task, |kind| kind != InboxKind::Unapproved).await,
            _ => Ok(()),
        }
    }

    async fn add_event(
        &mut self,
        task: &TaskRow,
        actor: Actor,
        kind: EventKind,
        cause: Option<Cause>,
        notable: bool,
    ) -> Result<()> {
        if kind != EventKind::Activity {
            tracing::info!(task = %task.id, %actor, state = %task.state(), "{kind}");
        }
        let event = EventRow {
            seq: self.cursor().await? + 1,
            project: task.project.clone(),
            task: task.id.clone(),
            state: task.state(),
            activity: task.shown_activity(),
            notable,
            at: now(),
            actor,
            kind,
            cause: cause.map(Json),
        };
        event.put(self).await?;
        self.touch(task);
        if notable { self.wake_parent(task).await } else { Ok(()) }
    }

    /// A coordinator hears of trouble at once, and of successes when the last one is in.
    async fn wake_parent(&mut self, child: &TaskRow) -> Result<()> {
        let Some(parent) = &child.parent else { return Ok(()) };
        let mut parent = self.task(parent).await?;
        // A print-mode program with no conversation to resume would start again from the top.
        let can_wake =
            parent.state() == State::Running && (parent.mode != Mode::Print || parent.session.is_some());
        let is_outrun = child.composition.purpose == Purpose::Entrant && child.state() == State::Failed;
        let is_success = matches!(child.state(), State::Review | State::Done | State::Closed);
        let can_wait = (is_outrun || is_success) && self.has_busy_children(&parent.id).await?;
        let queued = self.queued_messages(&parent.id).await?;
        let is_pending = queued.iter().any(|sent| sent.text == WAKE_UP && sent.is_unsent());
        if can_wake && !can_wait && !is_pending {
            self.post(&parent, Sender::Coppice, WAKE_UP).await?;
            if !parent.has_process() {
                Box::pin(self.advance(&mut parent, Event::Requeue(Cause::ChildrenHaveNews))).await?;
            }
        }
        Ok(())
    }
}

/// Whether its coordinator should hear that it has entered this phase.
fn is_notable(task: &TaskRow) -> bool {
    let has_ended = match task.phase() {
        Phase::Closed { from, .. } => from.is_at_work(),
        phase => matches!(phase.state(), State::Review | State::Done | State::Failed | State::Stopped),
    };
    has_ended && !task.composition.purpose.is_backstage()
}

fn change_row(task: &mut TaskRow, effect: &Effect) {
    match effect {
        Effect::StartRun => {
            task.run = RunRow {
                number: task.run.number + 1,
                process: Process::Starting,
                activity: Some(Activity::Starting),
                ..RunRow::default()
            };
            task.retry_at = None;
        }
        Effect::CancelRun => task.run = RunRow { number: task.run.number - 1, ..RunRow::default() },
        Effect::EndAgent => task.end_agent(),
        Effect::NeedAgent => task.composition.agentless = false,
        Effect::RecallWorktree => {
            if matches!(task.workspace.checkout, Checkout::Leaving | Checkout::Away) {
                task.workspace.checkout = Checkout::Returning;
            }
            let purpose = task.composition.purpose;
            if purpose == Purpose::Loser || (purpose == Purpose::Piece && task.composition.is_taken) {
                task.composition.purpose = Purpose::Work;
            }
        }
        Effect::RestoreWorktree => {
            task.workspace.checkout = Checkout::Returning;
            task.workspace.problem = None;
        }
        Effect::ClearWorktree | Effect::PutAwayWorktree => task.clear_worktree(),
        Effect::DiscardWorktree => {
            if task.workspace.checkout == Checkout::Ready {
                task.workspace.checkout = Checkout::Discarding;
            }
        }
        Effect::EndInterview => {
            if let Some(interview) = task.composition.interview.take() {
                task.mode = interview.build_mode;
            }
            task.composition.interview_runs = task.run.number;
            task.composition.needs_briefing = true;
            task.reply = None;
        }
        Effect::ReleasePorts => task.workspace.holds_port = false,
        Effect::ForgetQuestion => {
            task.asking = None;
            task.retry_at = None;
        }
        Effect::ForgetReport => {
            task.composition.report = None;
            task.composition.is_accepted = false;
            task.false_start = false;
            // It no longer waits on the human, so it must not be passed over for its next slot.
            task.run.observed.raised &= task.run.observed.status.phase.is_dialog();
        }
        Effect::ForgetVerdict => {
            task.composition.verdict = None;
            task.composition.needs_briefing = false;
            task.rate_limits = 0;
            task.interruptions = 0;
        }
        Effect::BecomeWinner => task.composition.purpose = Purpose::Work,
        Effect::BecomeLoser => task.composition.purpose = Purpose::Loser,
        Effect::Tell(_)
        | Effect::Raise { .. }
        | Effect::RaiseForBatch(_)
        | Effect::RaiseHold { .. }
        | Effect::ClearHold => {}
    }
}
