//! Gets a pod ready for one of a task's programs: with its worktree, and with the project set up there.

use std::path::Path;
use std::time::Duration;

use coppice_core::{Result, State};
use coppice_pod::{Reserved, SetUp};
use coppice_terminal::Phase;
use coppice_terminal::protocol::Spec;

use super::{Job, shell_command};
use crate::engine::Engine;
use crate::sandbox::pod::{self, Pod};
use crate::store::{Ending, TaskRow};
use crate::support::running_time;

/// For a command. It waits for as long as it takes, since nothing that is in the way is the task's fault.
pub async fn wait_for_one(engine: &Engine, task: &TaskRow, line: &str) -> Result<Reserved> {
    loop {
        match pod::reserve(engine, task, line).await {
            Ok(reserved) => return Ok(reserved),
            Err(trouble) => {
                if !trouble.needs_human() {
                    make_room(engine, task).await?;
                }
                engine.pods.rest(&trouble).await;
            }
        }
    }
}

/// Agents that have reported could fill a quota, and their checks would then wait for ever.
async fn make_room(engine: &Engine, task: &TaskRow) -> Result<()> {
    let has_finished = |task: &TaskRow| {
        task.has_process()
            && task.run.ending.is_none()
            && !matches!(task.state(), State::Running | State::Queued)
    };
    if has_finished(&engine.store.task(&task.id).await?) {
        let end = |task: &mut TaskRow| {
            let status = &task.run.observed.status;
            if has_finished(task) && status.phase.is_ready() {
                task.run.ending = Some(Ending::Park);
            } else if has_finished(task) && status.phase == Phase::Unknown {
                task.end_agent();
            }
        };
        engine.store.update(&task.id, end).await?;
    }
    Ok(())
}

/// Runs the project's setup command, if it has one. Returns the command and its run, if that failed.
pub async fn set_up(job: &Job<'_>, pod: &Pod<'_>, worktree: &Path) -> Result<Option<(String, SetUp)>> {
    let Some(setup) = job.task.settings.setup.clone().filter(|_| !job.task.is_interview()) else {
        return Ok(None);
    };
    let spec = Spec {
        argv: shell_command(&setup, None),
        cwd: worktree.into(),
        env: job.command_variables(worktree).await?.into_iter().collect(),
        ..Spec::default()
    };
    let limit = job.engine.config()?.check_timeout_s.get();
    let late = || SetUp {
        code: None,
        log: format!("(Stopped after {limit} s: check_timeout_s.)"),
        is_out_of_memory: false,
    };
    let ran = running_time::timeout(Duration::from_secs(limit.into()), pod.set_up(spec)).await;
    let mut ran = ran.transpose()?.unwrap_or_else(late);
    if ran.is_out_of_memory {
        ran.log += &format!("\n(It {}.)", pod::out_of_memory(job.engine, &job.task));
    }
    Ok((ran.code != Some(0)).then_some((setup, ran)))
}
