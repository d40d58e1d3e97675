//! Why a task moved. A cause is stored as data, and put into words only to be shown.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Actor, Error, Grade, text};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Cause {
    /// A person's words, or those of a program that failed.
    Told {
        text: String,
    },

    StoppedBy {
        actor: Actor,
    },
    ClosedUnfinished,
    DeadlinePassed,
    BudgetSpent {
        spent: f64,
        budget: f64,
    },
    LostTo {
        winner: String,
    },
    VerdictNotNeeded,
    PipelineResumed,

    CouldNotStart {
        error: String,
    },
    /// `how` follows "Its agent".
    AgentEnded {
        how: String,
        output: String,
    },
    ExitedWithoutReport,
    Interrupted,
    NoPod,
    /// `how` follows "Its pod", and `age_s` is that of its last checkpoint.
    PodLost {
        how: String,
        age_s: u64,
    },
    RateLimited,
    UsageLimit {
        error: String,
    },
    /// `how` says how to allow it, and `words` are the agent's last.
    Refused {
        what: Vec<String>,
        how: String,
        words: String,
    },
    ChangedNothing {
        words: String,
    },
    TimedOut {
        seconds: u32,
    },
    MessageWaiting,
    ChildrenHaveNews,
    DependencyUndone,

    GaveUp {
        summary: String,
    },
    NoVerdict,
    CheckFailed {
        command: String,
        is_setup: bool,
        log: String,
    },
    /// `setting` is `setup`, `check` or `test`.
    CannotRun {
        setting: String,
        command: String,
        log: String,
    },
    WeakEvidence {
        why: String,
    },
    Findings {
        agent: String,
        findings: String,
    },
    AgentChanged,
    GateRefused {
        grade: Grade,
        explanation: String,
    },
    ReadOnly,
    WorktreeChanged,
    LeftOutOfGathering,

    LeftBehind {
        paths: String,
    },
    ApprovalWithdrawn,
    Conflict {
        target: String,
        paths: Vec<String>,
    },
    FailsWhenMerged {
        target: String,
        command: String,
        log: String,
    },
    TargetRewritten {
        target: String,
    },
    NotLanded {
        target: String,
        error: String,
    },
    NotReverted {
        target: String,
        error: String,
    },
    LockRegenerated {
        paths: Vec<String>,
    },
    Flaky {
        command: String,
    },
    TargetRed {
        target: String,
        command: String,
        log: String,
    },
    /// `news` says what the forge has to say against it.
    PullRequestNeedsWork {
        news: String,
    },
    PullRequestClosed {
        address: String,
    },
    MergedDuringRework,
    OthersPushed,
    TargetKeepsMoving {
        target: String,
    },
    EditsInTheWay {
        target: String,
        paths: Vec<String>,
    },
    /// `what` is a lock's file, or an operation such as a merge.
    CheckoutBusy {
        target: String,
        what: String,
    },
    CheckCannotRun {
        error: String,
    },
    LandingUndone {
        target: String,
        commit: String,
    },
    RevertUndone {
        target: String,
    },
}

impl Cause {
    pub fn told(text: impl Into<String>) -> Self {
        Self::Told { text: text.into() }
    }
}

impl From<Error> for Cause {
    fn from(error: Error) -> Self {
        Self::told(error.sentence())
    }
}

