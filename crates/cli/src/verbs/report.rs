use coppice_api::Result;
use coppice_api::calls::Report;

use crate::{App, show};

/// From inside a task: say that it is finished
#[derive(clap::Args)]
pub struct Args {
    /// What was done, for the reviewer
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    summary: Option<String>,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    app.out.print(&app.client.call_again(Report { summary: args.summary }).await?, show::line)
}
