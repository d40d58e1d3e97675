use std::path::PathBuf;

use coppice_api::calls::{GetPipeline, ResumePipeline, RunPipeline};
use coppice_api::{Error, ErrorCode, PipelineRun, Result};
use coppice_core::pipeline::{Edge, EdgeKind, Pipeline};
use coppice_core::{RunState, names, text};

use super::options::{self, AgentOptions, Allowance, PlaceOptions};
use crate::output::{BLUE, BOLD, DIM, YELLOW, paint};
use crate::{App, follow, input, show};

/// Run a file of steps, one at a time, in one worktree. The steps may loop a limited number of times
#[derive(clap::Args)]
#[command(after_help = "Examples:
  coppice pipeline run implement-test-fix --input 'Export to CSV' --follow
  coppice pipeline run release.json --dry-run
  coppice pipeline resume batch-k3x9qa --from test")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Validate a pipeline, and start it
    Run {
        /// Its file, or its name in .coppice/pipelines/
        file: PathBuf,
        /// Fills {input} in its prompts
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        input: Option<String>,
        #[command(flatten)]
        agent: AgentOptions,
        #[command(flatten)]
        place: PlaceOptions,
        /// The branch to start from and land on [default: the one checked out]
        #[arg(long, value_name = "BRANCH")]
        target: Option<String>,
        #[command(flatten)]
        allowance: Allowance,
        /// Show its steps, and start nothing
        #[arg(long)]
        dry_run: bool,
        /// Show live progress, and fail if the run does not finish
        #[arg(long)]
        follow: bool,
    },
    /// Show a run's steps, and where it is
    Show {
        /// Its batch, or any of its tasks
        run: String,
    },
    /// Go on with a run that has ended. It keeps its spend and its used retries
    Resume {
        /// Its batch, or any of its tasks
        run: String,
        /// A step, or `end` to submit its work as it is [default: the one that it ended on]
        #[arg(long, value_name = "STEP")]
        from: Option<String>,
        #[command(flatten)]
        allowance: Allowance,
        /// Show live progress, and fail if the run does not finish
        #[arg(long)]
        follow: bool,
    },
    /// Print the JSON Schema of a pipeline's file
    Schema,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let (run, stays) = match args.action {
        Action::Schema => return app.out.json(&schemars::schema_for!(Pipeline)),
        Action::Show { run } => (app.client.call_again(GetPipeline { run }).await?, false),
        Action::Resume { run, from, allowance, follow } => {
            let request =
                ResumePipeline { run, from, budget_usd: allowance.budget, deadline_s: allowance.deadline };
            (app.client.call(request).await?, follow)
        }
        Action::Run { file, input, agent, place, target, allowance, dry_run, follow } => {
            options::offer(app, &agent, &target).await?;
            let name = file.to_str().filter(|name| names::is_plain(name) && !file.is_file());
            let request = RunPipeline {
                pipeline: Some(name.map_or_else(|| input::located(app, &file), str::to_owned)),
                mode: agent.mode(),
                agent: agent.agent,
                model: agent.model,
                budget_usd: allowance.budget,
                deadline_s: allowance.deadline,
                input,
                sandbox: place.sandbox(),
                target,
                dry_run,
                ..Default::default()
            };
            (app.client.call(request).await?, follow)
        }
    };
    let Some(id) = run.id.clone().filter(|_| stays) else { return app.out.print(&run, describe) };
    run.warnings.iter().for_each(|warning| app.out.say(&paint(YELLOW, format!("warning: {warning}"))));
    let tasks = follow::until_settled(
        app,
        |task, _| task.batch.as_ref() == Some(&id),
        |task| task.state.is_busy(),
        true,
    )
    .await?;
    let run = app.client.call_again(GetPipeline { run: id.0.clone() }).await?;
    let result = run.progress.as_ref().and_then(|progress| progress.result.as_ref());
    if let Some(task) = tasks.iter().find(|task| Some(&task.id) == result && !task.state.has_passed()) {
        return Err(Error::new(
            ErrorCode::WrongState,
            format!(
                "The steps of {} have ended, but their work is {}, and not in review",
                run.name, task.state
            ),
            format!("It is kept. `coppice show {}` says why.", task.id),
        ));
    }
    match run
        .progress
        .as_ref()
        .filter(|progress| matches!(progress.state, RunState::Broken | RunState::Stopped))
    {
        Some(progress) => Err(Error::new(
            ErrorCode::WrongState,
            format!(
                "The pipeline {} is {}. {}",
                run.name,
                progress.state,
                progress.reason.as_deref().unwrap_or_default()
            ),
            format!("Its work is kept. `coppice pipeline resume {id} --from STEP` goes on."),
        )),
        None => app.out.print(&run, |run| describe(&PipelineRun { warnings: Vec::new(), ..run.clone() })),
    }
}

fn describe(run: &PipelineRun) -> String {
    let standing = run.progress.as_ref().map_or("valid; nothing was started".into(), show::progress);
    let notes =
        [run.id.as_ref().map(ToString::to_string), Some(standing), show::spend(run.usage, run.budget_usd)];
    let mut lines = vec![format!(
        "{}  {}",
        paint(BOLD, &run.name),
        paint(DIM, notes.into_iter().flatten().collect::<Vec<_>>().join(" · "))
    )];
    let width = run.steps.iter().map(|step| step.id.chars().count()).max().unwrap_or(0);
    for (index, step) in run.steps.iter().enumerate() {
        let is_here = run
            .progress
            .as_ref()
            .is_some_and(|progress| progress.step == step.id && progress.result.is_none());
        let visits =
            run.visits.iter().filter(|visit| visit.step == index && visit.governor.is_none()).count();
        let mut notes = vec![step.agent.clone().unwrap_or_else(|| format!("`{}`", step.about))];
        notes.extend(run.edges.iter().filter(|edge| edge.from == index).filter_map(|edge| jump(run, edge)));
        notes.extend(step.is_handler.then(|| {
            format!("only after a failure, {} at most", text::count(step.max_retries as usize, "time"))
        }));
        notes.extend((visits > 0).then(|| format!("ran {}", text::count(visits, "time"))));
        let mark = if is_here { paint(BLUE, "▸") } else { " ".into() };
        lines.push(format!("{mark} {:<width$}  {}", text::inert(&step.id), paint(DIM, notes.join(" · "))));
    }
    lines.extend(run.warnings.iter().map(|warning| paint(YELLOW, format!("warning: {warning}"))));
    lines.join("\n")
}

/// An edge in words, unless it is only the way on to the next step.
fn jump(run: &PipelineRun, edge: &Edge) -> Option<String> {
    let to = match (&edge.governor, edge.to) {
        (Some(governor), _) => format!("governor {governor}"),
        (_, Some(to)) => run.steps[to].id.clone(),
        _ => "end".into(),
    };
    let is_plain = edge.governor.is_none() && edge.to.unwrap_or(run.steps.len()) == edge.from + 1;
    match edge.kind {
        EdgeKind::Success if is_plain => None,
        EdgeKind::Success => Some(format!("then → {to}")),
        EdgeKind::Failure => Some(format!("on failure → {to}")),
        EdgeKind::Retry => Some(format!("on “{}” → {to}", edge.keyword.as_deref().unwrap_or_default())),
    }
}
