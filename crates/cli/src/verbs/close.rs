use coppice_api::Result;
use coppice_api::calls::Close;

use crate::App;

/// Stop tasks and put their worktrees away. `restore` undoes it
#[derive(clap::Args)]
pub struct Args {
    #[arg(required = true)]
    ids: Vec<String>,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    super::print_each(app, super::each(args.ids, async |task| app.client.call(Close { task }).await).await)
}
