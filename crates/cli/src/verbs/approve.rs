use coppice_api::calls::{Approve, ApproveAll, Approved, GetOverview, GetTask};
use coppice_api::{Error, ErrorCode, Result};
use coppice_core::task::Action;
use coppice_core::{State, text};

use crate::{App, follow};

/// Approve tasks in review. They are checked together on their target, and land in this order
#[derive(clap::Args)]
pub struct Args {
    #[arg(required_unless_present = "all", conflicts_with = "all")]
    ids: Vec<String>,
    /// Every task that is in review now
    #[arg(long)]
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
}

pub async fn run(app: &App, mut args: Args) -> Result<()> {
    if args.all {
        let tasks = app.client.call_again(GetOverview::RECENT).await?.tasks;
        args.ids = tasks
            .into_iter()
            .filter(|task| task.actions.contains(&Action::Approve))
            .map(|task| task.id.0)
            .collect();
        app.out.say(if args.ids.is_empty() { "No task is in review." } else { "" });
    }
    if args.message.is_some() && args.ids.len() > 1 {
        return Err(Error::invalid(
            "One message cannot describe several tasks",
            "Approve them one by one, or use --edit.",
        ));
    }
    let mut approvals = Vec::new();
    let mut refusals = Vec::new();
    for task in args.ids {
        let message =
            if args.edit { edit_message(app, &task).await.map(Some) } else { Ok(args.message.clone()) };
        match message {
            Ok(message) => approvals.push(Approve { task, submission: None, message }),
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
    let failed = |cause| Error::storage("edit the commit message", cause);
    let folder = tempfile::tempdir().map_err(failed)?;
    // Editors know this name.
    let file = folder.path().join("COMMIT_EDITMSG");
    std::fs::write(&file, task.submission.and_then(|submission| submission.message).unwrap_or(task.title))
        .map_err(failed)?;
    let editor = ["VISUAL", "EDITOR"]
        .iter()
        .find_map(|name| std::env::var(name).ok().filter(|editor| !editor.is_empty()));
    let editor = editor.unwrap_or_else(|| "vi".into());
    let mut command = tokio::process::Command::new("/bin/sh");
    if !command
        .args(["-c", &format!("{editor} \"$1\""), "sh"])
        .arg(&file)
        .status()
        .await
        .map_err(failed)?
        .success()
    {
        let message = format!("The editor `{editor}` failed, so {} was not approved", task.name);
        return Err(Error::invalid(message, "Set EDITOR, or use --message."));
    }
    crate::input::text(&file)
}
