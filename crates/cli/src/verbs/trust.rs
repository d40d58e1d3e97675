use std::io::IsTerminal;

use coppice_api::calls::{GetSettings, Trust};
use coppice_api::{Result, Settings};
use coppice_core::text;

use crate::{App, output};

/// Allow the setup and check commands in the repository's .coppice/project.toml, as they are now
#[derive(clap::Args)]
pub struct Args {
    /// Go on without them instead
    #[arg(long)]
    ignore: bool,
    /// The branch whose commands these are [default: the one checked out]
    #[arg(long, value_name = "BRANCH")]
    target: Option<String>,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let settings = app.client.call_again(GetSettings { target: args.target }).await?;
    let Some(trust) = &settings.trust else {
        return app.out.print(&settings.repository, |_| "The repository asks to run nothing.".into());
    };
    app.client.call(Trust { fingerprint: trust.fingerprint.clone(), trusted: !args.ignore }).await?;
    let verdict = if args.ignore { "These will not run" } else { "These may now run, until they change" };
    app.out.print(&settings.repository, |_| format!("{verdict}:\n{}", commands(&settings)))
}

/// On a terminal, asks about commands that the human has not yet decided on.
pub async fn offer(app: &App, target: Option<String>) -> Result<()> {
    if app.out.json || !std::io::stdin().is_terminal() {
        return Ok(());
    }
    // Whatever is wrong, the request that follows says it better.
    let Ok(settings) = app.client.call(GetSettings { target }).await else { return Ok(()) };
    match settings.trust.as_ref().filter(|trust| trust.trusted.is_none()) {
        Some(trust)
            if output::confirm(&format!(
                "This repository asks to run commands on your machine:\n{}Trust them?",
                commands(&settings)
            )) =>
        {
            app.client.call(Trust { fingerprint: trust.fingerprint.clone(), trusted: true }).await
        }
        _ => Ok(()),
    }
}

fn commands(Settings { repository, .. }: &Settings) -> String {
    let named = [("setup", &repository.setup), ("check", &repository.check)];
    named
        .iter()
        .filter_map(|(name, command)| Some(format!("  {name}: {}\n", text::inert(command.as_ref()?))))
        .collect()
}
