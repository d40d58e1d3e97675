//! Runs a check command, under a holder like any agent: its log is bounded, and ending it ends
//! everything that it started.

use std::path::PathBuf;
use std::time::Duration;

use coppice_api::{CheckResult, env};
use coppice_core::{Result, TaskId, text};
use coppice_git::Worktree;
use coppice_terminal::protocol::{Request, Spec};
use coppice_terminal::{Holder, Record, Signal};

use crate::engine::Engine;
use crate::run;
use crate::store::{TaskRow, now};

const LOG_FOR_AGENT: usize = 6000;

pub struct Checked {
    pub result: CheckResult,
    pub log_tail: String,
}

/// The output of the task's latest check.
pub fn log_path(engine: &Engine, task: &TaskId) -> PathBuf {
    engine.home.task(task).join("check.log")
}

/// Runs of agents count from 1, so 0 is free for the check.
fn socket(engine: &Engine, task: &TaskRow) -> PathBuf {
    engine.home.holder_socket(&task.id, 0)
}

/// Ends the task's check, if one is running.
pub async fn abandon(engine: &Engine, task: &TaskRow) -> Result<()> {
    let holder = Holder::at(socket(engine, task));
    if let Ok(mut watch) = holder.watch().await {
        let _ = holder.ask(Request::Stop).await;
        while watch.grew().await {}
    }
    Ok(())
}

pub async fn run(engine: &Engine, task: &TaskRow, command: &str, worktree: &Worktree) -> Result<Checked> {
    abandon(engine, task).await?;
    let (folder, socket, started) = (engine.home.task(&task.id).join("check"), socket(engine, task), now());
    let _ = std::fs::remove_dir_all(&folder);
    // The command runs the agent's code, so it gets the task's name, which bars it from approving.
    let mut env = vec![
        (env::TASK.into(), task.id.0.clone()),
        ("CI".into(), "true".into()),
        ("PAGER".into(), "cat".into()),
        ("GIT_PAGER".into(), "cat".into()),
    ];
    env.extend(task.search_path.clone().map(|path| ("PATH".into(), path)));
    let argv = ["/bin/sh", "-c", &format!("exec </dev/null\n{command}")].map(str::to_owned).into();
    let spec = Spec {
        argv,
        cwd: worktree.path.clone(),
        env,
        folder: folder.clone(),
        socket: socket.clone(),
        ..Spec::default()
    };
    run::start_holder(engine, &spec).await?;

    let limit = engine.config()?.check_timeout_s.get();
    let ended = async {
        if let Ok(mut watch) = Holder::at(socket.clone()).watch().await {
            while watch.grew().await {}
        }
    };
    let timed_out = tokio::time::timeout(Duration::from_secs(limit.into()), ended).await.is_err();
    if timed_out {
        abandon(engine, task).await?;
    }
    let record = Record::at(folder);
    let signals = record.signals(0).unwrap_or_default().0;
    let passed =
        !timed_out && signals.iter().any(|signal| matches!(signal, Signal::Exited { code: Some(0), .. }));
    if !record.has_ended() {
        run::end_leftovers(engine, socket).await?;
    }
    let mut log = engine.blocking(move || record.last_text()).await?;
    if timed_out {
        log += &format!("\n(Stopped after {limit} s: check_timeout_s.)");
    }
    run::write_file(&log_path(engine, &task.id), &log)?;
    let result = CheckResult { command: command.into(), passed, duration_ms: now() - started };
    Ok(Checked { result, log_tail: text::tail(&log, LOG_FOR_AGENT).into() })
}
