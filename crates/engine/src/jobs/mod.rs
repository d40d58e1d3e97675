//! Work that the engine does for one task, such as committing, checking or landing it. Whatever a job
//! starts has the task's environment and a time limit, and ends when the job is stopped.

pub mod command;
pub mod fence;
pub mod holder;
pub mod pod;
pub mod ports;
pub mod shell;
pub mod verifications;

use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::sync::Arc;

use coppice_core::{Error, ErrorCode, Result};
use coppice_git::{Supervisor, Worktree};
use coppice_terminal::tree;

use self::fence::Fence;
use crate::engine::{Engine, explain};
use crate::environment::{Environment, Variables, stored};
use crate::store::{ProjectRow, TaskRow};
use crate::support::OrWarn;
use crate::support::stopping::Control;

/// Marks the git commands of jobs, so that an engine can end those that a killed one left hanging.
const MARK: &str = "COPPICE_JOB";

pub struct Job<'a> {
    pub engine: &'a Engine,
    pub project: ProjectRow,
    pub task: TaskRow,
    pub environment: Arc<Environment>,
    pub control: Arc<Control>,
}

pub fn stopped() -> Error {
    Error::new(ErrorCode::WrongState, "It was stopped", "Resume it.")
}

/// Runs a command of the project's, in the folder `within` if one is given.
fn shell_command(command: &str, within: Option<&str>) -> Vec<String> {
    let script = format!("exec </dev/null\ncd \"./$1\" && shift || exit\n{command}");
    ["/bin/sh", "-c", &script, "sh", within.unwrap_or_default()].map(str::to_owned).into()
}

/// Ends the hooks that an earlier engine left running.
pub async fn end_abandoned(engine: &Engine) -> Result<()> {
    let mark = engine.home.data().to_owned();
    let ended = engine.blocking(move || tree::end_marked(MARK, &mark, None)).await?;
    ended.map(drop).map_err(|cause| Error::storage("list processes", cause))
}

/// Repairs the worktrees in which an earlier engine was running a hook.
pub async fn leave_shadows(engine: &Engine) -> Result<()> {
    let mut db = engine.store.read().await?;
    for (project, target) in db.targets().await? {
        for task in db.yet_to_land(&project, &target).await? {
            task.tree().leave_shadow().map_err(|cause| Error::storage("repair a worktree", cause))?;
        }
    }
    Ok(())
}

impl<'a> Job<'a> {
    pub async fn begin(engine: &'a Engine, task: &TaskRow) -> Result<Self> {
        let project = engine.store.read().await?.project(&task.project).await?;
        let environment = Arc::new(stored::load(&engine.home, task)?);
        let mut task = task.clone();
        if !task.workspace.holds_port {
            let mut tx = engine.store.write().await?;
            let mut stored = tx.task(&task.id).await?;
            ports::assign(&mut tx, &mut stored).await?;
            tx.commit().await?;
            task.workspace.port = stored.workspace.port;
        }
        Ok(Self { engine, project, environment, control: engine.jobs.begin(&task.id), task })
    }

    /// Stops the job once the task's row is `moot`. `work` always runs to its end, so that nothing of it is
    /// still running in a folder when that is given to someone else.
    ///
    /// It is boxed because nested jobs would otherwise overflow a worker's stack in a debug build.
    pub async fn until<T>(
        &self,
        moot: impl Fn(&TaskRow) -> bool,
        mut work: Pin<Box<impl Future<Output = T>>>,
    ) -> T {
        tokio::select! {
            done = &mut work => return done,
            Ok(_) = self.engine.store.until(&self.task.id, moot) => self.control.stop(),
        }
        work.await
    }

    /// The folders of the user's, and Coppice's, that exist on this machine alone.
    pub fn local_folders(&self) -> Vec<PathBuf> {
        let own = [self.project.repo().root, self.engine.home.data().to_owned()];
        self.environment.checkouts.iter().cloned().chain(own).collect()
    }

    pub async fn variables(&self, worktree: &Path) -> Result<Variables> {
        let environment = self.environment.clone();
        let home = self.engine.home.clone();
        let task = self.task.clone();
        let worktree = worktree.to_owned();
        self.engine.blocking(move || environment.in_worktree(&home, &task, &worktree)).await?
    }

    /// Nobody is there to page or to answer. A command runs the agent's code, so the task's name bars it from approving.
    async fn command_variables(&self, worktree: &Path) -> Result<Variables> {
        let mut variables = self.variables(worktree).await?;
        let unattended = [("CI", "true"), ("PAGER", "cat"), ("GIT_PAGER", "cat")];
        variables.extend(unattended.map(|(name, value)| (name.into(), value.into())));
        Ok(variables)
    }

    pub async fn git<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> coppice_git::Result<T> + Send + 'static,
    ) -> Result<T> {
        self.try_git(work).await?.map_err(explain)
    }

    /// For a caller that tells git's errors apart.
    pub async fn try_git<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let supervisor = self.supervisor(self.environment.variables.clone());
        self.engine.blocking(move || supervisor.run(work)).await
    }

    /// For git work that runs the hooks of `worktree`.
    pub async fn with_hooks<T: Send + 'static>(
        &self,
        worktree: &Worktree,
        work: impl FnOnce(&Worktree) -> T + Send + 'static,
    ) -> Result<T> {
        // A sandbox's files run no hook.
        let variables = match worktree.guarded {
            true => self.environment.variables.clone(),
            false => self.variables(&worktree.path).await?,
        };
        let fence = Fence::around(self, &worktree.path, &variables)?.map(|fence| Arc::new(fence) as _);
        let supervisor = Supervisor { fence, ..self.supervisor(variables) };
        let worktree = worktree.clone();
        self.engine.blocking(move || supervisor.run(|| work(&worktree))).await
    }

    fn supervisor(&self, mut variables: Variables) -> Supervisor {
        variables.insert(MARK.into(), self.engine.home.data().display().to_string());
        let control = self.control.clone();
        let counter = self.control.clone();
        let engine_stops = self.engine.stop_token();
        Supervisor {
            is_stopped: Arc::new(move || control.is_stopped() || engine_stops.is_cancelled()),
            end_tree: Arc::new(move |pid| {
                counter.count_ended(
                    tree::end_below(pid).or_warn("end a git command").map_or(0, |tree| tree.ended),
                )
            }),
            ..self.engine.supervisor(Some(variables))
        }
    }
}

impl Drop for Job<'_> {
    fn drop(&mut self) {
        self.engine.jobs.end(&self.control);
    }
}
