use std::path::PathBuf;

use coppice_api::calls::{EditTask, GetTask};
use coppice_api::{Error, Result};
use coppice_core::State;
use coppice_core::task::Action;

use super::selection::Selection;
use crate::{App, editor, input, keys};

/// Change a task's prompt, agent or other settings. The task must not have finished. With no option, it opens one
/// task's prompt in $VISUAL or $EDITOR
#[derive(clap::Args)]
#[command(after_help = "Examples:
  coppice edit 1.9 --agent codex
  coppice edit 1.9 --after 1.2 --after api:2.1
  coppice edit --queued --model opus")]
pub struct Args {
    /// What the agent should do instead. One that has begun is told
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// Read the prompt from a file, or from standard input with -
    #[arg(long, value_name = "FILE", conflicts_with = "prompt")]
    prompt_file: Option<PathBuf>,
    /// This agent takes over the worktree, and is told what was said
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// The model, or '' for the agent's usual one
    #[arg(long)]
    model: Option<String>,
    /// Wait for this task, or PROJECT:TASK, in place of those it has. May be repeated. '' is none
    #[arg(long, value_name = "ID")]
    after: Vec<String>,
    /// The check that it must pass, or '' for none
    #[arg(long, value_name = "CMD", allow_hyphen_values = true)]
    check: Option<String>,
    #[command(flatten)]
    tasks: Selection,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let mut request = EditTask {
        task: String::new(),
        prompt: args.prompt_file.as_deref().map(input::text).transpose()?.or(args.prompt),
        agent: args.agent,
        model: args.model,
        after: (!args.after.is_empty())
            .then(|| args.after.into_iter().filter(|name| !name.trim().is_empty()).collect()),
        check: args.check,
    };
    let ids = args
        .tasks
        .those(app, |task| task.actions.contains(&Action::Edit) && task.state != State::Done)
        .await?;
    if request.prompt.is_some() && ids.len() > 1 {
        return Err(Error::invalid(
            "One prompt cannot stand for several tasks",
            "Edit them one by one, or use `coppice send BATCH TEXT`.",
        ));
    }
    let has_change =
        [&request.prompt, &request.agent, &request.model, &request.check].iter().any(|value| value.is_some())
            || request.after.is_some();
    if !has_change && args.tasks.is_one() && keys::is_attended(app) {
        let before = app.client.call_again(GetTask { task: ids[0].clone() }).await?.prompt;
        let after = editor::edit("prompt.md", &before).await?;
        if after.trim() == before.trim() {
            app.out.say("The prompt is as it was.");
            return Ok(());
        }
        request.prompt = Some(after);
    }
    let edit = async |task| app.client.call(EditTask { task, ..request.clone() }).await;
    super::print_chosen(app, &args.tasks, super::each(ids, edit).await)
}
