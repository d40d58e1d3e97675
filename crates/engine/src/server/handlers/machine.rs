//! The engine, the agents, and whether the machine is fit to run them.

use coppice_api::calls::*;
use coppice_api::{AgentInfo, EngineStatus, Finding};
use coppice_core::Result;

use crate::agents::Agent;
use crate::server::{agent_list, bug_report, doctor};
use crate::tasks::caller::Context;

pub async fn engine_status(cx: &Context, _: GetEngineStatus) -> Result<EngineStatus> {
    let active = cx.store.read().await?.active_tasks().await?;
    Ok(EngineStatus {
        pid: std::process::id(),
        started_at: cx.started_at,
        version: env!("CARGO_PKG_VERSION").into(),
        home: cx.home.data().display().to_string(),
        config: cx.home.config_file().display().to_string(),
        agents: active.iter().filter(|task| task.has_process()).count() as u32,
        busy: active.iter().filter(|task| task.state().is_busy()).count() as u32,
    })
}

/// The server stops the engine once it has sent the reply.
pub async fn engine_stop(_: &Context, _: StopEngine) -> Result<()> {
    Ok(())
}

pub async fn set_up_agent(cx: &Context, request: SetUpAgent) -> Result<()> {
    let agent = Agent::named(&request.agent, &cx.fresh_config()?, &cx.program)?
        .within(&cx.environment(None).await?.into());
    agent
        .one_time_step()
        .iter()
        .flat_map(|step| &step.files)
        .try_for_each(|(path, text)| crate::support::files::write(path, text))
}

pub async fn agents(cx: &Context, _: ListAgents) -> Result<Vec<AgentInfo>> {
    agent_list::list(cx).await
}

pub async fn doctor(cx: &Context, _: Doctor) -> Result<Vec<Finding>> {
    doctor::findings(cx).await
}

pub async fn bug_report(cx: &Context, _: GetBugReport) -> Result<String> {
    bug_report::gather(cx).await
}
