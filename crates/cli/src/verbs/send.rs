use coppice_api::calls::{Deliver, GetOverview, SendMessage};
use coppice_api::{Result, Task};
use coppice_core::{Receipt, State};

use crate::{App, show};

/// Send a message to a task's agent, or answer its question
#[derive(clap::Args)]
pub struct Args {
    /// A task, or a batch for all of its tasks that are at work
    id: String,
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// Type it even if Coppice cannot tell that the agent is ready. Never types into a dialog
    #[arg(long)]
    now: bool,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let is_batch = args.id.starts_with("batch-");
    let tasks = if is_batch { app.client.call_again(GetOverview::RECENT).await?.tasks } else { Vec::new() };
    let members: Vec<_> =
        tasks.iter().filter(|task| task.batch.as_ref().is_some_and(|batch| batch.0 == args.id)).collect();
    if !members.is_empty() {
        return send_to_all(app, &members, &args.text).await;
    }
    let mut message =
        app.client.call(SendMessage { task: args.id, text: args.text, is_no_answer: false }).await?;
    if args.now && message.receipt == Receipt::Queued {
        message = app.client.call(Deliver { message: message.id }).await?;
    }
    app.out.print(&message, |message| match message.receipt {
        Receipt::Queued => format!(
            "{}\nIt goes by itself once its agent starts, or reports that it is idle. `coppice deliver {}` sends it now.",
            show::receipt(message),
            message.id
        ),
        _ => show::receipt(message),
    })
}

async fn send_to_all(app: &App, tasks: &[&Task], text: &str) -> Result<()> {
    let mut messages = Vec::new();
    let is_at_work = |task: &&&Task| {
        matches!(task.state, State::Interviewing | State::Queued | State::Running | State::Checking)
    };
    for task in tasks.iter().filter(is_at_work) {
        messages.push(
            app.client
                .call(SendMessage { task: task.id.0.clone(), text: text.into(), is_no_answer: true })
                .await?,
        );
    }
    app.out.print(&messages, |messages| match messages.is_empty() {
        true => "None of its tasks is at work.".into(),
        false => {
            messages.iter().map(|message| format!("{}: {}\n", message.task, show::receipt(message))).collect()
        }
    })
}
