//! Is run by an agent CLI's hooks. It prints nothing and never fails, so it cannot disturb the agent.

use coppice_api::Result;

#[derive(clap::Args)]
pub struct Args {
    cli: String,
}

pub async fn run(args: Args) -> Result<()> {
    if let (Ok(cli), Ok(payload)) = (super::cli(&args.cli), serde_json::from_reader(std::io::stdin().lock()))
    {
        super::tell(cli.hook(&payload)).await;
    }
    Ok(())
}
