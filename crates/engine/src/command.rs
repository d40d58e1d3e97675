//! Runs a project's setup or check command, under a holder like any agent: its log is bounded,
//! and ending it ends everything that it started.

use std::path::{Path, PathBuf};
use std::time::Duration;

use coppice_api::CheckResult;
use coppice_core::{Error, ErrorCode, Result, TaskId, text};
use coppice_terminal::protocol::Spec;
use coppice_terminal::{Holder, Record, Signal};

use crate::engine::Engine;
use crate::store::{TaskRow, now};
use crate::{environment, holder, sandbox};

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

/// A command whose holder is killed has neither passed nor failed, so it is run again.
pub async fn run(engine: &Engine, task: &TaskRow, command: &str, folder: &Path, line: &str) -> Result<Ran> {
    for _ in 0..MOST_INTERRUPTIONS {
        if let Some(ran) = run_once(engine, task, command, folder, line).await? {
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
    engine: &Engine,
    task: &TaskRow,
    command: &str,
    folder: &Path,
    line: &str,
) -> Result<Option<Ran>> {
    abandon(engine, task, line).await;
    let (record, socket, started) =
        (engine.home.task(&task.id).join(line), socket(engine, task, line), now());
    let _ = std::fs::remove_dir_all(&record);
    // Nobody is there to page or to answer. It runs the agent's code, so the task's name bars it from approving.
    let mut env = environment::variables(engine, task, task.search_path.as_deref());
    env.extend(
        [("CI", "true"), ("PAGER", "cat"), ("GIT_PAGER", "cat")]
            .map(|(name, value)| (name.into(), value.into())),
    );
    let argv = ["/bin/sh", "-c", &format!("exec </dev/null\n{command}")].map(str::to_owned).into();
    let spec = Spec {
        argv,
        cwd: folder.into(),
        env,
        folder: record.clone(),
        socket: socket.clone(),
        ..Spec::default()
    };
    holder::start(engine, &sandbox::confine(engine, task, line, spec, None).await?).await?;

    let (limit, holder) = (engine.config()?.check_timeout_s.get(), Holder::at(socket.clone()));
    let ended = async {
        if let Ok(mut watch) = holder.watch().await {
            while watch.grew().await {}
        }
    };
    let timed_out = tokio::time::timeout(Duration::from_secs(limit.into()), ended).await.is_err();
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
    if timed_out {
        log += &format!("\n(Stopped after {limit} s: check_timeout_s.)");
    }
    crate::files::write(&log_path(engine, &task.id), &log)?;
    let result = CheckResult { command: command.into(), passed, duration_ms: now() - started };
    Ok(Some(Ran { result, log_tail: text::tail(&log, LOG_FOR_AGENT).into() }))
}
