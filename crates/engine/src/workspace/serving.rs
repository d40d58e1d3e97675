//! "Try it": runs the project's `run` command on a task's work, confined as a check is.
//!
//! It runs in a checkout of its own, so that nothing which it writes becomes part of the work under review.

use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::Duration;

use coppice_api::{PORTS_EACH, Server};
use coppice_core::{Error, ErrorCode, Occasion, Result, State, text};
use coppice_terminal::Holder;
use tokio::net::TcpStream;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::Scratch;
use crate::engine::Engine;
use crate::jobs::command::{self, Command};
use crate::jobs::{self, Job};
use crate::project::refresh;
use crate::sandbox::inbound::Inbound;
use crate::store::{TaskRow, Touched, now};
use crate::support::catching;
use crate::support::servers::Running;

const PATIENCE: Duration = Duration::from_secs(120);
const BETWEEN_READS: Duration = Duration::from_secs(2);
/// A program says nothing when it starts to listen.
const BETWEEN_KNOCKS: Duration = Duration::from_millis(100);

/// Returns once the server listens. `keep` is dropped when it has ended.
pub async fn start(engine: Arc<Engine>, mut task: TaskRow, keep: impl Send + 'static) -> Result<Server> {
    task.settings.0 = refresh::settings(&engine, &task).await?;
    let command = task.settings.run.clone().ok_or_else(|| {
        let hint = "Set one that listens on $PORT, as in `coppice config project.run 'npm run dev -- --port $PORT'`.";
        Error::new(ErrorCode::NotFound, "The project has no `run` command", hint)
    })?;
    let has_other_command =
        engine.servers.all().get(&task.id).is_some_and(|running| running.server.command != command);
    if has_other_command {
        engine.servers.stop(|id| *id == task.id).await;
    }
    // The agent and the task's checks have its first port, and must never find this server there.
    let first = Job::begin(&engine, &task).await?.task.workspace.port;
    let port =
        first.ok_or_else(|| Error::invalid("The task has no port", "Close some tasks."))? + PORTS_EACH - 1;
    let fresh = Running {
        server: Server {
            url: format!("http://localhost:{port}/"),
            command,
            started_at: now(),
            is_listening: false,
        },
        outcome: watch::Sender::new(None),
        stop: CancellationToken::new(),
        over: CancellationToken::new(),
    };
    let running = match engine.servers.all().entry(task.id.clone()) {
        Entry::Occupied(entry) => entry.get().clone(),
        Entry::Vacant(entry) => {
            engine.spawn(supervise(engine.clone(), task, port, fresh.clone(), keep));
            entry.insert(fresh).clone()
        }
    };
    let mut outcome = running.outcome.subscribe();
    let outcome = outcome.wait_for(Option::is_some).await.ok().and_then(|outcome| outcome.clone());
    outcome.unwrap_or_else(|| Err(jobs::stopped())).map(|()| Server { is_listening: true, ..running.server })
}

fn announce(engine: &Engine, task: &TaskRow) {
    engine.store.announce(Touched { project: Some(task.project.clone()), ..Touched::default() });
}

async fn supervise(engine: Arc<Engine>, task: TaskRow, port: u16, running: Running, _keep: impl Send) {
    announce(&engine, &task);
    let ended = catching(Box::pin(serve(&engine, &task, port, &running))).await;
    engine.servers.all().remove(&task.id);
    announce(&engine, &task);
    running.outcome.send_replace(Some(ended));
    running.over.cancel();
}

/// Always ends in an error, which says why the server is no longer running.
async fn serve(engine: &Engine, task: &TaskRow, port: u16, running: &Running) -> Result<()> {
    if is_listening(port).await {
        let message = format!("Another program is listening on the task's port, {port}");
        return Err(Error::new(ErrorCode::WrongState, message, "End that program, then try again."));
    }
    let job = Job::begin(engine, task).await?;
    let scratch = Scratch::for_server(&job).await;
    // What it shows would no longer be the task's work.
    let is_outdated = |later: &TaskRow| later.state() != task.state() || later.submission != task.submission;
    let mut work = Box::pin(job.until(is_outdated, Box::pin(run(&job, &scratch, port, running))));
    let ended = tokio::select! {
        ended = &mut work => ended,
        () = running.stop.cancelled() => {
            job.control.stop();
            work.await
        }
    };
    super::discard(engine, &job.project, scratch.worktree.path.clone()).await;
    ended.map_err(|error| match job.control.is_stopped() {
        true => Error::new(ErrorCode::WrongState, "The server was stopped", "Try it again."),
        false => error,
    })
}

