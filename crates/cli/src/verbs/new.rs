use std::path::PathBuf;

use coppice_api::Result;
use coppice_api::calls::{GetBranches, NewTask, TaskSpec};
use coppice_core::Role;

use super::options::{self, AgentOptions, GateOptions, PartOptions, WorkOptions};
use crate::output::{self, DIM, paint};
use crate::{App, follow, input, show};

/// Start one task from a prompt
#[derive(clap::Args)]
#[command(after_help = "Examples:
  coppice new 'Fix login' --prompt 'The login form drops the redirect. Fix it.'
  coppice new Lead --coordinator --prompt 'Run the plans in plans/, 5 at a time'")]
#[command(group = clap::ArgGroup::new("what").required(true).multiple(true))]
pub struct Args {
    title: String,
    /// What the agent should do
    #[arg(long, group = "what", value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// Read the prompt from a file, or from standard input with -
    #[arg(long, group = "what", value_name = "FILE", conflicts_with = "prompt")]
    prompt_file: Option<PathBuf>,
    /// Adopt this existing branch. With no prompt, it goes straight to review
    #[arg(long, group = "what")]
    branch: Option<String>,
    #[command(flatten)]
    agent: AgentOptions,
    /// Start once this task, or PROJECT:TASK, has landed. May be repeated
    #[arg(long, value_name = "ID")]
    after: Vec<String>,
    /// Start from a copy of this task's conversation and files
    #[arg(long, value_name = "ID")]
    fork: Option<String>,
    /// Let the agent start and supervise other tasks
    #[arg(long)]
    coordinator: bool,
    /// The most tasks that the coordinator may ever run at once
    #[arg(long, value_name = "N", requires = "coordinator")]
    max_parallel: Option<u32>,
    #[command(flatten)]
    work: WorkOptions,
    /// It will ask you questions. Such tasks run one at a time
    #[arg(long)]
    needs_human: bool,
    #[command(flatten)]
    part: PartOptions,
    #[command(flatten)]
    gate: GateOptions,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    options::offer(app, &args.agent, &args.work.target).await?;
    let spec = TaskSpec {
        prompt: args.prompt_file.as_deref().map_or(Ok(args.prompt.unwrap_or_default()), input::text)?,
        title: Some(args.title),
        mode: args.agent.mode(),
        agent: args.agent.agent,
        model: args.agent.model,
        role: args.coordinator.then_some(Role::Coordinator),
        after: args.after,
        fork: args.fork,
        timeout_s: args.work.timeout,
        sandbox: args.work.place.sandbox(),
        needs_human: args.needs_human,
        writes: args.part.writes(),
        inputs: args.part.inputs,
        from: args.part.from,
        resources: args.part.resources,
        attempts: args.part.attempts,
        gate: args.gate.read()?,
    };
    let has_agent = args.branch.is_none() || !spec.prompt.is_empty();
    let (verb, shown) = if has_agent { ("attach", "terminal") } else { ("diff", "changes") };
    let mut task = app
        .client
        .call(NewTask {
            spec,
            branch: args.branch,
            max_parallel: args.max_parallel,
            target: args.work.target,
            check: args.work.check,
        })
        .await?;
    if let Some(behind) = app
        .client
        .call_again(GetBranches { target: Some(task.target.clone()) })
        .await
        .ok()
        .and_then(|branches| branches.behind)
    {
        output::warn(&behind.warning(&task.target));
    }
    let folder = task.folder.as_ref().map(|folder| format!(", in {folder}")).unwrap_or_default();
    let place = format!(
        "On {}, from {}{folder}. `coppice {verb} {}` shows its {shown}.",
        task.branch, task.target, task.id
    );
    app.out.say(&format!("{}\n{}", show::line(&task), paint(DIM, place)));
    if args.work.follow {
        task = follow::tasks(app, std::slice::from_ref(&task))
            .await?
            .into_iter()
            .find(|now| now.id == task.id)
            .unwrap_or(task);
    }
    app.out.print(&task, |_| String::new())
}
