//! Who is asking, about which project, and what they may see.
//!
//! The human may do anything. An agent sees its own subtree, and an outside MCP client one
//! project. Neither can approve, close or answer a permission dialog.

use std::ffi::OsString;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use coppice_api::env;
use coppice_api::wire::Origin;
use coppice_core::task::Who;
use coppice_core::{
    Actor, BatchId, Error, ErrorCode, ProjectId, Result, Role, Sender, State, TaskId, names, text,
};
use coppice_git::Repo;
use coppice_terminal::tree;

use super::leases::Lease;
use crate::engine::Engine;
use crate::environment::Environment;
use crate::environment::stored;
use crate::store::{BatchRow, Db, ProjectRow, TaskRow};

pub struct Context {
    pub engine: Arc<Engine>,
    pub origin: Origin,
    /// The task whose token came with the request, as it was then.
    pub caller: Option<TaskRow>,
    pub actor: Actor,
}

impl Deref for Context {
    type Target = Engine;

    fn deref(&self) -> &Engine {
        &self.engine
    }
}

impl Context {
    pub async fn new(engine: Arc<Engine>, origin: Origin, peer: Option<u32>) -> Result<Self> {
        let unknown = || {
            forbidden(
                "This token belongs to no task",
                "Check that COPPICE_HOME is the one the task was started with.",
            )
        };
        let caller = match &origin.token {
            Some(token) => {
                Some(engine.store.read().await?.task_with_token(token).await?.ok_or_else(unknown)?)
            }
            None => None,
        };
        let actor = match &caller {
            Some(task) if task.role == Role::Coordinator => Actor::Coordinator,
            Some(_) => Actor::Agent,
            // Having no token proves nothing. Whatever runs inside a task without one has the least rights.
            None if peer.is_some_and(|peer| is_inside_task(&engine, peer)) => Actor::Agent,
            None if origin.automated => Actor::Coordinator,
            None => Actor::Human,
        };
        Ok(Self { engine, origin, caller, actor })
    }

    pub fn is_human(&self) -> bool {
        self.actor == Actor::Human
    }

    pub fn sender(&self) -> Sender {
        if self.is_human() { Sender::Human } else { Sender::Coordinator }
    }

    /// Refuses a caller that `who` does not admit. `does` follows "Only the human can".
    pub fn require(&self, who: Who, does: &str) -> Result<()> {
        match who {
            Who::OwnAgent if self.caller.is_some() => Ok(()),
            Who::OwnAgent => Err(Error::invalid(
                format!("Only an agent inside a task can {does}"),
                "To finish a task yourself, use `coppice finish ID`.",
            )),
            _ if who.admits(self.actor) => Ok(()),
            Who::Human => Err(forbidden(
                format!("Only the human can {does}, and this request came from an agent"),
                "Ask the human to do it in the window, or in a terminal outside any task.",
            )),
            _ if self.caller.is_none() => Err(forbidden(
                format!("A program inside a task cannot {does} without that task's token"),
                "Use the Coppice MCP tools, or pass COPPICE_TOKEN on to the command.",
            )),
            _ => Err(forbidden(format!("A worker cannot {does}"), "Do the work yourself, or use `ask`.")),
        }
    }

    /// For a request that is the human's only when it has certain arguments.
    pub fn require_human(&self, does: &str) -> Result<()> {
        self.require(Who::Human, does)
    }

    pub fn own_task(&self) -> Result<&TaskRow> {
        self.caller
            .as_ref()
            .ok_or_else(|| forbidden("This request came from no task", "Make it from inside one."))
    }

    /// The folder that the request came from.
    pub fn folder(&self) -> Result<PathBuf> {
        let folder = self.origin.repo.as_deref().map(crate::support::files::expand);
        folder.ok_or_else(|| {
            Error::new(
                ErrorCode::NotARepository,
                "No repository was named",
                "Name one with --repo. `coppice projects` lists them.",
            )
        })
    }

    /// The request's project. It is not stored until something is created in it.
    pub async fn project(&self) -> Result<ProjectRow> {
        if let Some(task) = &self.caller {
            return self.store.read().await?.project(&task.project).await;
        }
        let folder = self.folder()?;
        if let Some(known) = self.store.read().await?.project_at(&folder.to_string_lossy()).await? {
            return Ok(known);
        }
        let asked = folder.clone();
        let repo = self.git(move || Repo::discover(&asked)).await?;
        crate::project::relocate::project_at(self, repo, &folder).await
    }

