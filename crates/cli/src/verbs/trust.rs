use std::io::IsTerminal;
use std::path::PathBuf;

use coppice_api::calls::{GetFileTrust, GetSettings, Trust};
use coppice_api::{Result, TrustState};
use coppice_core::text;

use crate::{App, input, output};

/// Allow the commands in the repository's own settings. They are in .coppice/project.toml, and are allowed as they
/// are now
#[derive(clap::Args)]
pub struct Args {
    /// Instead, allow what this pipeline's or sandbox's file asks for
    file: Option<PathBuf>,
    /// Go on without them instead
    #[arg(long)]
    ignore: bool,
    /// The branch whose commands these are [default: the one checked out]
    #[arg(long, value_name = "BRANCH")]
    target: Option<String>,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let trust = match args.file {
        Some(file) => app.client.call_again(GetFileTrust { file: input::located(app, &file) }).await?,
        None => app.client.call_again(GetSettings { target: args.target }).await?.trust,
    };
    let Some(trust) = trust else { return app.out.print(&(), |()| "It asks to run nothing.".into()) };
    app.client.call(Trust { fingerprint: trust.fingerprint.clone(), trusted: !args.ignore }).await?;
    let verdict = if args.ignore { "These will not run" } else { "These may now run, until they change" };
    app.out.print(&TrustState { trusted: Some(!args.ignore), ..trust }, |trust| {
        format!("{verdict}:\n{}", asks(trust))
    })
}

/// On a terminal, asks about commands that the human has not yet decided on.
pub async fn offer(app: &App, target: Option<String>) -> Result<()> {
    if app.out.json || !std::io::stdin().is_terminal() {
        return Ok(());
    }
    // Whatever is wrong, the request that follows says it better.
    let Ok(settings) = app.client.call(GetSettings { target }).await else { return Ok(()) };
    let question = |trust: &TrustState| {
        format!("This repository asks to run commands on your machine:\n{}Trust them?", asks(trust))
    };
    match settings.trust.filter(|trust| trust.trusted.is_none() && output::confirm(&question(trust))) {
        Some(trust) => app.client.call(Trust { fingerprint: trust.fingerprint, trusted: true }).await,
        None => Ok(()),
    }
}

fn asks(trust: &TrustState) -> String {
    trust.asks.iter().map(|line| format!("  {}\n", text::inert(line))).collect()
}
