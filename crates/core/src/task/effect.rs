//! What a transition asks the engine to do along with it.

use super::{Cause, Lifecycle};
use crate::{EventKind, InboxKind, State};

#[derive(Debug, Clone, PartialEq)]
pub struct Outcome {
    pub life: Lifecycle,
    pub effects: Vec<Effect>,
    /// For the task's history. Bookkeeping has none.
    pub entry: Option<Entry>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub kind: EventKind,
    pub cause: Option<Cause>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Effect {
    StartRun,
    /// Takes back a run that never began.
    CancelRun,
    EndAgent,
    /// From now on it has an agent, even if it was made without one.
    NeedAgent,
    /// Brings back a worktree that was put or cleared away. Any more work on it then needs a review of its own.
    RecallWorktree,
    /// Brings back a closed task's worktree.
    RestoreWorktree,
    /// Clears away a worktree that nobody will look at.
    ClearWorktree,
    /// Puts away the worktree of a task that has landed.
    PutAwayWorktree,
    /// Throws away the worktree of an interview.
    DiscardWorktree,
    /// It has all its answers, and its next run builds.
    EndInterview,
    ReleasePorts,
    /// It is no longer at work, so nothing waits for its question or its rate limit.
    ForgetQuestion,
    /// It is going back to work, so its report no longer stands.
    ForgetReport,
    /// It has new work to be judged.
    ForgetVerdict,
    BecomeWinner,
    BecomeLoser,
    /// A message from Coppice to its agent.
    Tell(String),
    Raise {
        kind: InboxKind,
        text: String,
    },
    /// A notice that all the tasks of its batch share.
    RaiseForBatch(String),
    /// Its approval waits. All that wait for the same thing share one item.
    RaiseHold {
        text: String,
        can_retry: bool,
    },
    ClearHold,
}

/// Whether entering `state` settles an open inbox item of this kind.
pub fn outdates(state: State, kind: InboxKind) -> bool {
    match kind {
        InboxKind::Question => !matches!(state, State::Interviewing | State::Queued | State::Running),
        InboxKind::PlanChanged => matches!(state, State::Landing | State::Closed),
        InboxKind::Idle | InboxKind::Failed | InboxKind::Undelivered | InboxKind::Stuck | InboxKind::Held => {
            true
        }
        InboxKind::Comment => matches!(state, State::Landed | State::Closed),
        InboxKind::Limit => state != State::Queued,
        InboxKind::Stalled => matches!(state, State::Stopped | State::Closed),
        InboxKind::Notice => matches!(state, State::Queued | State::Landing | State::Closed),
        InboxKind::Dialog | InboxKind::Permission | InboxKind::Paused | InboxKind::Unapproved => false,
    }
}
