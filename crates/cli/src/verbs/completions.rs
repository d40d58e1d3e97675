use clap::CommandFactory;
use coppice_api::Result;

use crate::App;

/// Print tab completions for a shell
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  coppice completions bash > ~/.local/share/bash-completion/completions/coppice"
)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "coppice", &mut script);
    app.out.verbatim(&String::from_utf8_lossy(&script));
    Ok(())
}
