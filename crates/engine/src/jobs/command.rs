//! Runs a project's setup or check command, under a holder like any agent: its log is bounded,
//! and ending it ends everything that it started.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use coppice_api::CheckResult;
use coppice_core::{Error, ErrorCode, Occasion, Result, TaskId, commands, text};
use coppice_git::{Fence as _, Worktree};
use coppice_terminal::protocol::Spec;
use coppice_terminal::{Holder, Record, Signal};

use crate::engine::{Engine, explain};
use crate::jobs::fence::Fence;
use crate::jobs::holder;
use crate::jobs::verifications;
use crate::jobs::{self, Job};
use crate::sandbox;
use crate::sandbox::pod::{self, Pod};
use crate::store::{TaskRow, now};
use crate::support::{OrWarn, files, running_time};

/// A task has four lines of commands, each of which runs one at a time: its own, those of gates, those of the
/// trains that it leads, and those that the human tries.
pub const OWN: &str = "cmd";
const GATE: &str = "gate";
const TRAIN: &str = "train";
pub const TRIAL: &str = "try";

const MOST_INTERRUPTIONS: u32 = 5;
const LOG_FOR_AGENT: usize = 6000;

#[derive(Clone)]
pub struct Ran {
    pub result: CheckResult,
    pub is_setup: bool,
    /// `None` if it was killed, or ran out of time.
    pub exit_code: Option<i32>,
    pub log: String,
}

impl Ran {
    /// Whether the command itself seems to be wrong.
    pub fn cannot_run(&self) -> bool {
        commands::cannot_run(self.exit_code, &self.log)
    }

    /// As much of its output as an agent is sent.
    pub fn log_tail(&self) -> String {
        text::tail(&self.log, LOG_FOR_AGENT).into()
    }
}

/// What to run, and what for.
#[derive(Clone, Copy)]
pub struct Command<'a> {
    pub text: &'a str,
    /// The folder below the top of the worktree to run it in.
    pub within: Option<&'a str>,
    pub occasion: Occasion,
    pub is_setup: bool,
}

fn socket(engine: &Engine, task: &TaskRow, line: &str) -> PathBuf {
    engine.home.holder_socket(&task.id, line)
}

/// Ends the task's command on that line, if one is running.
pub async fn abandon(engine: &Engine, task: &TaskRow, line: &str) {
    let socket = socket(engine, task, line);
    holder::end(Holder::at(socket.clone())).await;
    // A holder that ends by itself removes its socket. One that was killed may have left its program.
    if std::fs::remove_file(&socket).is_ok() {
        holder::end_leftovers(engine, socket).await.or_warn("end what a command left running");
    }
    sandbox::release(engine, task, line).await.or_warn("remove a command's sandbox");
}

/// Ends every task's command. One that outlived its engine would run on in a folder that is given to another task.
pub async fn abandon_all(engine: &Engine) {
    let sockets = engine.home.engine_socket().with_file_name("").read_dir().into_iter().flatten().flatten();
    for name in sockets.filter_map(|entry| entry.file_name().into_string().ok()).collect::<Vec<_>>() {
        let owner = name.strip_suffix(".sock").and_then(|stem| stem.rsplit_once('-'));
        if let Some((id, line @ (OWN | GATE | TRAIN | TRIAL))) = owner
            && let Ok(task) = engine.store.task(&TaskId(id.into())).await
        {
            abandon(engine, &task, line).await;
        }
    }
}

/// Runs the command in a worktree, with a shadow of the git folder.
pub async fn run(job: &Job<'_>, command: Command<'_>, worktree: &Worktree) -> Result<Ran> {
    run_for(job, command, worktree, job.engine.config()?.check_timeout_s.get()).await
}

/// The same, for a server.
pub async fn run_without_limit(job: &Job<'_>, command: Command<'_>, worktree: &Worktree) -> Result<Ran> {
    run_for(job, command, worktree, u32::MAX).await
}

/// `limit` is in seconds.
async fn run_for(job: &Job<'_>, command: Command<'_>, worktree: &Worktree, limit: u32) -> Result<Ran> {
    let own = worktree.clone();
    // A sandbox has a private git folder already.
    let shadow = job.git(move || (!own.guarded).then(|| own.shadow()).transpose()).await?;
    let git_folders: Vec<_> =
        shadow.iter().flat_map(|shadow| [shadow.folder.clone(), shadow.modules.clone()]).collect();
    // A command whose holder is killed has neither passed nor failed, so it is run again.
    for _ in 0..MOST_INTERRUPTIONS {
        if let Some(ran) = Box::pin(run_once(job, command, worktree, &git_folders, limit)).await? {
            return Ok(ran);
        }
    }
    let message = format!(
        "`{}` was interrupted {MOST_INTERRUPTIONS} times: something is killing its holder or its pod",
        command.text
    );
    Err(Error::new(
        ErrorCode::WrongState,
        message,
        "See whether the machine is out of memory, then try again.",
    ))
}

