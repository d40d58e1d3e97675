use std::path::{Path, PathBuf};

use coppice_api::calls::{PreviewPlans, Spawn};
use coppice_api::{PlanPreview, Result, Skipped, Spawned};
use coppice_core::backlog::Place;
use coppice_core::backlog::issues::SEARCH;
use coppice_core::{Split, plan, text};

use super::options::{self, AgentOptions, Allowance, GateOptions, WorkOptions};
use crate::output::{self, DIM, GREEN, paint};
use crate::{App, follow, input};

/// Start one task for each plan, or each item of a backlog
#[derive(clap::Args)]
#[command(after_help = "Examples:
  coppice run plans/ --dry-run
  coppice run plans/ --max-parallel 5 --interview --check 'npm test'
  coppice run TODO.md --split item
  coppice run --label bug --milestone v2
  coppice run plans/1.*.md --template 'Follow AGENTS.md, then do this: {plan}'")]
pub struct Args {
    /// Plans or their folders; a backlog of spec-kit, Kiro, OpenSpec, Backlog.md, Task Master or beads; a CSV; or an
    /// issue's address. What is finished, or was imported before, is skipped
    #[arg(required_unless_present_any = ["label", "milestone", "query"])]
    plans: Vec<PathBuf>,
    /// How much of a Markdown file, a spec or a Task Master task is one task
    #[arg(long, value_name = "none|section|item", value_parser = split)]
    split: Option<Split>,
    /// Take the open issues on GitHub or GitLab that have this label. May be repeated
    #[arg(long, value_name = "NAME")]
    label: Vec<String>,
    /// Take the open issues of this milestone
    #[arg(long, value_name = "NAME")]
    milestone: Option<String>,
    /// Take the open issues that this search finds
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    query: Option<String>,
    /// Show every file, whether it would run and why not, and start nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    agent: AgentOptions,
    /// How many run at once [default: the project's setting, or 5]
    #[arg(long, value_name = "N")]
    max_parallel: Option<u32>,
    /// The instruction for each agent; {plan}, {path} and {title} are filled in
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    template: Option<String>,
    /// Have each agent first ask its questions, in a run that changes nothing [default: the project's setting]
    #[arg(long, overrides_with = "no_interview")]
    interview: bool,
    #[arg(long)]
    no_interview: bool,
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

fn split(word: &str) -> std::result::Result<Split, &'static str> {
    serde_json::from_value(word.into()).map_err(|_| "use none, section or item")
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    options::offer(app, &args.agent, &args.work.target).await?;
    let labels = args.label.iter().map(|label| format!("label:\"{label}\""));
    let terms: Vec<_> =
        labels.chain(args.milestone.map(|name| format!("milestone:\"{name}\""))).chain(args.query).collect();
    let search = (!terms.is_empty()).then(|| format!("{SEARCH}{}", terms.join(" ")));
    let request = Spawn {
        plans: args.plans.iter().map(|path| located(app, path)).chain(search).collect(),
        split: args.split,
        template: args.template,
        interview: (args.interview || args.no_interview).then_some(args.interview),
        mode: args.agent.mode(),
        agent: args.agent.agent,
        model: args.agent.model,
        timeout_s: args.work.timeout,
        max_parallel: args.max_parallel,
        target: args.work.target,
        check: args.work.check,
        coordinator: args.coordinator,
        sandbox: args.work.place.sandbox(),
        budget_usd: args.allowance.budget,
        deadline_s: args.allowance.deadline,
        attempts: args.attempts,
        gate: args.gate.read()?,
        ..Default::default()
    };
    if args.dry_run {
        return dry_run(app, request).await;
    }
    // A mistyped folder should be heard of before the project's commands are tried.
    if crate::keys::is_attended(app) {
        app.client
            .call(PreviewPlans { plans: request.plans.clone(), split: request.split, template: None })
            .await?;
    }
    super::init::offer(app, &request).await?;
    start(app, request, args.work.follow).await
}

/// A path may end in the name of one part, as `TODO.md#item-login` does.
fn located(app: &App, path: &Path) -> String {
    let given = path.to_string_lossy();
    match Place::of(&given) {
        Place { file, part: Some(part) } => format!("{}#{part}", input::located(app, file.as_ref())),
        _ => input::located(app, path),
    }
}