    /// The top of the user's checkout that the request came from, or else of the project's main one.
    pub async fn checkout(&self, project: &ProjectRow) -> Result<PathBuf> {
        let usual =
            project.repo_at(self.caller.as_ref().and_then(|task| task.place.checkout.as_deref())).root;
        let Some(folder) =
            self.folder().ok().filter(|folder| self.caller.is_none() && *folder != usual && folder.is_dir())
        else {
            return Ok(usual);
        };
        let top = self.git(move || Repo::top_of(&folder)).await?;
        Ok(top.filter(|top| !project.owns(top)).unwrap_or(usual))
    }

    /// What a task that this request created would run with.
    pub async fn environment(&self, project: Option<&ProjectRow>) -> Result<Environment> {
        if let Some(task) = &self.caller {
            return stored::load(&self.home, task);
        }
        let Some(project) = project else {
            return Environment::of_request(&self.origin, &self.folder().unwrap_or_default(), Vec::new())
                .await;
        };
        let checkout = self.checkout(project).await?;
        Environment::of_request(&self.origin, &checkout, vec![checkout.clone(), project.repo().root]).await
    }

    /// For a request that may set a finished task to work again. If its environment has been deleted, it gets
    /// this request's. Keep the lease until the change is stored.
    pub async fn renew_environment(&self, task: &TaskRow) -> Result<Option<Lease>> {
        let Some(lease) = task.environment.as_ref().map(|id| Lease::take(&self.engine, id)) else {
            return Ok(None);
        };
        if lease.is_missing() {
            let project = self.store.read().await?.project(&task.project).await?;
            // A task may be named from any folder, and another project's variables must not reach it.
            let is_here = self.project().await.is_ok_and(|here| here.id == project.id);
            if is_here {
                lease.write(&self.environment(Some(&project)).await?)?;
            }
        }
        Ok(Some(lease))
    }

    /// The tasks that the caller may see, in queue order.
    pub async fn visible(
        &self,
        db: &mut Db,
        project: &ProjectId,
        closed: Option<u32>,
    ) -> Result<Vec<TaskRow>> {
        match &self.caller {
            Some(task) => db.subtree(&task.id).await,
            None => db.recent_tasks(project, closed.map_or(-1, i64::from)).await,
        }
    }

    /// Finds a task that the caller may act on, by id, name, title, branch or unique prefix.
    pub async fn find(&self, reference: &str) -> Result<TaskRow> {
        self.find_preferring(reference, is_open).await
    }

    /// The same. Among namesakes, those that are `preferred` come first.
    pub async fn find_preferring(&self, reference: &str, preferred: fn(&TaskRow) -> bool) -> Result<TaskRow> {
        let exact = self.store.read().await?.find_task(&TaskId(reference.into())).await?;
        let task = match exact {
            Some(task) => task,
            None => {
                let project = self.project().await?;
                // "1.9" and "1-9" both mean 1-9-export, and not 1-90-import.
                let words = names::words(reference).join("-") + "-";
                let found = self.store.read().await?.tasks_like(&project.id, reference, &words).await?;
                pick(reference, &words, found, preferred)?
            }
        };
        self.check_reach(&task).await?;
        Ok(task)
    }

    /// As [`Self::find`], with [`Self::renew_environment`].
    pub async fn find_to_revive(&self, reference: &str) -> Result<(TaskId, Option<Lease>)> {
        let task = self.find(reference).await?;
        let lease = self.renew_environment(&task).await?;
        Ok((task.id, lease))
    }

    /// A batch that the caller may act on, if `reference` is one's id. With it, its tasks in order.
    pub async fn find_batch(&self, reference: &str) -> Result<Option<(BatchRow, Vec<TaskRow>)>> {
        let mut db = self.store.read().await?;
        let Some(batch) = db.batch(&BatchId(reference.into())).await? else { return Ok(None) };
        let tasks = db.tasks_of_batch(&batch.id).await?;
        drop(db);
        if let Some(task) = tasks.first() {
            self.check_reach(task).await?;
        }
        Ok(Some((batch, tasks)))
    }

