use std::path::{Path, PathBuf};

use coppice_api::calls::{Spawn, TaskSpec};
use coppice_api::{Error, Result};
use coppice_core::{Join, json, text};

use super::options::{self, AgentOptions, Allowance, GateOptions, PartOptions, WorkOptions};
use crate::{App, input};

/// Start several tasks together, as a batch. They can be separate prompts, a template over items, a chain, a race or
/// a best of N
#[derive(clap::Args)]
#[command(after_help = "Examples:
  coppice spawn --template 'Add the licence header to {item}' --files 'src/**/*.rs' --chunk 10 --gather
  coppice spawn --template 'Sum up {item}' --items list.txt --read-only --reduce 'Write SUMMARY.md'
  coppice spawn --prompt 'Make the flaky test pass' --copies 3 --race --gate 'npm test'
  coppice spawn --chain --prompt 'Write a failing test' --prompt 'Make it pass'
  coppice spawn audits.json

`coppice read BATCH` prints the results in order.")]
#[command(group = clap::ArgGroup::new("what").required(true).multiple(true))]
pub struct Args {
    /// A JSON file with the arguments of the MCP tool `spawn`. Options outrank it
    #[arg(group = "what")]
    file: Option<PathBuf>,
    /// One task. May be repeated
    #[arg(long = "prompt", group = "what", value_name = "TEXT", allow_hyphen_values = true)]
    prompts: Vec<String>,
    /// The prompt for each item; {item} is filled in
    #[arg(long, group = "what", value_name = "TEXT", allow_hyphen_values = true)]
    template: Option<String>,
    /// A file with an item on each line, a .json list, or - for standard input
    #[arg(long, value_name = "FILE")]
    items: Option<PathBuf>,
    /// The committed files that match are the items. May be repeated
    #[arg(long, value_name = "GLOB")]
    files: Vec<String>,
    /// Items to a task
    #[arg(long, value_name = "N")]
    chunk: Option<u32>,
    /// Run the one prompt N times
    #[arg(long, value_name = "N")]
    copies: Option<u32>,
    /// Each task continues the one before, in one worktree
    #[arg(long)]
    chain: bool,
    /// The first to pass wins, and the rest are stopped
    #[arg(long)]
    race: bool,
    /// A judge ranks them, and the best wins
    #[arg(long, conflicts_with = "race")]
    best: bool,
    /// Merge all their changes into one submission
    #[arg(long)]
    gather: bool,
    /// The prompt of a last task, which gets every result
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reduce: Option<String>,
    /// The batch's title
    #[arg(long)]
    title: Option<String>,
    /// How many run at once [default: 5]
    #[arg(long, value_name = "N")]
    max_parallel: Option<u32>,
    #[command(flatten)]
    allowance: Allowance,
    #[command(flatten)]
    agent: AgentOptions,
    #[command(flatten)]
    work: WorkOptions,
    #[command(flatten)]
    part: PartOptions,
    #[command(flatten)]
    gate: GateOptions,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let file = args.file.as_deref().map(read).transpose()?.unwrap_or_default();
    let items = args.items.as_deref().map(items).transpose()?;
    options::offer(app, &args.agent, &args.work.target).await?;
    let task = |prompt| TaskSpec { prompt, ..TaskSpec::default() };
    let request = Spawn {
        tasks: file.tasks.into_iter().chain(args.prompts.into_iter().map(task)).collect(),
        items: items.unwrap_or(file.items),
        files: if args.files.is_empty() { file.files } else { args.files },
        template: args.template.or(file.template),
        chunk: args.chunk.or(file.chunk),
        copies: args.copies.or(file.copies),
        chain: args.chain || file.chain,
        join: args.race.then_some(Join::Any).or(args.best.then_some(Join::Best)).or(file.join),
        gather: args.gather || file.gather,
        reduce: args.reduce.map(task).or(file.reduce),
        title: args.title.or(file.title),
        max_parallel: args.max_parallel.or(file.max_parallel),
        budget_usd: args.allowance.budget.or(file.budget_usd),
        deadline_s: args.allowance.deadline.or(file.deadline_s),
        mode: args.agent.mode().or(file.mode),
        agent: args.agent.agent.or(file.agent),
        model: args.agent.model.or(file.model),
        gate: args.gate.read()?.or(file.gate),
        writes: args.part.writes().or(file.writes),
        attempts: args.part.attempts.or(file.attempts),
        inputs: [file.inputs, args.part.inputs].concat(),
        from: args.part.from.or(file.from),
        resources: [file.resources, args.part.resources].concat(),
        timeout_s: args.work.timeout.or(file.timeout_s),
        sandbox: args.work.place.sandbox().or(file.sandbox),
        target: args.work.target.or(file.target),
        check: args.work.check.or(file.check),
        ..file
    };
    super::run::start(app, request, args.work.follow).await
}

fn read(path: &Path) -> Result<Spawn> {
    let wrong =
        |why| Error::invalid(format!("{}: {why}", path.display()), "docs/composing.md lists the fields.");
    let value = input::json(path)?;
    if value.get("steps").is_some() {
        return Err(Error::invalid(
            format!("{} is a pipeline", path.display()),
            "Use `coppice pipeline run`.",
        ));
    }
    match json::fields(value).map_err(wrong)? {
        (_, unknown) if !unknown.is_empty() => Err(wrong(format!("there is no field `{}`", unknown[0]))),
        (request, _) => Ok(request),
    }
}

fn items(path: &Path) -> Result<Vec<String>> {
    let list = input::text(path)?;
    let items = match path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
        true => {
            serde_json::from_value::<coppice_api::calls::Strings>(json::parse(
                &path.display().to_string(),
                list.as_bytes(),
            )?)
            .map_err(|cause| Error::invalid(format!("{}: {cause}", path.display()), "Give a JSON list."))?
            .0
        }
        false => text::items(&list),
    };
    match items.is_empty() {
        true => Err(Error::invalid(format!("{} lists no items", path.display()), "Put one on each line.")),
        false => Ok(items),
    }
}
