use coppice_api::calls::{AwaitReply, Conversation, Converse, Read, Readable, TaskSpec};
use coppice_api::{Error, ErrorCode, Result};
use coppice_core::text;

use super::options::AgentOptions;
use crate::output::{DIM, paint};
use crate::{App, show};

/// Send a message to a named agent, and print its reply. The conversation is started on first use
#[derive(clap::Args)]
#[command(after_help = "Examples:
  coppice call docs 'Where is the retry logic?'
  coppice call docs 'Try it with a queue instead' --fork docs-queue")]
pub struct Args {
    name: String,
    #[arg(allow_hyphen_values = true)]
    message: String,
    /// Copy the conversation and its files to NEW, and send the message to the copy
    #[arg(long, value_name = "NEW")]
    fork: Option<String>,
    #[command(flatten)]
    agent: AgentOptions,
    /// Print the reply and nothing else
    #[arg(long, short, conflicts_with = "verbose")]
    quiet: bool,
    /// Print the whole conversation or, for a custom agent, its terminal
    #[arg(long, short)]
    verbose: bool,
    /// Return once the message is stored
    #[arg(long)]
    no_wait: bool,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    args.agent.offer_setup(app).await?;
    super::trust::offer(app, None).await?;
    let (name, fork) = args.fork.map_or((args.name.clone(), None), |new| (new, Some(args.name)));
    let spec = TaskSpec {
        prompt: args.message,
        mode: args.agent.mode(),
        agent: args.agent.agent,
        model: args.agent.model,
        fork,
        ..Default::default()
    };
    let mut talk = app.client.call(Converse { name, spec }).await?;
    if args.no_wait {
        return app.out.print(&talk, |talk| show::receipt(&talk.message));
    }
    let aside =
        |words: String| (!args.quiet && !app.out.json).then(|| anstream::eprintln!("{}", paint(DIM, words)));
    let mut changes = app.client.follow().await?;
    let mut told = None;
    loop {
        talk = app.client.call_again(AwaitReply { message: talk.message.id, timeout_s: 0 }).await?;
        if talk.is_over {
            break;
        }
        let blocked = talk
            .task
            .reason
            .clone()
            .filter(|_| talk.task.activity.is_some_and(|activity| activity.is_blocked()));
        if let Some(reason) = blocked.filter(|reason| told.replace(reason.clone()).as_ref() != Some(reason)) {
            aside(format!("It needs you (see `coppice inbox`): {}", text::one_line(&reason, 200)));
        }
        changes.next().await?;
    }
    let Some(reply) = &talk.reply else { return Err(no_reply(&talk)) };
    match (app.out.json, args.verbose) {
        (true, _) => return app.out.print(&talk, |_| String::new()),
        (_, true) => app.out.verbatim(
            &super::read::whole(
                app,
                Read { task: talk.task.id.0.clone(), what: Readable::Transcript, ..Default::default() },
            )
            .await?,
        ),
        _ => app.out.verbatim(reply),
    }
    let changed = talk
        .task
        .submission
        .as_ref()
        .map(|submission| format!("{} changed", text::count(submission.stat.files as usize, "file")));
    aside(
        [Some(format!("(conversation {})", talk.task.name)), changed, show::usage(talk.task.usage)]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" · "),
    );
    Ok(())
}

fn no_reply(Conversation { task, .. }: &Conversation) -> Error {
    let why = task.reason.clone().unwrap_or_else(|| format!("Its state is {}.", task.state));
    Error::new(
        ErrorCode::WrongState,
        format!("{} did not reply. {why}", task.name),
        format!("`coppice attach {}` shows its terminal.", task.id),
    )
}
