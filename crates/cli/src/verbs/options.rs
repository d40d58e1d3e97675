//! Options that several verbs share.

use std::path::PathBuf;

use coppice_api::calls::{ListAgents, SetUpAgent};
use coppice_api::{ErrorCode, Result};
use coppice_core::Mode;
use coppice_core::gate::Gate;
use coppice_core::sandbox::UNATTENDED;

use crate::{App, input, output};

#[derive(clap::Args)]
pub struct AgentOptions {
    /// claude, codex, gemini, opencode, another that `coppice doctor` lists, or one from config.toml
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
        if app.out.json
            || app.client.origin.automated
            || !std::io::IsTerminal::is_terminal(&std::io::stdin())
            || self.agent.is_none()
        {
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
    #[command(flatten)]
    pub place: PlaceOptions,
}

#[derive(clap::Args)]
pub struct PlaceOptions {
    /// Run in this sandbox, from config.toml or .coppice/sandboxes/
    #[arg(long, value_name = "NAME")]
    sandbox: Option<String>,
    /// Run in a sandbox that has your toolchains and none of your keys, with permission prompts off
    #[arg(long, conflicts_with = "sandbox")]
    unattended: bool,
}

impl PlaceOptions {
    pub fn sandbox(self) -> Option<String> {
        self.sandbox.or(self.unattended.then(|| UNATTENDED.into()))
    }
}

/// On a terminal, asks what the human has to agree to before tasks can start.
pub async fn offer(app: &App, agent: &AgentOptions, target: &Option<String>) -> Result<()> {
    agent.offer_setup(app).await?;
    super::trust::offer(app, target.clone()).await
}

#[derive(clap::Args)]
#[command(next_help_heading = "What a result must pass")]
pub struct GateOptions {
    /// A command, or a check's name
    #[arg(long, value_name = "CMD", allow_hyphen_values = true)]
    gate: Option<String>,
    /// A JSON Schema's file
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// A type in .coppice/types/, which another agent judges
    #[arg(long = "type", value_name = "NAME")]
    type_name: Option<String>,
    /// Criteria for that judge, in your own words
    #[arg(long, value_name = "TEXT")]
    criteria: Option<String>,
    /// The agent that judges
    #[arg(long, value_name = "AGENT")]
    judge: Option<String>,
}

impl GateOptions {
    pub fn read(self) -> Result<Option<Gate>> {
        let Self { gate: check, schema, type_name, criteria, judge: agent } = self;
        let gate = Gate {
            check,
            schema: schema.as_deref().map(input::json).transpose()?,
            type_name,
            criteria,
            agent,
            model: None,
        };
        Ok(Some(gate).filter(|gate| *gate != Gate::default()))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Among other tasks")]
pub struct PartOptions {
    /// Give it this task's result, or this share, as a file. May be repeated
    #[arg(long = "input", value_name = "ID")]
    pub inputs: Vec<String>,
    /// Continue this task's finished work, before it lands
    #[arg(long, value_name = "ID")]
    pub from: Option<String>,
    /// A path that it changes. Tasks whose paths overlap take turns. May be repeated
    #[arg(long, value_name = "PATH")]
    writes: Vec<String>,
    /// Keep only what it says; nothing goes to review
    #[arg(long, conflicts_with = "writes")]
    read_only: bool,
    /// Take a place in this pool, such as gpu. May be repeated
    #[arg(long = "resource", value_name = "POOL")]
    pub resources: Vec<String>,
    /// Try up to N times, each with the feedback on the last
    #[arg(long, value_name = "N")]
    pub attempts: Option<u32>,
}

impl PartOptions {
    pub fn writes(&self) -> Option<Vec<String>> {
        Some(self.writes.clone()).filter(|paths| self.read_only || !paths.is_empty())
    }
}

#[derive(clap::Args)]
pub struct Allowance {
    /// Start nothing more once this many dollars are spent in all
    #[arg(long, value_name = "USD")]
    pub budget: Option<f64>,
    /// Stop whatever is unfinished this long from now
    #[arg(long, value_name = "SECONDS")]
    pub deadline: Option<u32>,
}