async fn run_once(
    job: &Job<'_>,
    command: Command<'_>,
    worktree: &Worktree,
    git_folders: &[PathBuf],
    limit: u32,
) -> Result<Option<Ran>> {
    let Job { engine, task, .. } = job;
    let Command { text: command, within, occasion, is_setup } = command;
    let line = match occasion {
        Occasion::Gate => GATE,
        Occasion::Landing => TRAIN,
        Occasion::Trial => TRIAL,
        _ => OWN,
    };
    abandon(engine, task, line).await;
    let record = engine.home.task(&task.id).join(line);
    let socket = socket(engine, task, line);
    let started = now();
    files::discard(&record);
    let env = job.command_variables(&worktree.path).await?;
    let fence = Fence::around(job, &worktree.path, &env)?.map(Arc::new);
    let own = fence.clone();
    let git_folders = git_folders.to_vec();
    let prefix = engine.blocking(move || own.map(|fence| fence.prefix(&git_folders)).transpose()).await?;
    let mut argv = prefix.map_err(|why| explain(coppice_git::Error::Unconfinable(why)))?.unwrap_or_default();
    argv.extend(jobs::shell_command(command, within));
    let spec = Spec {
        argv,
        cwd: worktree.path.clone(),
        env: env.into_iter().collect(),
        replaces_env: true,
        folder: record.clone(),
        socket: socket.clone(),
        ..Spec::default()
    };
    if task.composition.runs_in_pods() {
        let begun = tokio::select! {
            begun = Box::pin(begin_in_pod(job, line, spec, is_setup)) => begun,
            () = job.control.stopped() => Err(jobs::stopped()),
        };
        if !matches!(begun, Ok(None)) {
            abandon(engine, task, line).await;
        }
        match begun {
            Ok(None) => {}
            Ok(Some(failure)) => return keep(job, occasion, failure).await.map(Some),
            Err(error) if pod::is_interruption(&error) => return Ok(None),
            Err(error) => return Err(error),
        }
    } else {
        holder::start(engine, &sandbox::confine(engine, task, line, &worktree.path, spec, None).await?)
            .await?;
    }

    let holder = Holder::at(socket.clone());
    let ended = async {
        if let Ok(mut watch) = holder.watch().await {
            while watch.grew().await {}
        }
    };
    let is_late = tokio::select! {
        ended = running_time::timeout(Duration::from_secs(limit.into()), ended) => ended.is_none(),
        () = job.control.stopped() => {
            job.control.count_ended(holder::end(holder).await);
            abandon(engine, task, line).await;
            return Err(jobs::stopped());
        }
    };
    let record = Record::at(record);
    // The record knows of an end that this engine has yet to hear of.
    let timed_out = is_late && !record.has_ended();
    if is_late {
        holder::end(holder).await;
    }
    let signals = record.signals(0).or_warn("read how a command ended").unwrap_or_default().0;
    let code = signals.iter().find_map(|signal| match signal {
        Signal::Exited { code, .. } => *code,
        _ => None,
    });
    let passed = !timed_out && code == Some(0);
    if !record.has_ended() {
        holder::end_leftovers(engine, socket).await?;
        // The time may have gone on waiting for a cluster that could not be reached.
        if !timed_out || task.composition.runs_in_pods() {
            return Ok(None);
        }
    }
    let mut log = engine.blocking(move || record.last_text()).await?;
    if let Some(code) = code.filter(|code| *code != 0 && log.is_empty()) {
        log = format!("(It printed nothing, and exited with code {code}.)");
    }
    if let Some(out_of_memory) = sandbox::release(engine, task, line).await?.filter(|_| !passed) {
        log += &format!("\n(It {out_of_memory}.)");
    }
    if let Some(fence) = fence.filter(|_| !passed) {
        log += &fence.explain(&log);
    } else if !passed && task.composition.confinement().is_some() {
        log += jobs::fence::nesting(&log).unwrap_or_default();
    }
    if timed_out {
        log += &format!("\n(Stopped after {limit} s: check_timeout_s.)");
    }
    let duration_ms = now() - started;
    tracing::info!(%occasion, is_setup, passed, duration_ms, "A command has run");
    let result = CheckResult { command: command.into(), passed, duration_ms, verification: None };
    keep(job, occasion, Ran { result, is_setup, exit_code: code.filter(|_| !timed_out), log }).await.map(Some)
}

/// Returns the run of the setup command, if that failed and so the command was not started.
async fn begin_in_pod(job: &Job<'_>, line: &str, spec: Spec, is_setup: bool) -> Result<Option<Ran>> {
    let Job { engine, task, .. } = job;
    let reserved = jobs::pod::wait_for_one(engine, task, line).await?;
    let pod = Pod::fill(engine, task, line, &spec.cwd, reserved).await?;
    if !is_setup && let Some(failure) = set_up_pod(job, &pod, &spec.cwd).await? {
        return Ok(Some(failure));
    }
    pod.begin(task, spec, None).await.map(|()| None)
}

/// Returns the run of the setup command, if it failed.
pub async fn set_up_pod(job: &Job<'_>, pod: &Pod<'_>, worktree: &Path) -> Result<Option<Ran>> {
    let started = now();
    Ok(jobs::pod::set_up(job, pod, worktree).await?.map(|(command, ran)| Ran {
        result: CheckResult { command, passed: false, duration_ms: now() - started, verification: None },
        is_setup: true,
        exit_code: ran.code,
        log: ran.log,
    }))
}

/// Stores the run among the task's verifications, if it belongs there.
pub async fn keep(job: &Job<'_>, occasion: Occasion, mut ran: Ran) -> Result<Ran> {
    let Job { engine, task, .. } = job;
    let is_setup = ran.is_setup;
    // A train's runs are kept once it is known whose they are. After setup, the check says all that there is to say.
    let is_kept = match occasion {
        Occasion::Worktree => true,
        Occasion::Landing | Occasion::Trial => false,
        _ => !(is_setup && ran.result.passed),
    };
    if is_kept {
        let mut tx = engine.store.write().await?;
        ran.result.verification = Some(
            verifications::keep(engine, &mut tx, &task.id, occasion, &ran.result, is_setup, &ran.log).await?,
        );
        tx.commit().await?;
    }
    Ok(ran)
}
