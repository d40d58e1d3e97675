use coppice_api::Result;
use coppice_api::calls::Restore;

use crate::{App, show};

/// Bring a closed task back, with everything that was in its worktree
#[derive(clap::Args)]
pub struct Args {
    id: String,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    app.out.print(&app.client.call(Restore { task: args.id }).await?, show::line)
}
