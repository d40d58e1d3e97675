//! The programs that run in a Kubernetes pod.

use coppice_api::{Error, ErrorCode, Result};
use coppice_pod::inside;

#[derive(clap::Args)]
pub struct Args {
    part: Part,
}

#[derive(Clone, clap::ValueEnum)]
enum Part {
    Keep,
    Run,
    Link,
}

pub async fn run(args: Args) -> Result<()> {
    let outcome = match args.part {
        Part::Keep => inside::keep().await,
        Part::Run => inside::run().await,
        Part::Link => inside::link().await,
    };
    outcome.map_err(|cause| {
        Error::new(
            ErrorCode::Sandbox,
            format!("Could not serve the pod: {cause}"),
            "This verb is for Coppice's own pods.",
        )
    })
}
