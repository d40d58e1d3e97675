//! Becomes a command that can write only beneath the given paths.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use coppice_api::{Error, Result};

#[derive(clap::Args)]
pub struct Args {
    writable: Vec<PathBuf>,
    #[arg(last = true, required = true)]
    argv: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    coppice_platform::landlock::restrict(&args.writable)
        .map_err(|cause| Error::storage("confine a command", cause))?;
    let cause = Command::new(&args.argv[0]).args(&args.argv[1..]).exec();
    Err(Error::storage(format_args!("run {}", args.argv[0]), cause))
}
