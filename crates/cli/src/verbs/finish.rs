use coppice_api::Result;
use coppice_api::calls::Finish;
use coppice_core::task::Action;

use super::selection::Selection;
use crate::App;

/// Send tasks' work to review as it stands. It does not wait for their agents to report
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    tasks: Selection,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let ids = args.tasks.allowing(app, Action::Finish).await?;
    super::print_each(app, super::each(ids, async |task| app.client.call(Finish { task }).await).await)
}
