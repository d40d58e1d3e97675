//! Writes a manual page for the command and for each verb, for a package.

use std::path::PathBuf;

use clap::CommandFactory;
use coppice_api::{Error, Result};

#[derive(clap::Args)]
pub struct Args {
    folder: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    clap_mangen::generate_to(crate::Cli::command(), &args.folder)
        .map_err(|cause| Error::storage(format_args!("write to {}", args.folder.display()), cause))
}
