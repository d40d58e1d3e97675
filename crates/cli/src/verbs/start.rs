use coppice_api::Result;
use coppice_api::calls::{EditTask, SetLimits};
use coppice_core::State;

use super::selection::Selection;
use crate::App;

/// Start queued tasks without waiting for their dependencies. The limit on how many run at once still holds
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    tasks: Selection,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let ids = args.tasks.those(app, |task| task.state == State::Queued && !task.after.is_empty()).await?;
    let start = async |task| {
        let task = app.client.call(EditTask { task, after: Some(Vec::new()), ..EditTask::default() }).await?;
        app.client
            .call(SetLimits { first: vec![task.id.0.clone()], ..SetLimits::default() })
            .await
            .map(|()| task)
    };
    super::print_chosen(app, &args.tasks, super::each(ids, start).await)
}
