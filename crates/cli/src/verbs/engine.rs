use std::time::Duration;

use coppice_api::calls::{GetEngineStatus, StopAll, StopEngine};
use coppice_api::{Client, EngineStatus, ErrorCode, Result};
use coppice_core::text;
use serde_json::json;

use crate::App;

/// Look at, start or stop the engine, which runs the tasks
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Say whether it is running, without starting it
    Status,
    /// Start it, if it is not running
    Start,
    /// End it. Agents carry on, and any command starts it again
    Stop {
        /// First stop every agent and every queued task, in all projects
        #[arg(long)]
        all: bool,
    },
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let running = Client { on_demand: false, ..app.client.clone() };
    let mut absence = "The engine is not running.".to_owned();
    let status = match args.action {
        Action::Status => status(&running).await?,
        Action::Start => Some(app.client.call_again(GetEngineStatus {}).await?),
        Action::Stop { all } => {
            let stopped = if all { app.client.call_again(StopAll {}).await? } else { Vec::new() };
            let tasks = match all {
                true => format!("So has the work of {}.", text::count(stopped.len(), "task")),
                false => "Any agents carry on.".into(),
            };
            if stop(&running).await? {
                absence = format!("The engine has stopped. {tasks}");
            }
            None
        }
    };
    let Some(status) = status else {
        return app.out.print(&json!({ "running": false, "pid": null }), |_| absence);
    };
    let mut described = json!(status);
    described["running"] = true.into();
    let agents = text::count(status.agents as usize, "agent");
    let busy = text::count(status.busy as usize, "busy task");
    app.out.print(&described, |_| {
        format!(
            "The engine is running (pid {}) with {agents} and {busy}.\nData: {}\nConfig: {}",
            status.pid, status.home, status.config
        )
    })
}

async fn status(running: &Client) -> Result<Option<EngineStatus>> {
    match running.call(GetEngineStatus {}).await {
        Err(error) if error.code == ErrorCode::EngineUnavailable => Ok(None),
        status => status.map(Some),
    }
}

/// Returns whether one was running.
async fn stop(running: &Client) -> Result<bool> {
    let Some(old) = status(running).await? else { return Ok(false) };
    running.call(StopEngine {}).await?;
    // It is gone once its lock is free, or a window or an agent has already started the next one.
    let is_free = || {
        running.link.is_some()
            || std::fs::File::open(running.home.engine_lock())
                .is_ok_and(|lock| lock.try_lock_shared().is_ok())
    };
    for _ in 0..3000 {
        if is_free()
            || status(running)
                .await?
                .is_some_and(|new| (new.pid, new.started_at) != (old.pid, old.started_at))
        {
            break;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    Ok(true)
}
