use coppice_api::Result;
use coppice_api::calls::Adopt;
use coppice_core::text;

use crate::App;

/// Have a coordinator agent supervise a batch
#[derive(clap::Args)]
pub struct Args {
    /// The batch's id, as `show` gives it for any of its tasks
    batch: String,
    coordinator: String,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let tasks = app.client.call(Adopt { batch: args.batch, coordinator: Some(args.coordinator) }).await?;
    app.out.print(&tasks, |tasks| format!("It now supervises {}.", text::count(tasks.len(), "task")))
}
