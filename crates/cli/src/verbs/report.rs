use coppice_api::calls::Report;
use coppice_api::{Result, Upload};

use crate::{App, show};

/// Say that this task is finished. An agent runs this from inside its task
#[derive(clap::Args)]
pub struct Args {
    /// What was done, for the reviewer
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    summary: Option<String>,
    /// It could not be done, or what was tested does not pass
    #[arg(long)]
    failed: bool,
    /// What this run cost, in dollars
    #[arg(long, value_name = "USD")]
    cost: Option<f64>,
    /// An image or a recording to show the reviewer. Keep it outside the worktree, or it is submitted too
    #[arg(long, value_name = "FILE")]
    attach: Vec<std::path::PathBuf>,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let report = Report {
        summary: args.summary,
        failed: Some(args.failed),
        cost_usd: args.cost,
        attachments: Upload::read_all(&args.attach)?,
    };
    app.out.print(&app.client.call_again(report).await?, show::line)
}