    /// The tasks that are named, and those of the batches that are.
    pub async fn find_all(&self, references: &[String]) -> Result<Vec<TaskRow>> {
        let mut tasks = Vec::new();
        for reference in references {
            match self.find_batch(reference).await? {
                Some((_, members)) => tasks.extend(members),
                None => tasks.push(self.find(reference).await?),
            }
        }
        Ok(tasks)
    }

    pub async fn check_reach(&self, task: &TaskRow) -> Result<()> {
        let within = match &self.caller {
            None => self.is_human() || self.project().await?.id == task.project,
            Some(caller) => {
                let mut next = Some(task.id.clone());
                while let Some(id) = next.as_ref().filter(|id| **id != caller.id) {
                    next = self.store.task(id).await?.parent;
                }
                next.is_some()
            }
        };
        let hint = "Use the ids that `spawn` and `status` return.";
        if within { Ok(()) } else { Err(forbidden(format!("Task {} is not one of yours", task.id), hint)) }
    }
}

/// An agent that unsets its variables is still known by the processes above it.
fn is_inside_task(engine: &Engine, peer: u32) -> bool {
    let home = format!("{}={}", env::HOME, engine.home.data().display());
    let task = format!("{}=", env::TASK);
    tree::descends_from(peer, |variables: &[OsString]| {
        variables.iter().any(|set| *set == *home)
            && variables.iter().any(|set| set.as_encoded_bytes().starts_with(task.as_bytes()))
    })
}

fn is_open(task: &TaskRow) -> bool {
    task.state() != State::Closed && !task.phase().is_discarded()
}

fn pick(
    reference: &str,
    words: &str,
    mut found: Vec<TaskRow>,
    preferred: fn(&TaskRow) -> bool,
) -> Result<TaskRow> {
    let is_plan = |task: &TaskRow| {
        let (path, file) = task
            .plan
            .as_deref()
            .map(|path| (path, path.rsplit('/').next().unwrap_or(path)))
            .unwrap_or_default();
        let ends_a_word = |rest: &str| rest.is_empty() || rest.starts_with(['-', '_', ' ']) || rest == ".md";
        let part = path.rsplit_once('#').map(|(_, part)| part);
        path == reference || part == Some(reference) || file.strip_prefix(reference).is_some_and(ends_a_word)
    };
    let closeness = |task: &TaskRow| {
        (
            task.name == reference,
            task.title == reference || task.workspace.branch == reference,
            task.name.starts_with(words),
            is_plan(task),
            !task.phase().is_discarded() && is_plan(task),
        )
    };
    // Its plan's path may merely hold the reference somewhere.
    found.retain(|task| {
        closeness(task) != Default::default()
            || task.id.0.starts_with(reference)
            || task.name.starts_with(reference)
    });
    // A second task of the same title is called `name-2`, and is still meant by `name`.
    let is_named = |task: &TaskRow| {
        task.name == reference
            || task.title == reference
            || names::slug(&task.title) == reference
            || is_plan(task)
    };
    let rank = |task: &TaskRow| (preferred(task) && is_named(task), closeness(task), preferred(task));
    let closest = found.iter().map(rank).max();
    found.retain(|task| Some(rank(task)) == closest);
    let shown = text::one_line(reference, 60);
    match <[TaskRow; 1]>::try_from(found) {
        Ok([task]) => Ok(task),
        Err(found) if found.is_empty() => Err(Error::new(
            ErrorCode::NotFound,
            format!("There is no task `{shown}` in this project"),
            "`coppice list` shows the tasks.",
        )),
        Err(found) => {
            let ids: Vec<_> =
                found.iter().take(5).map(|task| format!("{} ({})", task.id, task.state())).collect();
            Err(Error::invalid(
                format!("`{shown}` matches {} tasks", found.len()),
                format!("Use an id, such as {}.", ids.join(", ")),
            ))
        }
    }
}

pub fn forbidden(message: impl Into<String>, hint: &str) -> Error {
    Error::new(ErrorCode::Forbidden, message, hint)
}

/// "Cannot approve fix-login: it is running".
pub fn wrong_state(task: &TaskRow, action: &str, hint: &str) -> Error {
    Error::new(
        ErrorCode::WrongState,
        format!("Cannot {action} {}: its state is {}", task.name, task.state()),
        hint,
    )
}
