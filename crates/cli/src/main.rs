//! The `coppice` command. Each verb is a thin client of the API.

mod asking;
mod editor;
mod follow;
mod help;
mod inner;
mod input;
mod keys;
mod output;
mod remote;
mod show;
mod verbs;
mod web;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use coppice_api::{Client, Error, Home, Result};

use crate::output::Output;

const EXAMPLES: &str = "Examples:
  coppice demo         Try it, with a scripted agent
  coppice run plans/   Start one task for each plan, five at a time
  coppice help run     Show a command's options, with examples

A task is named by its id, its name, or the start of either.";

/// Runs many coding agents at once, each in its own git worktree. Nothing lands until you approve it.
#[derive(Parser)]
#[command(name = "coppice", version, after_help = EXAMPLES)]
struct Cli {
    /// Act on the repository at PATH instead of the current directory's
    #[arg(long, global = true, value_name = "PATH", display_order = 100)]
    repo: Option<PathBuf>,
    /// Act on the machine that [hosts.NAME] in config.toml reaches. Paths are then that machine's
    #[arg(long, global = true, value_name = "NAME", display_order = 100)]
    host: Option<String>,
    /// Print JSON
    #[arg(long, global = true, display_order = 101)]
    json: bool,
    #[command(subcommand)]
    verb: verbs::Verb,
}

/// What every verb works with.
pub struct App {
    pub client: Client,
    pub out: Output,
}

fn main() -> ExitCode {
    let matches = help::with_groups(Cli::command()).get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let out = Output { json: cli.json };
    match run(cli) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            out.error(&error);
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> Result<()> {
    coppice_platform::allocator::share_one_heap();
    // One holder lives as long as each agent, so it does without a runtime.
    let mut builder = match cli.verb {
        verbs::Verb::Hold => return inner::hold::run(),
        verbs::Verb::Confine(ref args) => return inner::confine::run(args),
        verbs::Verb::Serve(_) => tokio::runtime::Builder::new_multi_thread(),
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    let runtime = builder
        .enable_all()
        .thread_stack_size(coppice_engine::STACK_BYTES)
        .build()
        .map_err(|cause| Error::storage("start", cause))?;
    let outcome = runtime.block_on(async {
        let client = match cli.host {
            Some(name) => remote::client(name, cli.repo).await?,
            None => {
                let repo = std::path::absolute(cli.repo.unwrap_or_else(|| ".".into())).ok();
                Client::from_env(Home::find()?, repo.map(|path| path.display().to_string()))
            }
        };
        cli.verb.run(&App { client, out: Output { json: cli.json } }).await
    });
    // A thread may be blocked on standard input.
    runtime.shutdown_background();
    outcome
}
