use coppice_api::calls::{Approve, ApproveAll, Approved, GetOverview, GetTask};
use coppice_api::{Error, ErrorCode, Result};
use coppice_core::task::Action;
use coppice_core::{State, text};

use super::selection::Selection;
use crate::{App, follow};

/// Approve tasks, so that they are checked and merged. They are checked together on their target branch, and land in
/// the order given
#[derive(clap::Args)]
pub struct Args {
    /// Every task that is in review now
    #[arg(long, conflicts_with = "ids")]
    all: bool,
    /// Land it with this commit message. `coppice show` has the one that it would get
    #[arg(long, short, value_name = "TEXT", conflicts_with = "all", allow_hyphen_values = true)]
    message: Option<String>,
    /// Edit its commit message first, in $VISUAL or $EDITOR
    #[arg(long, short, conflicts_with_all = ["message"])]
    edit: bool,
    /// Wait for them to land, and fail if one does not
    #[arg(long)]
    follow: bool,
    #[command(flatten)]
    tasks: Selection,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let ids: Vec<_> = if args.all {
        let tasks = app.client.call_again(GetOverview::RECENT).await?.tasks;
        let ids: Vec<_> = tasks
            .into_iter()
            .filter(|task| task.actions.contains(&Action::Approve))
            .map(|task| task.id.0)
            .collect();
        app.out.say(if ids.is_empty() { "No task is in review." } else { "" });
        ids
    } else {
        args.tasks.allowing(app, Action::Approve).await?
    };
    if args.message.is_some() && ids.len() > 1 {
        return Err(Error::invalid(
            "One message cannot describe several tasks",
            "Approve them one by one, or use --edit.",
        ));
    }
    let mut approvals = Vec::new();
    let mut refusals = Vec::new();
    for task in ids {
        let message =
            if args.edit { edit_message(app, &task).await.map(Some) } else { Ok(args.message.clone()) };
        match message {
            Ok(message) => approvals.push(Approve { task, message, ..Approve::default() }),
            Err(error) => refusals.push(error),
        }
    }
    let Approved { tasks: approved, refusals: more } =
        app.client.call_again(ApproveAll { approvals }).await?;
    refusals.extend(more);
    let outcome = refusals.pop().map_or(Ok(()), Err);
    refusals.iter().for_each(crate::output::complain);
    if !args.follow {
        return super::print_each(app, (approved, outcome));
    }
    let is_approved = |task: &coppice_api::Task, _: &[_]| approved.iter().any(|other| other.id == task.id);
    let tasks = follow::until_settled(app, is_approved, |task| task.state == State::Landing, true).await?;
    outcome?;
    match tasks.iter().filter(|task| !matches!(task.state, State::Landed | State::Proposed)).count() {
        0 => app.out.print(&tasks, |_| String::new()),
        missed => Err(Error::new(
            ErrorCode::WrongState,
            format!("{} did not land", text::count(missed, "task")),
            "`coppice show ID` says why.",
        )),
    }
}

async fn edit_message(app: &App, task: &str) -> Result<String> {
    let task = app.client.call_again(GetTask { task: task.into() }).await?.task;
    let message = task.submission.and_then(|submission| submission.message).unwrap_or(task.title);
    let not_approved = |error: Error| Error {
        message: format!("{}, so {} was not approved", error.message, task.name),
        ..error
    };
    crate::editor::edit("COMMIT_EDITMSG", &message).await.map_err(not_approved)
}
