use coppice_api::Result;
use coppice_api::calls::Restore;
use coppice_core::task::Action;

use super::selection::Selection;
use crate::App;

/// Bring back closed tasks, or the worktrees of merged ones. Everything that was in them comes back too
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    tasks: Selection,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let ids = args.tasks.allowing(app, Action::Restore).await?;
    super::print_chosen(
        app,
        &args.tasks,
        super::each(ids, async |task| app.client.call(Restore { task }).await).await,
    )
}
