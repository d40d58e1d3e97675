use coppice_api::Result;
use coppice_api::calls::Close;
use coppice_core::task::Action;

use super::selection::Selection;
use crate::App;

/// Stop tasks, and move their worktrees to the trash. `restore` undoes it
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    tasks: Selection,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let ids = args.tasks.allowing(app, Action::Close).await?;
    super::print_each(app, super::each(ids, async |task| app.client.call(Close { task }).await).await)
}
