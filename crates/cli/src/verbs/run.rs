use std::path::PathBuf;

use coppice_api::calls::Spawn;
use coppice_api::{Result, Spawned};
use coppice_core::text;

use super::options::{self, AgentOptions, Allowance, GateOptions, WorkOptions};
use crate::output::{DIM, paint};
use crate::{App, follow, input};

/// Start one task for each Markdown plan
#[derive(clap::Args)]
#[command(after_help = "Examples:
  coppice run plans/ --max-parallel 5 --check 'npm test'
  coppice run plans/1.*.md --template 'Follow AGENTS.md, then do this: {plan}'")]
pub struct Args {
    /// Folders of plans, or plan files. Plans that were imported before are skipped
    #[arg(required = true)]
    plans: Vec<PathBuf>,
    #[command(flatten)]
    agent: AgentOptions,
    /// How many run at once [default: 5]
    #[arg(long, value_name = "N")]
    max_parallel: Option<u32>,
    /// The instruction for each agent; {plan}, {path} and {title} are filled in
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    template: Option<String>,
    /// Also start a coordinator agent that supervises the tasks
    #[arg(long)]
    coordinator: bool,
    #[command(flatten)]
    work: WorkOptions,
    #[command(flatten)]
    allowance: Allowance,
    /// Try each up to N times, with the feedback on the last try
    #[arg(long, value_name = "N")]
    attempts: Option<u32>,
    #[command(flatten)]
    gate: GateOptions,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    options::offer(app, &args.agent, &args.work.target).await?;
    let request = Spawn {
        plans: args.plans.iter().map(|path| input::located(app, path)).collect(),
        template: args.template,
        mode: args.agent.mode(),
        agent: args.agent.agent,
        model: args.agent.model,
        timeout_s: args.work.timeout,
        max_parallel: args.max_parallel,
        target: args.work.target,
        check: args.work.check,
        coordinator: args.coordinator,
        sandbox: args.work.sandbox,
        budget_usd: args.allowance.budget,
        deadline_s: args.allowance.deadline,
        attempts: args.attempts,
        gate: args.gate.read()?,
        ..Default::default()
    };
    start(app, request, args.work.follow).await
}

pub async fn start(app: &App, request: Spawn, stays: bool) -> Result<()> {
    let mut spawned = app.client.call(request).await?;
    app.out.say(&describe(&spawned));
    if stays {
        spawned.tasks = follow::tasks(app, &spawned.tasks).await?;
    } else if spawned.batch.is_some() {
        app.out.say(&paint(DIM, "`coppice list` shows them, and `coppice wait --follow` follows them."));
    }
    app.out.print(&spawned, |_| String::new())
}

fn describe(spawned: &Spawned) -> String {
    let (known, rejected): (Vec<_>, Vec<_>) =
        spawned.skipped.iter().partition(|plan| plan.task.is_some() && !plan.changed);
    let mut lines: Vec<_> =
        rejected.iter().map(|plan| text::inert(&format!("Skipped {}: {}", plan.path, plan.reason))).collect();
    lines.extend(
        (!known.is_empty())
            .then(|| format!("Skipped {} already imported.", text::count(known.len(), "plan"))),
    );
    let Some((batch, first)) = spawned.batch.as_ref().zip(spawned.tasks.first()) else {
        return lines.join("\n") + "\nNothing new to start.";
    };
    let (count, limit, target) = (
        text::count(spawned.tasks.len(), "task"),
        batch.slots.limit.unwrap_or(0),
        text::inert(&first.target),
    );
    let ending = match spawned.tasks.iter().all(|task| task.read_only) {
        true => "change nothing",
        false => "land there when you approve",
    };
    lines.push(format!(
        "Queued {count} as {}, {limit} at a time. They start from {target} and {ending}.",
        batch.id
    ));
    lines.extend(
        spawned.coordinator.as_ref().map(|coordinator| format!("Their coordinator is {}.", coordinator.id)),
    );
    lines.join("\n")
}