async fn run(job: &Job<'_>, scratch: &Scratch<'_>, port: u16, running: &Running) -> Result<()> {
    let Job { engine, task, .. } = job;
    let submission = engine.store.read().await?.submission(&task.id, task.submission).await?;
    let is_frozen = matches!(task.state(), State::Review | State::Landing | State::Proposed);
    let worktree = task.tree();
    let commit = match submission.filter(|_| is_frozen) {
        Some(submission) => submission.head,
        None => job.git(move || worktree.snapshot()).await?,
    };
    scratch.renew(&commit).await?;
    super::provision(job, &scratch.worktree, Occasion::Trial).await?.into_ready()?;

    let inbound = Inbound::open(engine, task, command::TRIAL, port).await?;
    let given = &running.server.command;
    let relay = inbound.as_ref().map(Inbound::inner_command).unwrap_or_default();
    let text = format!("export PORT={port} COPPICE_PORT={port} BROWSER=none\n{relay}{given}");
    let command = Command {
        text: &text,
        within: task.place.check_folder(),
        occasion: Occasion::Trial,
        is_setup: false,
    };
    let watch_port = async {
        let listens = async || match &inbound {
            Some(inbound) => inbound.is_listening().await,
            None => is_listening(port).await,
        };
        let mut ready = Box::pin(async {
            while !listens().await {
                tokio::time::sleep(BETWEEN_KNOCKS).await;
            }
        });
        tokio::select! {
            () = &mut ready => {}
            why = doubt(engine, task, port) => {
                let message = format!("`{given}` is running, but {why}");
                let hint = "It must listen on $PORT, as in `npm run dev -- --port $PORT`. If it is only slow, try again in a while.";
                running.outcome.send_replace(Some(Err(Error::new(ErrorCode::WrongState, message, hint))));
                ready.await;
            }
        }
        if let Some(listed) = engine.servers.all().get_mut(&task.id) {
            listed.server.is_listening = true;
        }
        announce(engine, task);
        running.outcome.send_replace(Some(Ok(())));
        std::future::pending().await
    };
    let ran = tokio::select! {
        ran = command::run_without_limit(job, command, &scratch.worktree) => ran?,
        () = watch_port => return Err(jobs::stopped()),
    };
    let message = format!("`{given}` has ended:\n{}", text::tail(ran.log.trim(), 1500));
    Err(Error::invalid(
        message,
        "It must keep running, and listen on $PORT. Change it in the project's settings.",
    ))
}

/// Returns when there is reason to think that the server will never listen on `port`, with that reason.
async fn doubt(engine: &Engine, task: &TaskRow, port: u16) -> String {
    let holder = Holder::at(engine.home.holder_socket(&task.id, command::TRIAL));
    let names_another = async {
        let mut before = None;
        loop {
            tokio::time::sleep(BETWEEN_READS).await;
            // It has no screen until it has started.
            let named = holder.screen().await.ok().and_then(|screen| other_port(&screen, port));
            if let Some(other) = named.filter(|_| named == before) {
                return format!(
                    "its output names port {other}, and nothing listens on the task's port, {port}"
                );
            }
            before = named;
        }
    };
    let late = |_| format!("it has not listened on port {port} in two minutes");
    tokio::time::timeout(PATIENCE, names_another).await.unwrap_or_else(late)
}

/// The first port of this machine that `output` gives an address for, unless it also gives `own`.
fn other_port(output: &str, own: u16) -> Option<u16> {
    let port = |word: &str| {
        let (host, rest) = word.split_once("://")?.1.split_once(':')?;
        let digits = rest.split(|c: char| !c.is_ascii_digit()).next()?;
        digits.parse().ok().filter(|_| ["localhost", "127.0.0.1", "0.0.0.0"].contains(&host))
    };
    let named: Vec<u16> = output.split_whitespace().filter_map(port).collect();
    named.first().copied().filter(|_| !named.contains(&own))
}

async fn is_listening(port: u16) -> bool {
    for address in ["127.0.0.1", "::1"] {
        if TcpStream::connect((address, port)).await.is_ok() {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_that_ignores_its_port_is_known_by_the_address_that_it_prints() {
        assert_eq!(other_port("  ➜  Local:   http://localhost:5173/", 20009), Some(5173));
        assert_eq!(
            other_port("Serving HTTP on 0.0.0.0 port 8000 (http://0.0.0.0:8000/) ...", 20009),
            Some(8000)
        );
        assert_eq!(other_port("API at http://127.0.0.1:8000, pages at http://localhost:20009", 20009), None);
        assert_eq!(other_port("Fetching https://example.com:8443/a", 20009), None);
    }
}