fn last_words(words: &str) -> String {
    match words.trim() {
        "" => String::new(),
        words => format!("\n\nIt said:\n\n{}", text::tail(words, 4000)),
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = match self {
            Self::Told { text } => text.clone(),

            Self::StoppedBy { actor: Actor::Human } => "Stopped by you.".into(),
            Self::StoppedBy { .. } => "Stopped by its coordinator.".into(),
            Self::ClosedUnfinished => "It was closed before it finished.".into(),
            Self::DeadlinePassed => "Its batch's deadline has passed.".into(),
            Self::BudgetSpent { spent, budget } => {
                format!("Its batch has spent ${spent:.2} of its budget of ${budget:.2}.")
            }
            Self::LostTo { winner } => format!("It lost to {winner}."),
            Self::VerdictNotNeeded => "Its verdict is no longer needed.".into(),
            Self::PipelineResumed => "Its pipeline was resumed, and will submit again.".into(),

            Self::CouldNotStart { error } => format!("It could not start. {error}"),
            Self::AgentEnded { how, output } => format!("Its agent {how}.\n{output}"),
            Self::ExitedWithoutReport => "Its agent exited without reporting. Its work is kept.".into(),
            Self::Interrupted => "Its agent was interrupted.".into(),
            Self::NoPod => "Its cluster had no pod for it.".into(),
            Self::PodLost { how, age_s } => {
                let age = if *age_s < 120 { format!("{age_s} s") } else { format!("{} min", age_s / 60) };
                format!("Its pod {how}. It resumes from the last checkpoint of its files and conversation, which was {age} old.")
            }
            Self::RateLimited => "Its agent met a rate limit.".into(),
            Self::UsageLimit { error } => format!("Its agent met a usage limit: {error}"),
            Self::Refused { what, how, words } => format!(
                "It changed nothing, because in print mode its agent cannot ask, and was refused: {}. {how}{}",
                what.join(", "),
                last_words(words)
            ),
            Self::ChangedNothing { words } => {
                format!("It finished its plan without changing anything.{}", last_words(words))
            }
            Self::TimedOut { seconds } => {
                format!("It timed out after {seconds} s. Its files and its output so far are kept.")
            }
            Self::MessageWaiting => "A message is waiting for it.".into(),
            Self::ChildrenHaveNews => "Its child tasks have news.".into(),
            Self::DependencyUndone => "A task that it comes after is no longer on the target.".into(),

            Self::GaveUp { summary } => format!("It reported that it failed. {}", text::tail(summary, 2000)),
            Self::NoVerdict => "It did not say whether it succeeded.".into(),
            Self::CheckFailed { command, is_setup, log } => {
                let what = if *is_setup { "setup command" } else { "check" };
                format!("The {what} `{command}` failed on a clean checkout of the submission:\n\n{log}")
            }
            Self::GateRefused { grade, explanation } => {
                format!(
                    "The verdict of its pass condition is {}. {}",
                    grade.to_string().to_uppercase(),
                    text::tail(explanation, 8000)
                )
            }
            Self::CannotRun { setting, command, log } => {
                format!("The {setting} command `{command}` cannot run:\n\n{log}")
            }
            Self::WeakEvidence { why } => format!("Its tests do not prove its change. {why}"),
            Self::Findings { agent, findings } => {
                format!("A second agent, {agent}, has reviewed the work:\n\n{findings}")
            }
            Self::AgentChanged => "Its agent or its model was changed.".into(),
            Self::ReadOnly => {
                "It is read-only, so its changes do not go to review. `coppice finish` sends them there."
                    .into()
            }
            Self::WorktreeChanged => "Its worktree changed after it was submitted.".into(),
            Self::LeftOutOfGathering => {
                "It could not be gathered with the others, and has its own review.".into()
            }

            Self::LeftBehind { paths } => {
                format!("Its agent committed more after it reported, and that was not approved: {paths}.")
            }
            Self::ApprovalWithdrawn => "You withdrew it from the landing queue.".into(),
            Self::Conflict { target, paths } => {
                format!("It conflicts with {target} in: {}.", paths.join(", "))
            }
            Self::FailsWhenMerged { target, command, log } => {
                format!("It fails the check `{command}` once merged with {target}:\n\n{log}")
            }
            Self::TargetRewritten { target } => format!(
                "It did not land: {target} has been rewritten, and this task still has commits that were removed from it. Its diff now shows them, and needs a new approval."
            ),
            Self::NotLanded { target, error } => {
                format!("It did not land, and {target} is unchanged. {error}")
            }
            Self::NotReverted { target, error } => {
                format!("It was not reverted, and {target} is unchanged. {error}")
            }
            Self::LockRegenerated { paths } => format!(
                "Coppice regenerated {} after a conflict, and it differs from what was submitted. `coppice diff --since-last` shows how.",
                paths.join(", ")
            ),
            Self::Flaky { command } => {
                format!("The check `{command}` is flaky: it failed, and then passed on the same files.")
            }
            Self::TargetRed { target, command, log } => {
                format!(
                    "Approvals wait, because {target} itself fails `{command}`. They land once it passes:\n\n{log}"
                )
            }
            Self::PullRequestNeedsWork { news } => format!("Its pull request has {news}."),
            Self::PullRequestClosed { address } => format!(
                "Its pull request was closed without being merged: {address}\nSend its agent a message to go on from there, or start over with `coppice redo`."
            ),
            Self::MergedDuringRework => "Its pull request was merged while it was being worked on again. What was done since the last push did not land, and `coppice restore` brings it back.".into(),
            Self::OthersPushed => "Its branch on the remote has commits that it lacked, so nothing was pushed. They have been merged in, and the result needs a new approval.".into(),
            Self::TargetKeepsMoving { target } => {
                format!(
                    "Approvals wait, because {target} keeps moving before their check ends. They land once it rests for one check."
                )
            }
            Self::EditsInTheWay { target, paths } => format!(
                "Your checkout of {target} has uncommitted changes to {}. It lands once you commit or move them.",
                text::one_line(&paths.join(", "), 600)
            ),
            Self::CheckoutBusy { target, what } => format!(
                "Approvals wait, because {what} is in the way of {target}. They land once it is gone."
            ),
            Self::CheckCannotRun { error } => {
                format!("Approvals wait, because their check cannot be run. {error}")
            }
            Self::LandingUndone { target, commit } => format!(
                "It had landed as {commit:.10}, and {target} no longer has that change. Approve it to land it again, or close it."
            ),
            Self::RevertUndone { target } => {
                format!("Its revert is no longer on {target}, so it counts as landed again.")
            }
        };
        f.write_str(words.trim_end())
    }
}
