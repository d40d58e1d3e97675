//! One run of one task's agent, from launch to exit. A single loop follows the holder's record
//! and acts on it, so nothing that concerns one agent can race with anything else that does.

mod attend;
pub mod cluster;
mod decided;
mod deliver;
pub mod dialog;
pub mod doing;
mod exit;
pub mod false_start;
mod idle;
mod inputs;
mod launch;
pub mod limit;
mod observe;
pub mod pod;
mod prompt;
mod retry;
pub mod transcript;
pub mod turns;

use std::time::Duration;

use coppice_core::{Result, TaskId};
use coppice_terminal::Watch;
pub use observe::forget_dialog;
pub use prompt::history;

use self::launch::Launched;
use crate::agents::Agent;
use crate::engine::Engine;
use crate::store::{Process, TaskRow};

pub async fn supervise(engine: &Engine, id: &TaskId) -> Result<()> {
    let mut commits = engine.store.commits();
    let task = engine.store.task(id).await?;
    if !task.has_process() {
        return Ok(());
    }
    let mut trusting = None;
    if task.run.process == Process::Starting && !engine.record(&task).was_claimed() {
        match Box::pin(launch::launch(engine, task.clone(), &mut trusting)).await {
            Ok(Launched::Started) => {}
            launched => return exit::conclude(engine, id, launched).await,
        }
    }
    let mut watch = connect(engine, &task).await;
    loop {
        commits.catch_up();
        let task = observe::apply_record(engine, id).await?;
        if task.run.observed.exit.is_some() {
            break;
        }
        if task.run.observed.worked {
            drop(trusting.take());
        }
        let Some(holder) = &mut watch else { break };
        let next = attend::next_step(engine, task.clone()).await?;
        let wake_at = next.time();
        tokio::select! {
            grew = holder.grew() => if !grew {
                watch = connect(engine, &task).await;
            },
            () = commits.touching(id) => {}
            () = next.passed() => {}
        }
        attend::allow_for_sleep(engine, &task, wake_at).await?;
    }
    // A holder whose end goes unacknowledged takes the engine for dead.
    if let Some(watch) = &mut watch {
        while watch.grew().await {}
    }
    exit::conclude(engine, id, Ok(Launched::Started)).await
}

/// `None` once the holder has finished or gone.
async fn connect(engine: &Engine, task: &TaskRow) -> Option<Watch> {
    let record = engine.record(task);
    while record.is_held() && !record.has_ended() {
        match engine.holder(task).watch().await {
            Ok(watch) => return Some(watch),
            // It holds its lock a moment before it listens.
            Err(_) => tokio::time::sleep(Duration::from_millis(20)).await,
        }
    }
    None
}

pub fn agent_of(engine: &Engine, task: &TaskRow) -> Result<Agent> {
    Agent::named(&task.agent, &engine.config()?, &engine.program)
}

/// The same, with the task's environment.
pub fn agent_within(engine: &Engine, task: &TaskRow) -> Result<Agent> {
    Ok(agent_of(engine, task)?.within(&crate::environment::stored::load(&engine.home, task)?.into()))
}

/// Whether the task runs one of the CLIs that Coppice knows, or one that speaks the Agent Client Protocol.
pub fn is_real_cli(engine: &Engine, task: &TaskRow) -> bool {
    agent_of(engine, task).is_ok_and(|agent| agent.driver().is_some())
}
