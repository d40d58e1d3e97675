use std::time::Duration;

use coppice_api::calls::{GetOverview, GetTask};
use coppice_api::{Error, ErrorCode, Result, Task};
use coppice_core::{Role, State, TaskId};

use super::selection::Selection;
use crate::{App, follow, show};

const LAST_LOOK: Duration = Duration::from_secs(5);

/// Wait until tasks have stopped working. It returns when no worker is queued, running, checking or landing. Tasks
/// that are named include those below them
#[derive(clap::Args)]
pub struct Args {
    /// Give up, and fail, after this long
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<f64>,
    /// Show progress meanwhile
    #[arg(long)]
    follow: bool,
    #[command(flatten)]
    tasks: Selection,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let limit = args.timeout.map(Duration::try_from_secs_f64).transpose();
    let limit = limit
        .map_err(|_| Error::invalid("That timeout is not a length of time", "Give a number of seconds."))?;
    let mut ids = Vec::new();
    let mut batches = Vec::new();
    let named =
        if args.tasks.has_states() { args.tasks.those(app, |_| true).await? } else { args.tasks.ids.clone() };
    let known =
        if named.is_empty() { Vec::new() } else { app.client.call_again(GetOverview::RECENT).await?.batches };
    for task in named {
        match known.iter().find(|batch| batch.id.0 == task) {
            Some(batch) => batches.push(batch.id.clone()),
            None => ids.push(app.client.call_again(GetTask { task }).await?.task.id),
        }
    }
    let own = std::env::var(coppice_api::env::TASK).ok().map(TaskId);
    let is_chosen = |task: &Task| {
        ids.contains(&task.id) || task.batch.as_ref().is_some_and(|batch| batches.contains(batch))
    };
    let wanted = |task: &Task, all: &[Task]| {
        let parent = |task: &&Task| all.iter().find(|other| Some(&other.id) == task.parent.as_ref());
        let is_named = args.tasks.is_empty() || std::iter::successors(Some(task), parent).any(is_chosen);
        // A coordinator that was named is waited for until it has children to wait for instead.
        let stands_in =
            || ids.contains(&task.id) && !all.iter().any(|other| other.parent.as_ref() == Some(&task.id));
        is_named && Some(&task.id) != own.as_ref() && (task.role == Role::Worker || stands_in())
    };
    let settled = follow::until_settled(app, wanted, |task| task.state.is_busy(), args.follow);
    let tasks = match tokio::time::timeout(limit.unwrap_or(Duration::MAX), settled).await {
        Ok(tasks) => tasks?,
        Err(_) => {
            let last_look = tokio::time::timeout(LAST_LOOK, app.client.call_again(GetOverview::RECENT)).await;
            let unanswered = || {
                Error::new(
                    ErrorCode::Timeout,
                    "Timed out, with no answer from the engine",
                    "The tasks carry on.",
                )
            };
            let all = last_look.map_err(|_| unanswered())??.tasks;
            let tasks: Vec<_> = all.iter().filter(|task| wanted(task, &all)).cloned().collect();
            if tasks.iter().any(|task| task.state.is_busy()) {
                let message = format!("Timed out with {}", show::tally(tasks.iter()));
                return Err(Error::new(
                    ErrorCode::Timeout,
                    message,
                    "They carry on. `coppice list` says what each waits for.",
                ));
            }
            tasks
        }
    };
    let troubled: Vec<_> = show::outstanding(tasks.iter())
        .into_iter()
        .filter(|task| task.reason.is_some() && task.state != State::Interviewing && !args.follow)
        .cloned()
        .collect();
    app.out
        .print(&tasks, |tasks| show::lines(&troubled) + &show::tally(tasks.iter()) + &show::next_step(tasks))
}