async fn dry_run(app: &App, request: Spawn) -> Result<()> {
    let preview = app
        .client
        .call(PreviewPlans {
            plans: request.plans.clone(),
            split: request.split,
            template: request.template.clone(),
        })
        .await?;
    app.out.say(&list(&preview));
    app.client
        .call(Spawn { dry_run: true, ..request })
        .await?
        .warnings
        .iter()
        .for_each(|warning| output::warn(warning));
    app.out.print(&preview, |preview| {
        let running = preview.plans.iter().filter(|plan| plan.skip.is_none()).count();
        let skipped = preview.plans.len() + preview.rejected.len() - running;
        format!(
            "{} would run, and {} would not. Nothing was started.",
            text::count(running, "plan"),
            text::count(
                skipped,
                if preview.plans.iter().all(|plan| plan.path.to_lowercase().ends_with(".md")) {
                    "file"
                } else {
                    "other"
                }
            )
        )
    })
}

fn list(preview: &PlanPreview) -> String {
    let skip =
        |path: &str, reason: &str| paint(DIM, format!("skip  {}: {reason}", text::one_line(path, 300)));
    let mut lines: Vec<_> =
        preview.rejected.iter().map(|file| (&file.path, skip(&file.path, &file.reason))).collect();
    for plan in &preview.plans {
        let after =
            if plan.after.is_empty() { String::new() } else { format!(" (after {})", plan.after.join(", ")) };
        let runs = || {
            format!(
                "{}   {}",
                paint(GREEN, "run"),
                text::one_line(&format!("{}: {}{after}", plan.path, plan.title), 1000)
            )
        };
        lines.push((&plan.path, plan.skip.as_ref().map_or_else(runs, |reason| skip(&plan.path, reason))));
    }
    lines.sort_by(|left, right| plan::order(Place::of(left.0).file, Place::of(right.0).file));
    lines.into_iter().map(|(_, line)| line + "\n").collect()
}

pub async fn start(app: &App, request: Spawn, stays: bool) -> Result<()> {
    let mut spawned = app.client.call(request).await?;
    app.out.say(&describe(&spawned));
    spawned.warnings.iter().for_each(|warning| output::warn(warning));
    if stays {
        spawned.tasks = follow::tasks(app, &spawned.tasks).await?;
    } else if spawned.tasks.iter().any(|task| task.interview) {
        app.out.say("Each first asks its questions. `coppice answer` takes you through them as they come.");
    } else if spawned.batch.is_some() {
        app.out.say(&paint(DIM, "`coppice list` shows them, and `coppice wait --follow` follows them."));
    }
    app.out.print(&spawned, |_| String::new())
}

fn describe(spawned: &Spawned) -> String {
    let (known, rejected): (Vec<_>, Vec<_>) =
        spawned.skipped.iter().partition(|plan| plan.task.is_some() && !plan.changed);
    let mut lines = by_reason(&rejected);
    lines.extend(
        (!known.is_empty())
            .then(|| format!("Skipped {} already imported.", text::count(known.len(), "plan"))),
    );
    let Some((batch, first)) = spawned.batch.as_ref().zip(spawned.tasks.first()) else {
        return lines.join("\n") + "\nNothing new to start.";
    };
    let count = text::count(spawned.tasks.len(), "task");
    let limit = batch.slots.limit.unwrap_or(0);
    let target = text::inert(&first.target);
    let ending = match spawned.tasks.iter().all(|task| task.read_only) {
        true => "change nothing",
        false => "land there when you approve",
    };
    lines.push(format!(
        "Queued {count} as {}, max parallel {limit}. They start from {target} and {ending}.",
        batch.id
    ));
    lines.extend(first.folder.as_ref().map(|folder| format!("They work in {}.", text::inert(folder))));
    lines.extend(
        spawned.coordinator.as_ref().map(|coordinator| format!("Their coordinator is {}.", coordinator.id)),
    );
    lines.join("\n")
}

/// A line for each file, or for each reason that many files share.
fn by_reason(skipped: &[&Skipped]) -> Vec<String> {
    const MOST_NAMED: usize = 5;
    let mut groups = std::collections::BTreeMap::<_, Vec<_>>::new();
    for file in skipped {
        groups.entry(&file.reason).or_default().push(text::one_line(&file.path, 300));
    }
    let mut lines = Vec::new();
    for (reason, paths) in groups {
        let reason = text::inert(reason);
        lines.extend(paths.iter().take(MOST_NAMED).map(|path| format!("Skipped {path}: {reason}")));
        if paths.len() > MOST_NAMED {
            lines.push(format!(
                "Skipped {} more for that reason; --dry-run lists them.",
                paths.len() - MOST_NAMED
            ));
        }
    }
    lines
}
