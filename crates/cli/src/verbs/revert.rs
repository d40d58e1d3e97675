use coppice_api::calls::Revert;
use coppice_api::{Error, ErrorCode, Result, Task};
use coppice_core::State;
use coppice_core::task::Action;

use super::selection::Selection;
use crate::{App, follow};

/// Undo tasks that have been merged. Each gets a new commit, which is checked and merged like any other
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    tasks: Selection,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let mut ids = args.tasks.allowing(app, Action::Revert).await?;
    // A later task may build on an earlier one.
    ids.reverse();
    super::print_chosen(app, &args.tasks, super::each(ids, async |id| revert(app, id).await).await)
}

async fn revert(app: &App, id: String) -> Result<Task> {
    let queued = app.client.call(Revert { task: id }).await?;
    let is_it = |task: &Task, _: &[Task]| task.id == queued.id;
    let task = follow::until_settled(app, is_it, |task| task.state == State::Landing, false)
        .await?
        .pop()
        .unwrap_or(queued);
    match task.reverted {
        Some(_) => Ok(task),
        None => Err(Error::new(
            ErrorCode::Git,
            task.reason.unwrap_or_default(),
            "Revert it with git, or start a task to undo it.",
        )),
    }
}
