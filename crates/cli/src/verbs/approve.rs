use coppice_api::calls::{Approve, GetOverview};
use coppice_api::{Error, ErrorCode, Result};
use coppice_core::{State, text};

use crate::{App, follow};

/// Approve tasks in review. They land on their target one at a time, in this order
#[derive(clap::Args)]
pub struct Args {
    #[arg(required_unless_present = "all", conflicts_with = "all")]
    ids: Vec<String>,
    /// Every task that is in review now
    #[arg(long)]
    all: bool,
    /// Wait for them to land, and fail if one does not
    #[arg(long)]
    follow: bool,
}

pub async fn run(app: &App, mut args: Args) -> Result<()> {
    if args.all {
        let tasks = app.client.call_again(GetOverview::RECENT).await?.tasks;
        args.ids =
            tasks.into_iter().filter(|task| task.state == State::Review).map(|task| task.id.0).collect();
        app.out.say(if args.ids.is_empty() { "No task is in review." } else { "" });
    }
    let (approved, outcome) =
        super::each(args.ids, async |task| app.client.call_again(Approve { task, submission: None }).await)
            .await;
    if !args.follow {
        return super::print_each(app, (approved, outcome));
    }
    let is_approved = |task: &coppice_api::Task, _: &[_]| approved.iter().any(|other| other.id == task.id);
    let tasks = follow::until_settled(app, is_approved, |task| task.state == State::Landing, true).await?;
    outcome?;
    match tasks.iter().filter(|task| task.state != State::Landed).count() {
        0 => app.out.print(&tasks, |_| String::new()),
        missed => Err(Error::new(
            ErrorCode::WrongState,
            format!("{} did not land", text::count(missed, "task")),
            "`coppice show ID` says why.",
        )),
    }
}
