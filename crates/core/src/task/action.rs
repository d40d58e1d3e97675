//! Who may do what to a task, and when. The engine enforces this table, and the CLI, MCP and the window
//! offer what it allows.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Facts, Phase};
use crate::{Actor, Checkout, Error, ErrorCode, State};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "TaskAction")]
pub enum Action {
    Approve,
    RequestChanges,
    Withdraw,
    Revert,
    Send,
    Edit,
    Prioritize,
    Resume,
    Stop,
    Finish,
    Close,
    Restore,
    Report,
    Ask,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Who {
    Anyone,
    /// Anyone but a worker's agent.
    Supervisor,
    Human,
    /// The task's own agent.
    OwnAgent,
}

impl Who {
    pub fn admits(self, actor: Actor) -> bool {
        match self {
            Self::Anyone => true,
            Self::Supervisor => actor != Actor::Agent,
            Self::Human => actor == Actor::Human,
            Self::OwnAgent => actor == Actor::Agent,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Refusal {
    Forbidden(Action),
    WrongPhase {
        action: Action,
        hint: &'static str,
    },
    HandedOn(Action),
    /// The approval is for an earlier submission.
    Outdated {
        seen: u32,
        latest: u32,
    },
    /// It has been done already, or the task has moved on from what the event is about. This is not an error.
    Moot,
}

impl Action {
    pub const ALL: [Self; 14] = [
        Self::Approve,
        Self::RequestChanges,
        Self::Withdraw,
        Self::Revert,
        Self::Send,
        Self::Edit,
        Self::Prioritize,
        Self::Resume,
        Self::Stop,
        Self::Finish,
        Self::Close,
        Self::Restore,
        Self::Report,
        Self::Ask,
    ];

    pub const fn who(self) -> Who {
        match self {
            Self::Send | Self::Edit | Self::Prioritize | Self::Resume | Self::Stop => Who::Supervisor,
            Self::Report | Self::Ask => Who::OwnAgent,
            Self::Approve
            | Self::RequestChanges
            | Self::Withdraw
            | Self::Revert
            | Self::Finish
            | Self::Close
            | Self::Restore => Who::Human,
        }
    }

    /// The words between "Cannot" and a task's name.
    fn verb(self) -> &'static str {
        match self {
            Self::Approve => "approve",
            Self::RequestChanges => "request changes to",
            Self::Withdraw => "withdraw",
            Self::Revert => "revert",
            Self::Send => "send to",
            Self::Edit => "edit",
            Self::Prioritize => "move",
            Self::Resume => "resume",
            Self::Stop => "stop",
            Self::Finish => "finish",
            Self::Close => "close",
            Self::Restore => "restore",
            Self::Report => "take a report from",
            Self::Ask => "take a question from",
        }
    }
}

pub fn allowed_actions(phase: &Phase, facts: &Facts, actor: Actor) -> Vec<Action> {
    Action::ALL.into_iter().filter(|action| permit(phase, facts, *action, actor).is_ok()).collect()
}

pub fn permit(phase: &Phase, facts: &Facts, action: Action, actor: Actor) -> Result<(), Refusal> {
    use Action::*;
    use Phase::*;

    if !action.who().admits(actor) {
        return Err(Refusal::Forbidden(action));
    }
    if matches!(action, Send | Edit | RequestChanges | Resume | Finish)
        && facts.checkout == Checkout::HandedOn
    {
        return Err(Refusal::HandedOn(action));
    }
    let refuse = |hint| Err(Refusal::WrongPhase { action, hint });
    let is_approved = matches!(phase.state(), State::Landing | State::Proposed | State::Landed);
    match (action, phase) {
        (Approve, Review { .. }) => Ok(()),
        (Approve, _) if is_approved => Err(Refusal::Moot),
        (Approve, Done { .. }) if facts.submission.is_some() => {
            refuse("Its work was not meant for review. `coppice finish` sends it there.")
        }
        (Approve, Done { .. }) => refuse("It changed nothing, so there is nothing to land."),
        (Approve, _) => refuse("Only a task in review can be approved; `coppice wait` waits for that."),

        (RequestChanges | Send | Finish | Resume, Proposed { .. }) => Ok(()),
        (RequestChanges, Review { .. } | Done { .. } | Failed { .. }) => Ok(()),
        (RequestChanges, _) => refuse("It has nothing waiting for review. Use `coppice send` to talk to it."),

        (Withdraw, Landing { is_moving: false, .. } | Reverting { is_moving: false, .. }) => Ok(()),
        (Withdraw, _) => Err(Refusal::Moot),

        (Revert, Landed { pull_request: None, .. }) => Ok(()),
        (Revert, Landed { .. } | Proposed { .. }) => {
            refuse("It went by pull request. Revert or close that where it was opened.")
        }
        (Revert, _) => {
            refuse("Only a landed task can be reverted, and only once. Restore a closed one first.")
        }

        (Send | Edit | Finish, _) if is_approved => refuse("Start a new task for more work."),
        (Send | Edit | Finish, Closed { .. }) => refuse("Restore it first."),
        (Finish, _) if facts.needs_interview => refuse("It has yet to build, so there is nothing to submit."),
        (Finish, _) if matches!(facts.checkout, Checkout::Unmade | Checkout::Discarding) => {
            refuse("It has no worktree, so there is nothing to submit.")
        }
        (Send | Edit | Finish, _) => Ok(()),

        (Prioritize, Queued { .. }) => Ok(()),
        (Prioritize, _) => Err(Refusal::Moot),

        (Resume, Stopped { .. } | Failed { .. }) => Ok(()),
        (Resume, Running) if !facts.has_process => Ok(()),
        (Resume, _) => refuse(
            "Only a task that has stopped or failed, or whose idle agent was ended, can be resumed. Send it a message instead.",
        ),

        (Stop, _) if phase.is_at_work() => Ok(()),
        (Stop, _) => Err(Refusal::Moot),

        (Close, Landing { .. } | Reverting { .. }) => {
            refuse("Let it land, or withdraw the approval with `coppice stop`.")
        }
        (Close, Closed { is_restoring: false, .. }) => Err(Refusal::Moot),
        (Close, _) => Ok(()),

        (Restore, Closed { .. }) => Ok(()),
        (Restore, Landed { .. } | Reverted { .. })
            if matches!(facts.checkout, Checkout::Leaving | Checkout::Away) =>
        {
            Ok(())
        }
        (Restore, _) => refuse("Only a closed task, or the worktree of a landed one, can be restored."),

        // It was sent back while its agent was still there.
        (Report, Queued { .. }) if facts.has_process && !facts.is_ending && !facts.needs_interview => Ok(()),
        (Report, Running | Checking { .. } | Review { .. } | Done { .. })
            if facts.checkout == Checkout::Ready && !facts.is_ending =>
        {
            Ok(())
        }
        (Report, _) => refuse("Nothing was submitted. Stop here; your files are kept."),

        (Ask, Running) => Ok(()),
        (Ask, _) => refuse("Say it in your reply instead."),
    }
}

impl Refusal {
    /// What to tell whoever asked. `None` if there is nothing to complain of.
    pub fn error(&self, name: &str, state: State) -> Option<Error> {
        let wrong_state = |message: String, hint: &str| Error::new(ErrorCode::WrongState, message, hint);
        Some(match self {
            Self::Moot => return None,
            Self::Forbidden(action) => Error::new(
                ErrorCode::Forbidden,
                format!("You may not {} {name}", action.verb()),
                "Ask the human to do it in the window, or in a terminal outside any task.",
            ),
            Self::WrongPhase { action, hint } => {
                wrong_state(format!("Cannot {} {name}: its state is {state}", action.verb()), hint)
            }
            Self::HandedOn(action) => wrong_state(
                format!("Cannot {} {name}: it has handed its worktree on", action.verb()),
                "Turn to the latest task of its chain or pipeline.",
            ),
            Self::Outdated { seen, latest } => wrong_state(
                format!("You reviewed submission {seen} of {name}, but its latest is {latest}"),
                "Look at its diff again, then approve.",
            ),
        })
    }
}
