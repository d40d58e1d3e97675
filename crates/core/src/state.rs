//! The closed sets of words. Each is spelled the same in JSON, SQL and the terminal.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The first word of each set is its default.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(Default, Serialize, Deserialize, TS, JsonSchema)]
        #[serde(rename_all = "snake_case")]
        #[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(rename_all = "snake_case"))]
        pub enum $name { #[default] $($(#[$variant_doc])* $variant),+ }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.serialize(f)
            }
        }
    };
}

words! {
    /// Where a task is in its life. `interviewing`: it has asked its questions, and waits for the answers with no agent.
    State { Interviewing, Queued, Running, Checking, Review, Landing, Proposed, Landed, Done, Failed, Stopped, Closed }
}

words! {
    /// What a task's agent is doing.
    Activity { Starting, Working, Idle, Question, Permission, RateLimited, Parked, Unknown }
}

words! {
    Role { Worker, Coordinator }
}

words! {
    /// An agent finishes by reporting; a `print` agent also by exiting 0.
    Mode { Interactive, Print, Acp }
}

words! {
    /// `delivered`: the agent was seen to start a turn. `unconfirmed`: typed, with no such sign.
    Receipt { Queued, Delivered, Unconfirmed, Withdrawn }
}

words! {
    /// `coordinator` also stands for an outside MCP client.
    Sender { Human, Coordinator, Coppice }
}

words! {
    /// How much of a Markdown file, a spec or a Task Master task becomes one task: all of it, a section, or an item.
    Split { None, Section, Item }
}

words! {
    Forge { Github, Gitlab }
}

words! {
    InboxKind {
        /// The agent called `ask`.
        Question,
        /// Someone has commented on its pull request.
        Comment,
        /// The agent's CLI shows a question of its own.
        Dialog,
        /// The agent's CLI asks for permission or trust. Only the human may answer.
        Permission,
        /// The agent has ended its turn without reporting, or has changed nothing.
        Idle,
        /// A message waits, because Coppice cannot tell that typing it is safe.
        Undelivered,
        Failed,
        /// A batch was paused, because its tasks fail to start or one of its commands cannot run.
        Paused,
        /// Commits of the task are on its target, and were never approved.
        Unapproved,
        /// One of Coppice's own steps for the task keeps failing. It goes on trying.
        Stuck,
        /// The same for its batch or its pipeline.
        Stalled,
        /// Approvals, or a check, wait for something that the human must do, and go on by themselves afterwards.
        Held,
        /// The plan's file was edited after the task had begun.
        PlanChanged,
        /// An agent's usage limit is reached. Its tasks go on by themselves when that resets.
        Limit,
        /// Something the human should know; nothing waits on it.
        Notice,
    }
}

words! {
    Speaker { User, Agent, Tool }
}

words! {
    LandMethod { Squash, Merge, Rebase, PullRequest }
}

words! {
    /// What becomes of a task's work.
    Purpose {
        /// It goes to review, unless the task is read-only.
        Work,
        /// It is one of several tries, and goes to review if it wins.
        Entrant,
        Loser,
        /// The next task of a chain takes over its worktree.
        Link,
        /// Other tasks start from its commit, or gather it.
        Piece,
        /// It is one visit to a pipeline's step.
        Step,
        /// It only gives a verdict, or governs a pipeline.
        Judge,
        /// It brings other tasks' work to review as one submission.
        Gather,
    }
}

words! {
    /// `all` keeps every result, `any` the first to pass, and `best` the one that is judged highest.
    Join { All, Any, Best }
}

words! {
    /// `unknown`: the judge failed, or gave no verdict.
    Grade { Unknown, Invalid, Partial, Valid }
}

words! {
    /// `halted`: a governor ended it early, with its work kept.
    RunState { Running, Finished, Halted, Broken, Stopped }
}

words! {
    SandboxEngine { Bubblewrap, Podman, Docker, Kubernetes, Seatbelt }
}

words! {
    /// Who did something. `coordinator` also stands for an outside MCP client.
    Actor { Coppice, Human, Coordinator, Agent }
}

words! {
    /// What happened to a task.
    EventKind {
        /// What its agent is doing has changed. The log leaves these out.
        Activity,
        Created, Started, Requeued, Prioritized, LimitsChanged, Adopted,
                Edited,
        Asked,
        Interviewed,
 Answered, Messaged, NeedsAttention, Dismissed,
                Submitted,
        Blocked,
 SentBack, Passed, Won, Lost, Failed, Stopped, Resumed,
        ChangesRequested, Approved, Held, Withdrawn, NotLanded, Proposed, Landed, RevertRequested, Reverted, Undone,
        Closed, Restored,
        /// Its state changed, and no more than that was recorded.
        Changed,
    }
}

words! {
    /// Where a task's worktree is.
    Checkout {
        /// No agent has had the worktree, so a half-made one can be thrown away.
        Unmade,
        Ready,
        /// Its interview is over. It is thrown away, so that the build starts from the target as it is then.
        Discarding,
        /// To be put away, since its work has landed or nobody will look at it.
        Leaving,
        Away,
        /// To be brought back from the trash, or from its refs.
        Returning,
        /// The next task of its chain or pipeline has it.
        HandedOn,
    }
}

words! {
    /// What a command was run for.
    Occasion {
        Worktree,
        Submission,
        Gate,
        Landing,
        /// The submission's tests, on the code from before it.
        NewTests,
        /// The tests from before the submission, on its code.
        OldTests,
        /// Files as they are, to learn whether a failure says anything about a task.
        Baseline,
        /// `coppice init` is trying it, or the human is trying a task's work.
        Trial,
    }
}

words! {
    /// How a submission's new and changed tests fare on the code from before it.
    NewTests { Unknown, FailWithoutChange, PassWithoutChange, DoNotBuild, None }
}

words! {
    /// How the tests that a submission changed or removed fare, as they were, on its code.
    OldTests { Unknown, Pass, Fail, Unchanged }
}

impl Purpose {
    /// Its failures and successes are the business of its composition, not of the human or a coordinator.
    pub fn is_backstage(self) -> bool {
        matches!(self, Self::Judge | Self::Step | Self::Loser)
    }
}

impl State {
    /// Coppice or an agent still has something to do before the human's turn.
    pub fn is_busy(self) -> bool {
        matches!(self, Self::Queued | Self::Running | Self::Checking | Self::Landing)
    }

    /// It has finished, and passed whatever it had to.
    pub fn has_passed(self) -> bool {
        matches!(self, Self::Review | Self::Landing | Self::Proposed | Self::Landed | Self::Done)
    }

    /// The task's agent is ended on entering this state.
    pub fn ends_agent(self) -> bool {
        matches!(
            self,
            Self::Interviewing | Self::Proposed | Self::Landed | Self::Failed | Self::Stopped | Self::Closed
        )
    }
}

impl Activity {
    pub fn is_blocked(self) -> bool {
        matches!(self, Self::Question | Self::Permission)
    }
}
