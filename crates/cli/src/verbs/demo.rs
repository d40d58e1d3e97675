use coppice_api::calls::{Approve, StartSample};
use coppice_api::{Error, ErrorCode, Result, Task};
use coppice_core::{State, text};

use crate::output::{self, BOLD, DIM, paint};
use crate::{App, follow, show};

/// Run a sample project with a scripted agent. It needs no agent CLI and no account
#[derive(clap::Args)]
pub struct Args {}

pub async fn run(app: &App, _: Args) -> Result<()> {
    let project = app.client.call(StartSample { unattended: true }).await?;
    let mut sample = App { client: app.client.clone(), out: app.out };
    sample.client.origin.repo = Some(project.path.clone());
    app.out.say(&format!(
        "{}\nA coordinator starts one agent for each of 49 plans, five at a time.\n\
         The agents are scripted and use no model. The terminals, MCP calls and git are real.\n{}\n\n",
        paint(BOLD, "Coppice sample: a field guide to trees"),
        paint(DIM, &project.path)
    ));
    let mut tasks = until_quiet(&sample).await?;
    let in_review: Vec<_> = tasks.iter().filter(|task| task.state == State::Review).cloned().collect();
    let waiting = text::count(in_review.len(), "task");
    app.out.say(&format!("\n{waiting} wait in review, and main has not moved."));

    if !app.out.json && output::confirm(&format!("Approve all {waiting}, and watch them land?")) {
        for task in in_review {
            sample.client.call_again(Approve { task: task.id.0, ..Approve::default() }).await?;
        }
        tasks = until_quiet(&sample).await?;
        app.out.say(&format!("\n{}. The pages are in {}/trees.", show::tally(tasks.iter()), project.path));
    } else if let Some(Task { name, .. }) = in_review.first() {
        let folder = shlex::try_quote(&project.path).unwrap_or_default();
        let program = program();
        app.out.say(&format!("Nothing lands until you approve it:\n\n  cd {folder}\n  {program} diff {name}\n  {program} approve {name} --follow"));
    }
    app.out.print(&serde_json::json!({ "project": project, "tasks": tasks }), |_| String::new())
}

async fn until_quiet(sample: &App) -> Result<Vec<Task>> {
    let tasks = follow::until_settled(sample, |_, _| true, |task| task.state.is_busy(), true).await?;
    refuse_failures(tasks.iter().map(|task| (task.state, task.reason.as_deref())))?;
    Ok(tasks)
}

/// Nothing in the sample is meant to fail, so a task that does shows a fault in this installation.
fn refuse_failures<'a>(outcomes: impl IntoIterator<Item = (State, Option<&'a str>)>) -> Result<()> {
    let failed: Vec<_> = outcomes.into_iter().filter(|(state, _)| *state == State::Failed).collect();
    let Some((_, reason)) = failed.first() else { return Ok(()) };
    let reason = text::one_line(reason.unwrap_or_default(), 300);
    Err(Error::new(
        ErrorCode::WrongState,
        format!("{} of the sample's tasks failed. {reason}", failed.len()),
        "Fix the cause, and run the sample again. `coppice doctor` checks what Coppice needs.",
    ))
}

/// How to call this program from another folder.
fn program() -> String {
    let called = std::env::args().next().unwrap_or_default();
    let full =
        std::env::current_exe().ok().filter(|_| called.contains('/')).map(|path| path.display().to_string());
    shlex::try_quote(&full.unwrap_or(called)).unwrap_or_default().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sample_fails_if_any_task_does_and_gives_the_first_reason() {
        let passed = [(State::Done, None), (State::Review, None)];
        assert!(refuse_failures(passed).is_ok());
        let failed = [(State::Failed, Some("grep: not found")), (State::Failed, Some("Another"))];
        let error = refuse_failures(passed.into_iter().chain(failed)).expect_err("two tasks failed");
        assert_eq!(error.message, "2 of the sample's tasks failed. grep: not found");
    }
}
