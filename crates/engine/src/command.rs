//! Runs a project's setup or check command, under a holder like any agent: its log is bounded,
//! and ending it ends everything that it started.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use coppice_api::CheckResult;
use coppice_core::{Error, ErrorCode, Result, TaskId, text};
use coppice_git::{Fence as _, Worktree};
use coppice_terminal::protocol::Spec;
use coppice_terminal::{Holder, Record, Signal};

use crate::engine::{Engine, explain};
use crate::fence::Fence;
use crate::job::{self, Job};
use crate::store::{TaskRow, now};
use crate::{holder, sandbox};

/// A task has two lines of commands, each of which runs one at a time: its own, and those of gates.
pub const OWN: &str = "cmd";
pub const GATE: &str = "gate";

const MOST_INTERRUPTIONS: u32 = 5;
const LOG_FOR_AGENT: usize = 6000;

pub struct Ran {
    pub result: CheckResult,
    pub log_tail: String,
}

/// The output of the task's latest command.
pub fn log_path(engine: &Engine, task: &TaskId) -> PathBuf {
    engine.home.task(task).join("check.log")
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
        let _ = holder::end_leftovers(engine, socket).await;
    }
    let _ = sandbox::release(engine, task, line).await;
}

/// Ends every task's command. One that outlived its engine would run on in a folder that is given to another task.
pub async fn abandon_all(engine: &Engine) {
    let sockets = engine.home.engine_socket().with_file_name("").read_dir().into_iter().flatten().flatten();
    for name in sockets.filter_map(|entry| entry.file_name().into_string().ok()).collect::<Vec<_>>() {
        let owner = name.strip_suffix(".sock").and_then(|stem| stem.rsplit_once('-'));
        if let Some((id, line @ (OWN | GATE))) = owner
            && let Ok(task) = engine.store.task(&TaskId(id.into())).await
        {
            abandon(engine, &task, line).await;
        }
    }
}

/// Runs `command` at the top of the worktree, or `within` it. It gets a shadow of the git folder.
pub async fn run(
    job: &Job<'_>,
    command: &str,
    worktree: &Worktree,
    within: Option<&str>,
    line: &str,
) -> Result<Ran> {
    let own = worktree.clone();
    // A sandbox has a private git folder already.
    let shadow = job.git(move || (!own.guarded).then(|| own.shadow()).transpose()).await?;
    let git_folders: Vec<_> =
        shadow.iter().flat_map(|shadow| [shadow.folder.clone(), shadow.modules.clone()]).collect();
    // A command whose holder is killed has neither passed nor failed, so it is run again.
    for _ in 0..MOST_INTERRUPTIONS {
        if let Some(ran) = Box::pin(run_once(job, command, worktree, &git_folders, within, line)).await? {
            return Ok(ran);
        }
    }
    let message =
        format!("`{command}` was interrupted {MOST_INTERRUPTIONS} times: something is killing its holder");
    Err(Error::new(
        ErrorCode::WrongState,
        message,
        "See whether the machine is out of memory, then try again.",
    ))
}

async fn run_once(
    job: &Job<'_>,
    command: &str,
    worktree: &Worktree,
    git_folders: &[PathBuf],
    within: Option<&str>,
    line: &str,
) -> Result<Option<Ran>> {
    let Job { engine, task, .. } = job;
    abandon(engine, task, line).await;
    let (record, socket, started) =
        (engine.home.task(&task.id).join(line), socket(engine, task, line), now());
    let _ = std::fs::remove_dir_all(&record);
    // Nobody is there to page or to answer. It runs the agent's code, so the task's name bars it from approving.
    let mut env = job.variables(&worktree.path).await?;
    env.extend(
        [("CI", "true"), ("PAGER", "cat"), ("GIT_PAGER", "cat")]
            .map(|(name, value)| (name.into(), value.into())),
    );
    let fence = Fence::around(job, &worktree.path, &env)?.map(Arc::new);
    let (own, git_folders) = (fence.clone(), git_folders.to_vec());
    let prefix = engine.blocking(move || own.map(|fence| fence.prefix(&git_folders)).transpose()).await?;
    let mut argv = prefix.map_err(|why| explain(coppice_git::Error::Unconfinable(why)))?.unwrap_or_default();
    let script = format!("exec </dev/null\ncd \"./$1\" && shift || exit\n{command}");
    argv.extend(["/bin/sh", "-c", &script, "sh", within.unwrap_or_default()].map(str::to_owned));
    let spec = Spec {
        argv,
        cwd: worktree.path.clone(),
        env: env.into_iter().collect(),
        replaces_env: true,
        folder: record.clone(),
        socket: socket.clone(),
        ..Spec::default()
    };
    holder::start(engine, &sandbox::confine(engine, task, line, &worktree.path, spec, None).await?).await?;

    let (limit, holder) = (engine.config()?.check_timeout_s.get(), Holder::at(socket.clone()));
    let ended = async {
        if let Ok(mut watch) = holder.watch().await {
            while watch.grew().await {}
        }
    };
    let timed_out = tokio::select! {
        ended = tokio::time::timeout(Duration::from_secs(limit.into()), ended) => ended.is_err(),
        () = job.control.stopped() => {
            job.control.count_ended(holder::end(holder).await);
            abandon(engine, task, line).await;
            return Err(job::stopped());
        }
    };
    if timed_out {
        holder::end(holder).await;
    }
    let record = Record::at(record);
    let signals = record.signals(0).unwrap_or_default().0;
    let code = signals.iter().find_map(|signal| match signal {
        Signal::Exited { code, .. } => *code,
        _ => None,
    });
    let passed = !timed_out && code == Some(0);
    if !record.has_ended() {
        holder::end_leftovers(engine, socket).await?;
        if !timed_out {
            return Ok(None);
        }
    }
    let mut log = engine.blocking(move || record.last_text()).await?;
    if let Some(code) = code.filter(|code| *code != 0 && log.is_empty()) {
        log = format!("(It printed nothing, and exited with code {code}.)");
    }
    if let Some(starved) = sandbox::release(engine, task, line).await?.filter(|_| !passed) {
        log += &format!("\n(It {starved}.)");
    }
    if let Some(fence) = fence.filter(|_| !passed) {
        log += &fence.explain(&log);
    }
    if timed_out {
        log += &format!("\n(Stopped after {limit} s: check_timeout_s.)");
    }
    crate::files::write(&log_path(engine, &task.id), &log)?;
    let result = CheckResult { command: command.into(), passed, duration_ms: now() - started };
    Ok(Some(Ran { result, log_tail: text::tail(&log, LOG_FOR_AGENT).into() }))
}
