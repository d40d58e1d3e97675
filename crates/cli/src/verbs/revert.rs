use coppice_api::calls::Revert;
use coppice_api::{Error, ErrorCode, Result, Task};
use coppice_core::State;

use crate::{App, follow, show};

/// Undo a landed task, with a new commit that is merged and checked like any other
#[derive(clap::Args)]
pub struct Args {
    id: String,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let queued = app.client.call(Revert { task: args.id }).await?;
    let is_it = |task: &Task, _: &[Task]| task.id == queued.id;
    let task = follow::until_settled(app, is_it, |task| task.state == State::Landing, false)
        .await?
        .pop()
        .unwrap_or(queued);
    match task.reverted {
        Some(_) => app.out.print(&task, show::line),
        None => Err(Error::new(
            ErrorCode::Git,
            task.reason.unwrap_or_default(),
            "Revert it with git, or start a task to undo it.",
        )),
    }
}
