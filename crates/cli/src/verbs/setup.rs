use coppice_api::Result;
use coppice_api::calls::SetUpAgent;

use crate::App;

/// Agree to the one-time step that an agent needs. `doctor` says what it is
#[derive(clap::Args)]
pub struct Args {
    agent: String,
}

pub async fn run(app: &App, Args { agent }: Args) -> Result<()> {
    app.client.call(SetUpAgent { agent: agent.clone() }).await?;
    app.out.print(&serde_json::json!({ "set_up": agent }), |_| format!("{agent} needs no further set-up."))
}
