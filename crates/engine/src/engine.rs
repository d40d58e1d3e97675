//! What every part of a running engine shares.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use coppice_api::Home;
use coppice_core::{Error, ErrorCode, ProjectId, Result, TaskId};
use coppice_git::Supervisor;
use coppice_pod::Pods;
use coppice_terminal::{Holder, Record, tree};
use tokio::sync::{Notify, RwLock, watch};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::config::Config;
use crate::environment::Variables;
use crate::environment::stored::{self, Leases};
use crate::store::{Store, TaskRow};
use crate::support::OrWarn;
use crate::support::keyed_mutex::KeyedMutex;
use crate::support::servers::Servers;
use crate::support::slots::Slots;
use crate::support::stopping::Jobs;
use crate::support::trains::Trains;
use crate::support::watch::Watches;

pub struct Engine {
    pub home: Home,
    pub store: Store,
    /// The `coppice` program, through a link that always leads to the running version.
    pub program: PathBuf,
    pub started_at: i64,
    /// By project, and by the name of one of its scratch worktrees.
    pub scratch: KeyedMutex<(ProjectId, String)>,
    /// By the folder in which a result of setup is kept. It is written by one, and read by many.
    pub installs: KeyedMutex<PathBuf, Arc<RwLock<()>>>,
    pub checks: Slots,
    pub trains: Trains,
    /// No agent, check or landing is at work.
    pub is_idle: watch::Sender<bool>,
    pub merges: Mutex<KnownMerges>,
    /// The scratch worktrees that were left with just the files of a commit, and that commit.
    pub clean_scratch: Mutex<HashMap<PathBuf, String>>,
    /// The projects that may have scratch worktrees.
    pub has_scratch: Mutex<HashSet<ProjectId>>,
    pub jobs: Jobs,
    pub pods: Arc<Pods>,
    pub servers: Servers,
    /// Each window that follows the engine holds a receiver of this. It has each working agent's latest step.
    pub doing: watch::Sender<HashMap<TaskId, String>>,
    pub leases: Leases,
    pub watches: Watches,
    /// By task: the commit that is checked out at its path ahead of its start, once that is complete.
    pub prewarmed: KeyedMutex<TaskId, Option<String>>,
    /// Those are checked out one at a time, to leave the machine to the agents.
    pub prewarming: tokio::sync::Mutex<()>,
    /// There are new plans whose files must be watched.
    pub plans_added: Notify,
    pub window_opened: Notify,
    /// A pull request has been opened.
    pub proposed: Notify,
    /// By project and agent: held by the one task whose CLI may ask for the repository to be trusted.
    pub trusting: KeyedMutex<(ProjectId, String)>,
    /// The tasks that are waiting for that one.
    pub awaiting_trust: Mutex<HashSet<TaskId>>,
    /// When the next real CLI may start.
    pub next_start: Mutex<Instant>,
    stopping: CancellationToken,
    /// Blocking work cannot be cancelled, so shutting down waits on this for it.
    blocking: Arc<RwLock<()>>,
    last_config: Mutex<Option<Config>>,
}

/// What the conflict radar has worked out already. Commits never change, so neither do these.
#[derive(Default)]
pub struct KnownMerges {
    /// The paths on which two commits conflict, and whether both sides only added lines there.
    pub conflicts: HashMap<(String, String), Vec<(String, bool)>>,
    /// A commit for each HEAD of a worktree and tree of its files.
    pub snapshots: HashMap<(String, String), String>,
}

impl Engine {
    pub fn new(home: Home, store: Store, program: PathBuf) -> Self {
        let stopping = CancellationToken::new();
        Self {
            pods: Pods::new(home.data().join("pods"), stopping.clone()),
            home,
            store,
            program,
            started_at: crate::store::now(),
            scratch: KeyedMutex::new(),
            installs: KeyedMutex::new(),
            checks: Slots::default(),
            trains: Trains::default(),
            is_idle: watch::Sender::new(false),
            merges: Mutex::default(),
            clean_scratch: Mutex::default(),
            has_scratch: Mutex::default(),
            jobs: Jobs::default(),
            servers: Servers::default(),
            doing: watch::Sender::default(),
            leases: Leases::default(),
            prewarmed: KeyedMutex::new(),
            prewarming: tokio::sync::Mutex::default(),
            watches: Watches::default(),
            plans_added: Notify::new(),
            window_opened: Notify::new(),
            proposed: Notify::new(),
            trusting: KeyedMutex::new(),
            awaiting_trust: Mutex::default(),
            next_start: Mutex::new(Instant::now()),
            stopping,
            blocking: Arc::default(),
            last_config: Mutex::default(),
        }
    }

    /// The file as it is now, for a request: a mistake in it is the user's to hear of.
    pub fn fresh_config(&self) -> Result<Config> {
        let config = Config::load(&self.home.config_file())?;
        *self.last_config.lock().unwrap_or_else(PoisonError::into_inner) = Some(config.clone());
        Ok(config)
    }

    /// For work in flight: a half-edited file leaves the last good one in force.
    pub fn config(&self) -> Result<Config> {
        self.fresh_config().or_else(|error| {
            self.last_config.lock().unwrap_or_else(PoisonError::into_inner).clone().ok_or(error)
        })
    }

    pub fn holder(&self, task: &TaskRow) -> Holder {
        Holder::at(self.home.holder_socket(&task.id, task.run.number))
    }

    pub fn record(&self, task: &TaskRow) -> Record {
        Record::at(self.home.run(&task.id, task.run.number))
    }

