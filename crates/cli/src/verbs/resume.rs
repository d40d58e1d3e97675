use coppice_api::Result;
use coppice_api::calls::Resume;
use coppice_core::State;
use coppice_core::task::Action;

use super::selection::Selection;
use crate::App;

/// Start stopped or failed tasks again. They go on from where they left off, with the current settings
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    tasks: Selection,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let ids = args
        .tasks
        .those(app, |task| task.actions.contains(&Action::Resume) && task.state != State::Running)
        .await?;
    super::print_each(app, super::each(ids, async |task| app.client.call(Resume { task }).await).await)
}
