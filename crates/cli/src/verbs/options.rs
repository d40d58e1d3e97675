//! Options that several verbs share.

use coppice_api::calls::{ListAgents, SetUpAgent};
use coppice_api::{Error, ErrorCode, Result};
use coppice_core::Mode;

use crate::{App, output};

#[derive(clap::Args)]
pub struct AgentOptions {
    /// claude, codex, gemini, opencode, or one from config.toml
    #[arg(long, value_name = "NAME")]
    pub agent: Option<String>,
    /// The model, in the agent's own terms
    #[arg(long)]
    pub model: Option<String>,
    /// Run the agent in print mode, where it cannot ask for permission and exiting finishes it
    #[arg(long)]
    print: bool,
}

impl AgentOptions {
    pub fn mode(&self) -> Option<Mode> {
        self.print.then_some(Mode::Print)
    }

    /// On a terminal, offers the one-time step that the agent needs, if it needs one.
    pub async fn offer_setup(&self, app: &App) -> Result<()> {
        if app.out.json || !std::io::IsTerminal::is_terminal(&std::io::stdin()) || self.agent.is_none() {
            return Ok(());
        }
        let agents = app.client.call(ListAgents {}).await?;
        for agent in agents.into_iter().filter(|agent| Some(&agent.name) == self.agent.as_ref()) {
            let step = agent.problem.filter(|problem| problem.code == ErrorCode::Unsupported);
            if step.is_some_and(|step| output::confirm(&format!("{} Go ahead?", step.message))) {
                app.client.call(SetUpAgent { agent: agent.name }).await?;
            }
        }
        Ok(())
    }
}

#[derive(clap::Args)]
pub struct WorkOptions {
    /// The branch to start from and land on [default: the one checked out]
    #[arg(long, value_name = "BRANCH")]
    pub target: Option<String>,
    /// A shell command that the work must pass, before review and again before it lands
    #[arg(long, value_name = "CMD", allow_hyphen_values = true)]
    pub check: Option<String>,
    /// Stop an agent that runs for longer than this
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<u32>,
    /// Show live progress until the work needs you
    #[arg(long)]
    pub follow: bool,
    #[arg(long, hide = true)]
    sandbox: Option<String>,
}

impl WorkOptions {
    /// Asking for a sandbox must never lead to a run on the host.
    pub fn refuse_sandbox(&self) -> Result<()> {
        let refusal = |name| {
            Error::new(
                ErrorCode::Unsupported,
                format!("This version cannot run the sandbox `{name}`"),
                "Leave out --sandbox to run on the host.",
            )
        };
        self.sandbox.as_ref().map_or(Ok(()), |name| Err(refusal(name)))
    }
}