    /// The text of the task's terminal, live or as it ended.
    pub async fn screen(&self, task: &TaskRow) -> Result<String> {
        let record = self.record(task);
        match self.holder(task).screen().await {
            Ok(text) => Ok(text),
            Err(_) => self.blocking(move || record.last_text()).await,
        }
    }

    /// Runs `work` until it ends or the engine stops.
    pub fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        let stopping = self.stopping();
        tokio::spawn(async move {
            tokio::select! {
                biased;
                () = stopping => {}
                () = work => {}
            }
        });
    }

    pub async fn blocking<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let running = self.blocking.clone().read_owned().await;
        let span = tracing::Span::current();
        let guarded = move || {
            let _running = running;
            span.in_scope(work)
        };
        tokio::task::spawn_blocking(guarded).await.map_err(|cause| {
            Error::new(ErrorCode::Internal, format!("A step did not finish: {cause}"), "Try again.")
        })
    }

    pub async fn git<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> coppice_git::Result<T> + Send + 'static,
    ) -> Result<T> {
        let supervisor = self.supervisor(None);
        self.blocking(move || supervisor.run(work)).await?.map_err(explain)
    }

    /// For git work on a task's files, whose filters need its environment. It runs no hook.
    pub async fn git_for<T: Send + 'static>(
        &self,
        task: &TaskRow,
        work: impl FnOnce() -> coppice_git::Result<T> + Send + 'static,
    ) -> Result<T> {
        let supervisor = self.supervisor_for(task)?;
        self.blocking(move || supervisor.run(work)).await?.map_err(explain)
    }

    pub fn supervisor_for(&self, task: &TaskRow) -> Result<Supervisor> {
        Ok(self.supervisor(Some(stored::load(&self.home, task)?.variables)))
    }

    pub fn supervisor(&self, variables: Option<Variables>) -> Supervisor {
        let known = self.last_config.lock().unwrap_or_else(PoisonError::into_inner);
        let seconds =
            known.as_ref().map_or(Config::default().check_timeout_s, |config| config.check_timeout_s);
        let search_path = variables.as_ref().and_then(|variables| variables.get("PATH"));
        let git =
            search_path.map(|path| which::which_in("git", Some(path), "/").or_else(|_| which::which("git")));
        Supervisor {
            program: git.and_then(Result::ok).unwrap_or_else(|| "git".into()),
            time_limit: Duration::from_secs(seconds.get().into()),
            end_tree: Arc::new(|pid| drop(tree::end_below(pid).or_warn("end a git command"))),
            variables,
            ..Supervisor::default()
        }
    }

    pub fn stop_token(&self) -> CancellationToken {
        self.stopping.clone()
    }

    pub fn stop(&self) {
        self.stopping.cancel();
    }

    pub fn stopping(&self) -> impl Future<Output = ()> + use<> {
        self.stop_token().cancelled_owned()
    }

    pub async fn drain(&self) {
        drop(self.blocking.write().await);
        self.store.close().await;
    }
}

pub fn explain(error: coppice_git::Error) -> Error {
    use coppice_git::Error::*;
    let (code, hint) = match &error {
        Embedded(path) => {
            let hint = format!("Delete {path}/.git to submit the files, or else ignore that folder.");
            return Error::new(ErrorCode::Git, error.to_string(), hint);
        }
        Unpushed(_) => {
            (ErrorCode::Git, "It must be pushed first, which an agent should ask the human about.")
        }
        NotARepository(_) => (
            ErrorCode::NotARepository,
            "Go to a repository or name one with --repo, or run `git init` and commit.",
        ),
        Bare(_) => (ErrorCode::NotARepository, "Use a checkout of it."),
        Missing(_) => (
            ErrorCode::NotFound,
            "If a repository has moved, run any coppice command in its new place. If a worktree has, move it back. Then try again.",
        ),
        NoGit(_) => (ErrorCode::Git, "Install git 2.38 or later."),
        Unresolved(_) => (ErrorCode::Git, "Resolve them and remove the markers."),
        Undecided(_) => (
            ErrorCode::Git,
            "Make each hold the work of both sides. To keep one as it is, `git add` it and commit.",
        ),
        OnAnotherBranch { .. } => {
            (ErrorCode::Git, "Switch back to that branch, and bring the changes along.")
        }
        Unpublished { .. } => (
            ErrorCode::Git,
            "Push them yourself, or ask its agent to rebase onto the remote's branch. Then approve again.",
        ),
        Hook { .. } => (ErrorCode::Git, "Fix what it reports, then try again."),
        Message { .. } => {
            (ErrorCode::Git, "Approve it with a message that passes: `coppice approve ID --message TEXT`.")
        }
        TimedOut { .. } => (
            ErrorCode::Timeout,
            "A hook, a filter or a signing prompt may be waiting for input. Fix that or raise `check_timeout_s`, then try again.",
        ),
        Stopped => (ErrorCode::WrongState, "Resume it."),
        Unsafe(_) => (ErrorCode::Sandbox, "Run this project's tasks without a sandbox."),
        Unconfinable(_) => (
            ErrorCode::Unsupported,
            "Or agree to run them with your rights: `coppice config project.unconfined true`.",
        ),
        Locked { .. } => (ErrorCode::Git, "Let that end, or end it. Then run `coppice finish` on the task."),
        InProgress(_) => (ErrorCode::Git, "Finish or abort it."),
        Failed { .. } | Io(_) => (ErrorCode::Git, "Fix what git reports, then try again."),
    };
    Error::new(code, error.to_string(), hint)
}
